package scenarios

import (
	"slices"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// commitElsewhere writes files in a new clone, on top of a ref or a commit of the repository.
func commitElsewhere(t *testing.T, repo *drainboardtest.Repo, parent string, files ...string) (clone *drainboardtest.Repo, commit string) {
	t.Helper()
	clone = cloneOf(t, repo)
	clone.Git("fetch", "origin", parent)
	clone.Git("switch", "--detach", "FETCH_HEAD")
	for _, file := range files {
		clone.Write(file, "by an outside agent\n")
	}
	return clone, clone.Commit("Write " + strings.Join(files, ", "))
}

// push is commitElsewhere, with the commit pushed under a ref that is not a branch.
func push(t *testing.T, repo *drainboardtest.Repo, parent string, files ...string) string {
	t.Helper()
	clone, commit := commitElsewhere(t, repo, parent, files...)
	clone.Git("push", "origin", "HEAD:refs/outside/"+commit)
	return commit
}

func outsideBoard(t *testing.T, options ...drainboardtest.Option) (*drainboardtest.Board, *drainboardtest.Outsider) {
	t.Helper()
	b := drainboardtest.NewBoard(t, append(options, drainboardtest.Columns(worked("build")))...)
	return b, b.AddOutsider("build")
}

func TestPushedCommitIsCheckedAndLandedLikeAnyOther(t *testing.T) {
	t.Parallel()
	for name, workspace := range map[string]func(t *testing.T, bare *drainboardtest.Repo, w *v1.Workspace){
		"a checkout":  nil,
		"a bare path": func(*testing.T, *drainboardtest.Repo, *v1.Workspace) {},
		"a URL":       func(_ *testing.T, bare *drainboardtest.Repo, w *v1.Workspace) { w.Repository = "file://" + bare.Dir },
		"a remote": func(t *testing.T, bare *drainboardtest.Repo, w *v1.Workspace) {
			w.Repository, w.Remote = cloneOf(t, bare).Dir, "origin"
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, options := drainboardtest.NewRepo(t), []drainboardtest.Option{withCheck("test -e a")}
			if workspace != nil {
				repo = cloneOf(t, repo, "--bare")
				options = append(options, drainboardtest.Workspace(func(w *v1.Workspace) { workspace(t, repo, w) }))
			}
			b, agent := outsideBoard(t, append(options, drainboardtest.In(repo))...)
			card := b.Add("card", drainboardtest.Command("grep outside a"))
			claim, base := agent.Claim(card), repo.Git("rev-parse", "main")
			commit := push(t, repo, "main", "a")

			agent.Complete(claim, &v1.CompleteRunRequest{Commit: commit})

			delivery, outcome := b.WaitFor(card, drainboardtest.Delivered).GetDelivery(), b.Outcome(card)
			if !outcome.GetVerified() || outcome.GetDeclared() || outcome.GetBaseCommit() != base || !slices.Equal(outcome.GetWriteSet(), []string{"a"}) ||
				repo.Git("rev-parse", outcome.GetRef()) != commit || delivery.GetCandidate() != commit || !repo.Has("main", "a") {
				t.Fatalf("got %v and %v", outcome, delivery)
			}
		})
	}
}

func TestCommitThatWasNeverPushedFailsTheRunWithTheRemedy(t *testing.T) {
	t.Parallel()
	b, agent := outsideBoard(t)
	card := b.Add("card")
	clone, commit := commitElsewhere(t, b.Repo, "main", "a")

	c := agent.Complete(agent.Claim(card), &v1.CompleteRunRequest{Commit: commit})

	if c.GetOutcome().GetCause() != v1.Cause_CAUSE_COMMIT_MISSING || c.GetFailures() != 1 {
		t.Fatalf("got %v", c)
	}
	again := agent.Claim(card)
	wantText(t, "the feedback", again.GetFeedback(), commit, "push")
	clone.Git("push", "origin", "HEAD:refs/heads/work")
	agent.Complete(again, &v1.CompleteRunRequest{Commit: commit})
	b.WaitFor(card, drainboardtest.Delivered)
}

