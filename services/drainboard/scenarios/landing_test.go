package scenarios

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func withCheck(script string) drainboardtest.Option {
	return drainboardtest.Workspace(func(w *v1.Workspace) { w.Check = script })
}

func TestLandingKeepsTheUsersOwnFiles(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)
	for name, content := range map[string]string{"staged": "old", "unstaged": "old", ".gitignore": "ignored"} {
		b.Repo.Write(name, content)
	}
	b.Repo.Commit("Add files")
	mine := []string{"staged", "unstaged", "untracked", "ignored"}
	for _, name := range mine {
		b.Repo.Write(name, "mine")
	}
	b.Repo.Git("add", "staged")
	before := b.Repo.Git("status", "--short", "--ignored")
	b.Add("a")

	b.Drain()

	b.WantDelivered("a")
	if after := b.Repo.Git("status", "--short", "--ignored"); after != before || b.Repo.Read("a.txt") != "a\n" {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	for _, name := range mine {
		wantText(t, name, b.Repo.Read(name), "mine")
	}
}

func TestLandingWaitsUntilTheUsersFileIsOutOfTheWay(t *testing.T) {
	t.Parallel()
	checks := drainboardtest.NewLatch(t)
	b := drainboardtest.NewBoard(t, drainboardtest.Agent("echo agent | tee README.md > new.txt"), withCheck(checks.Arrive()))
	b.Repo.Write("README.md", "mine")
	b.Repo.Write("new.txt", "mine")
	b.Repo.Write(".git/info/exclude", "new.txt")
	b.Add("a")
	b.Drain()
	b.WantWaiting("a", "README.md", "new.txt")
	if b.Repo.Read("README.md")+b.Repo.Read("new.txt") != "minemine" || len(checks.Arrivals()) > 0 {
		t.Fatal("the user's files changed, or a check was spent")
	}

	b.Repo.Git("stash", "--all")

	b.WaitFor("a", drainboardtest.Delivered)
	wantText(t, "the checkout", b.Repo.Read("README.md"), "agent")
}

func TestLandingUpdatesTheLinkedWorktreeThatHasTheTarget(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)
	linked := drainboardtest.RepoAt(t, drainboardtest.Dir(t))
	b.Repo.Git("switch", "--create", "feature")
	b.Repo.Git("worktree", "add", linked.Dir, "main")
	b.Add("a")

	b.Drain()

	b.WantDelivered("a")
	wantFiles(t, linked, "HEAD", "README.md a.txt")
	wantFiles(t, b.Repo, "HEAD", "README.md")
	if status := linked.Git("status", "--short") + b.Repo.Git("status", "--short"); status != "" {
		t.Errorf("status:\n%s", status)
	}
}

func TestLandingWaitsForARebaseOfTheTarget(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)
	tip := b.Repo.Commit("Second")
	if out, err := b.Repo.TryGit("rebase", "--exec", "false", "HEAD~"); err == nil {
		t.Fatalf("the rebase did not stop: %s", out)
	}
	b.Add("a")
	b.Drain()
	b.WantWaiting("a", "rebase")
	if b.Repo.Git("rev-parse", "main") != tip || b.Repo.Git("status", "--short") != "" {
		t.Fatal("the rebase was disturbed")
	}

	b.Repo.Git("rebase", "--continue")

	b.WaitFor("a", drainboardtest.Delivered)
	wantText(t, "the checkout", b.Repo.Read("a.txt"), "a")
}

// conflictWithUser has card a and the user change one line. resolve is what the agent does when the card comes back.
func conflictWithUser(t *testing.T, resolve string) *drainboardtest.Board {
	t.Helper()
	latch := drainboardtest.NewLatch(t)
	b := drainboardtest.NewBoard(t)
	b.Script("a", "if grep -q '^<<<' README.md; then "+resolve+"; else echo agent > README.md; "+latch.Hold()+"; fi")
	b.Add("a")
	b.Connect()
	latch.Await()
	b.Repo.Write("README.md", "user\n")
	b.Repo.Write("other", "user\n")
	b.Repo.Commit("Mine")
	latch.Release()
	b.WaitIdle()
	return b
}

func TestLaterOfTwoConflictingCardsReturnsAndThenLands(t *testing.T) {
	t.Parallel()
	latch := drainboardtest.NewLatch(t)
	b := drainboardtest.NewBoard(t, withLanes(2), drainboardtest.Agent(`
		if grep -q '^<<<' README.md; then cat; git status --short; echo both > README.md
		else echo $DRAINBOARD_CARD > README.md; `+latch.Hold()+`; fi`))
	b.Add("a")
	b.Add("b")
	b.Connect()
	latch.Await()
	latch.Await()

	latch.Release()
	b.WaitIdle()

	b.WantDelivered("a", "b")
	runs := b.Runs("")
	if len(runs) != 3 || b.Repo.Read("README.md") != "both\n" {
		t.Fatalf("%d runs left %q", len(runs), b.Repo.Read("README.md"))
	}
	wantText(t, "the prompt and the lane's status", b.LogOf(runs[2].GetId()), "Conflicts to resolve", "- README.md", "UU README.md")
	if marked := b.Repo.Git("log", "--oneline", "-m", "-S<<<<<<<", "main"); marked != "" {
		t.Errorf("markers were committed: %s", marked)
	}
}

