package forges_test

import (
	"slices"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func onFeature(w *v1.Workspace) { w.Target, w.Base, w.Check = "feature", "main", "test ! -e broken" }

func TestAChainDrainsOntoAFeatureBranchWithOnePullRequest(t *testing.T) {
	t.Parallel()
	b, r := newBoard(t, modeMerge, drainboardtest.Workspace(onFeature))
	r.Protect("main", "ci")
	second := b.Add("b", drainboardtest.BlockedBy(b.Add("a")))

	pull := b.Drain().GetBoard().GetFeature().GetPullRequest()

	b.WantDelivered(second)
	wantFiles(t, b, "feature", "README.md a.txt b.txt")
	wantPulls(t, r, 1)
	wantText(t, "the body", r.Pulls()[0].Body, "1. ` a `\n2. ` b `")
	wantText(t, "the status", mustCLI(t, b.Server, "", "status", "--board", b.Key), r.Pulls()[0].HTMLURL)

	r.Status(pull.GetPushedCommit(), "ci", true)
	r.Squash(pull.GetNumber())
	b.Drain()
	wantPulls(t, r, 1)

	b.Add("c")
	next := b.Drain().GetBoard().GetFeature().GetPullRequest()
	r.Close(next.GetNumber())
	b.Drain()
	wantPulls(t, r, 2)
}

func TestTheBaseIsMergedInOnlyWhenItIsSound(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Workspace(onFeature))
	drain := func(card string, edits ...func(*v1.Card)) []string {
		t.Helper()
		b.Add(card, edits...)
		problems := b.Drain().GetProblems()
		b.WantDelivered(card)
		return problems
	}
	commit := func(path string) {
		b.Repo.Write(path, "mine\n")
		b.Repo.Commit("Write " + path)
	}
	drain("a")

	commit("new.txt")
	if problems := drain("sees-it", drainboardtest.Artifact("new.txt")); len(problems) > 0 || len(b.Runs("sees-it")) != 1 {
		t.Fatalf("after %d runs: %q", len(b.Runs("sees-it")), problems)
	}

	commit("broken")
	drain("b")
	wantText(t, "the problem", drain("c")[0], "the workspace's check exited 1")

	b.Repo.Git("rm", "broken")
	commit("a.txt")
	drain("d")
	commit("more.txt")
	wantText(t, "the problem", drain("e")[0], "conflicts with it in a.txt")
	if said := slices.DeleteFunc(b.Events(), func(e *v1.Event) bool { return e.GetType() != "base.problem" }); len(said) != 2 {
		t.Errorf("two problems were said as %v", said)
	}

	b.Repo.Git("rm", "a.txt")
	last := b.Repo.Commit("Give way")
	if problems := b.Drain().GetProblems(); len(problems) > 0 || b.Repo.Git("rev-parse", "main") != last || !b.Repo.Has("feature", "more.txt") {
		t.Errorf("once the base is sound: %q", problems)
	}
	if red := b.Repo.Git("log", "--first-parent", "--oneline", "feature", "--", "broken"); red != "" {
		t.Errorf("the target has been red: %s", red)
	}
}

func TestTheDefaultBranchFollowsNoBase(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Workspace(func(w *v1.Workspace) { w.Target, w.Base = "main", "develop" }))
	b.Repo.Git("switch", "--create", "develop")
	b.Repo.Write("unreleased.txt", "")
	b.Repo.Commit("Develop")

	wantText(t, "the problem", b.Drain().GetProblems()[0], "default branch", "remove `base`")

	if b.Repo.Has("main", "unreleased.txt") {
		t.Error("develop was merged into main")
	}
}