func TestOutsideAgentsWordDoesNotPassItsCommit(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		files []string
		cause v1.Cause
		words string
	}{
		"a handle fails":     {[]string{"src/other"}, v1.Cause_CAUSE_CRITERION_FAILED, "src/a is missing"},
		"a protected path":   {[]string{"src/a", "src/ci.yml"}, v1.Cause_CAUSE_OUT_OF_BOUNDS, "src/ci.yml"},
		"outside of an area": {[]string{"src/a", "docs/b"}, v1.Cause_CAUSE_OUT_OF_BOUNDS, "docs/b"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, agent := outsideBoard(t, drainboardtest.Workspace(func(w *v1.Workspace) { w.Protect = []string{"**/*.yml"} }))
			card := b.Add("card", drainboardtest.Command(`test -e src/a || { echo src/a is "miss"ing; false; }`), func(c *v1.Card) { c.Areas = []string{"src/**"} })
			commit := push(t, b.Repo, "main", test.files...)

			c := agent.Complete(agent.Claim(card), &v1.CompleteRunRequest{Commit: commit, Summary: "All done", Verdict: "pass"})

			next := agent.Claim(card)
			if c.GetOutcome().GetCause() != test.cause || next.GetHandoff().GetCommit() != commit || b.Repo.Has("main", "src") {
				t.Fatalf("got %v, and then %v", c, next)
			}
			wantText(t, "the feedback", next.GetFeedback(), test.words)
		})
	}
}

func TestCitingAnothersLandedWorkDeliversNothing(t *testing.T) {
	t.Parallel()
	b, agent := outsideBoard(t)
	b.Repo.Write("a", "mine")
	theirs := b.Repo.Commit("A person's work")

	for card, commit := range map[string]string{"cites": theirs, "silent": ""} {
		agent.Complete(agent.Claim(b.Add(card, drainboardtest.Artifact("a"))), &v1.CompleteRunRequest{Commit: commit})

		wantWait(t, b.WaitFor(card, drainboardtest.Parked), "build", v1.WaitReason_WAIT_REASON_NO_CHANGE)
	}
}

func TestCitedCommitLeavesADroppedCommitDropped(t *testing.T) {
	t.Parallel()
	b, agent := outsideBoard(t)
	b.Repo.Write("secret", "oops")
	b.Repo.Commit("A mistake")
	claim, commit := agent.Claim(b.Add("card")), push(t, b.Repo, "main", "a")
	b.Repo.Git("reset", "--hard", "HEAD~")

	agent.Complete(claim, &v1.CompleteRunRequest{Commit: commit})

	b.WaitFor("card", drainboardtest.Delivered)
	if wantFiles(t, b.Repo, "main", "README.md a"); strings.Contains(b.Repo.Git("log", "main"), "A mistake") {
		t.Fatal("the dropped commit is back")
	}
}

func TestCitedCommitIsCheckedWithItsBlockersWork(t *testing.T) {
	t.Parallel()
	b, agent := outsideBoard(t)
	schema := b.Add("schema")
	login, stale := b.Add("login", drainboardtest.BlockedBy(schema), drainboardtest.Command("test -e schema")), push(t, b.Repo, "main", "login")
	agent.Complete(agent.Claim(schema), &v1.CompleteRunRequest{Commit: push(t, b.Repo, "main", "schema")})

	agent.Complete(agent.Claim(login), &v1.CompleteRunRequest{Commit: stale})

	b.WaitFor(login, drainboardtest.Delivered)
	if got := b.Outcome(login).GetWriteSet(); !slices.Equal(got, []string{"login"}) {
		t.Fatalf("the write set is %q", got)
	}
}

func TestCardCanceledWhileItsCommitIsCheckedKeepsTheWorkAndLandsNothing(t *testing.T) {
	t.Parallel()
	latch := drainboardtest.NewLatch(t)
	b, agent := outsideBoard(t)
	card, commit := b.Add("card", drainboardtest.Command(latch.Hold())), push(t, b.Repo, "main", "a")
	must(agent.Server.CompleteRun(t.Context(), &v1.CompleteRunRequest{Board: b.Key, Run: agent.Claim(card).GetRun().GetId(), Commit: commit}))(t)
	latch.Await()

	b.Cancel(card)

	if c := b.WaitFor(card, drainboardtest.Ended); c.GetOutcome().GetCause() != v1.Cause_CAUSE_STOPPED || c.GetHandoff().GetCommit() != commit {
		t.Fatalf("got %v", c)
	}
	wantFiles(t, b.Repo, "main", "README.md")
}

func TestCitedCommitThatConflictsAtLandingGoesBackToItsAgent(t *testing.T) {
	t.Parallel()
	b, agent := outsideBoard(t)
	card, commit := b.Add("card"), push(t, b.Repo, "main", "README.md")
	b.Repo.Write("README.md", "by a person\n")
	b.Repo.Commit("Edit")

	agent.Complete(agent.Claim(card), &v1.CompleteRunRequest{Commit: commit})

	again := agent.Claim(card)
	wantText(t, "the feedback", again.GetFeedback(), "README.md")
	agent.Complete(again, &v1.CompleteRunRequest{Commit: push(t, b.Repo, "main", "README.md")})
	b.WaitFor(card, drainboardtest.Delivered)
}