func TestConflictMarkersNeverLand(t *testing.T) {
	t.Parallel()
	b := conflictWithUser(t, "git commit --allow-empty -qam resolved")
	if outcome := b.Outcome("a"); outcome.GetCause() != v1.Cause_CAUSE_CONFLICT_UNRESOLVED || b.Repo.Read("README.md") != "user\n" {
		t.Errorf("got %v", outcome)
	}
}

func TestAbortedMergeDoesNotUndoTheTarget(t *testing.T) {
	t.Parallel()
	b := conflictWithUser(t, "git merge --abort")
	if wait := b.WantWaiting("a"); wait.GetReason() != v1.WaitReason_WAIT_REASON_REPEATED_RETURN || b.Repo.Read("other") != "user\n" {
		t.Errorf("got %v", wait)
	}
}

func TestDroppedCommitStaysDropped(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]string{"at landing": "true", "on a retry": "false"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			latch := drainboardtest.NewLatch(t)
			b := drainboardtest.NewBoard(t)
			b.Script("a", "test -e work || { touch work; "+latch.Hold()+"; "+end+"; }")
			b.Repo.Write("mistake", "oops")
			b.Repo.Commit("Mistake")
			b.Add("a")
			b.Connect()
			latch.Await()

			b.Repo.Git("reset", "--hard", "HEAD~")
			b.Repo.Git("reflog", "expire", "--expire=now", "--all")
			b.Repo.Git("gc", "--prune=now")
			latch.Release()
			b.WaitIdle()

			b.Add("dependent", drainboardtest.BlockedBy("a"))
			b.Drain()
			b.WantDelivered("a", "dependent")
			wantFiles(t, b.Repo, "main", "README.md dependent.txt work")
			b.Repo.Git("fsck", "--full")
			if history := b.Repo.Git("log", "--format=%s", "main"); strings.Contains(history, "Mistake") {
				t.Errorf("it came back:\n%s", history)
			}
		})
	}
}

func TestRedCheckReturnsTheCardWithItsOutput(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, withCheck("! test -e work || test -e fix || { echo needs-a-fix | tr - _; exit 1; }"),
		drainboardtest.Agent("if grep -q needs_a_fix; then touch fix; else touch work; fi"))
	b.Add("a")

	b.Drain()

	b.WantDelivered("a")
	wantFiles(t, b.Repo, "main", "README.md fix work")
	if runs := len(b.Runs("a")); runs != 2 {
		t.Errorf("%d runs", runs)
	}
}

func TestTargetThatMovesDuringTheCheckIsCheckedAgain(t *testing.T) {
	t.Parallel()
	latch, checked := drainboardtest.NewLatch(t), filepath.Join(drainboardtest.Dir(t), "checked")
	b := drainboardtest.NewBoard(t, withCheck("git rev-parse HEAD > "+drainboardtest.Quote(checked)+"; "+latch.Hold()))
	b.Add("a")
	b.Connect()
	latch.Await()

	b.Repo.Write("mine", "")
	b.Repo.Commit("Mine")
	latch.Release()
	b.WaitIdle()

	b.WantDelivered("a")
	wantFiles(t, b.Repo, "main", "README.md a.txt mine")
	if last, err := os.ReadFile(checked); string(last) != b.Repo.Git("rev-parse", "main")+"\n" || len(latch.Arrivals()) != 2 {
		t.Errorf("the last of %d checks was of %s (%v), which did not land", len(latch.Arrivals()), last, err)
	}
	wantText(t, "the merge commit", b.Repo.Git("log", "-1", "--format=%(trailers)"), "Drainboard-Card: a", "Drainboard-Run: "+b.Runs("a")[0].GetId())
}

func TestSquashByHandCountsAsLanded(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Workspace(func(w *v1.Workspace) { w.Landing = v1.LandingMode_LANDING_MODE_LEAVE }))
	b.Add("a")
	b.Drain()
	b.Repo.Write("mine", "")
	b.Repo.Commit("Mine")

	b.Repo.Git("merge", "--squash", b.Card("a").GetLanding().GetBranch())
	squash := b.Repo.Commit("Squashed")

	if delivery := b.WaitFor("a", drainboardtest.Delivered).GetDelivery(); delivery.GetCommit() != squash {
		t.Errorf("got %v, want commit %s", delivery, squash)
	}
}

func TestCardLandsOnceWhenTheServerIsKilledAsTheTargetMoves(t *testing.T) {
	t.Parallel()
	for _, moment := range []string{"prepared", "committed"} {
		t.Run(moment, func(t *testing.T) {
			t.Parallel()
			latch, server := drainboardtest.NewLatch(t), drainboardtest.NewServer(t)
			b := drainboardtest.NewBoard(t, drainboardtest.On(server))
			b.Repo.Write(".git/hooks/reference-transaction", "#!/bin/sh\nif [ $1 = "+moment+" ] && grep -q refs/heads/main; then "+latch.Hold()+"; fi")
			b.Add("a")
			b.Connect()
			latch.Await()

			server.Kill()
			latch.Release()
			server.Start()

			b.WaitFor("a", drainboardtest.Delivered)
			b.Repo.Commit("The index is not locked")
			wantFiles(t, b.Repo, "main", "README.md a.txt")
			if runs, commits := len(b.Runs("a")), b.Repo.Git("rev-list", "--count", "main"); runs != 1 || commits != "3" {
				t.Errorf("%d runs, %s commits", runs, commits)
			}
		})
	}
}
