package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func withLanes(n int32) drainboardtest.Option {
	return drainboardtest.Plan(func(p *v1.Plan) { p.GetBoard().Lanes = n })
}

func TestCanceledWorkOutlivesItsLaneAndGarbageCollection(t *testing.T) {
	t.Parallel()
	latch := drainboardtest.NewLatch(t)
	b := drainboardtest.NewBoard(t)
	b.Script("a", "touch committed; git add .; git commit -qm mine; echo edited > README.md; touch untracked; "+latch.Hold())
	b.Add("a")
	b.Connect()
	latch.Await()

	b.Cancel("a")

	outcome := b.WaitFor("a", drainboardtest.Ended).GetOutcome()
	drainboardtest.Eventually(t, "the lane to be cleaned", func() bool {
		_, err := os.Stat(filepath.Join(outcome.GetLane(), ".git"))
		return err != nil
	})
	b.Repo.Git("gc", "--prune=now")
	b.Repo.Git("fsck", "--full")
	wantFiles(t, b.Repo, outcome.GetRef(), "README.md committed untracked")
	wantText(t, "the edit", b.Repo.Show(outcome.GetRef(), "README.md"), "edited")
	wantText(t, "the history", b.Repo.Git("log", "--format=%s", outcome.GetRef()), "mine")
	wantFiles(t, b.Repo, "main", "README.md")
}

func TestCleaningALaneFollowsNoLink(t *testing.T) {
	t.Parallel()
	outside := drainboardtest.NewRepo(t)
	link := "ln -s " + drainboardtest.Quote(outside.Dir)
	b := drainboardtest.NewBoard(t, drainboardtest.Agent("echo ignored > .gitignore; "+link+" ignored; "+link+" tracked"))
	b.Add("a", drainboardtest.Command("test -L tracked && ! test -L ignored"))

	b.Drain()

	b.WantDelivered("a")
	if status := outside.Git("status", "--short"); status != "" {
		t.Errorf("the folder behind the link changed:\n%s", status)
	}
}

func TestCardsWithOneTitleGetTheirOwnLanesRefsAndPorts(t *testing.T) {
	t.Parallel()
	const count = 20
	latch := drainboardtest.NewLatch(t)
	b := drainboardtest.NewBoard(t, withLanes(count), drainboardtest.Agent(`echo $DRAINBOARD_PORT > $DRAINBOARD_CARD; `+latch.Hold()))
	for i := range count {
		b.Add(fmt.Sprint("card-", i), func(c *v1.Card) { c.Title = "Fix the bug" })
	}
	b.Connect()
	for range count {
		latch.Await()
	}
	latch.Release()
	b.WaitIdle()

	distinct := map[string]bool{}
	for _, run := range b.Runs("") {
		b.WantDelivered(run.GetCard())
		distinct[run.GetLane()], distinct[run.GetOutcome().GetRef()], distinct[b.Repo.Show("main", run.GetCard())] = true, true, true
	}
	if len(distinct) != 3*count {
		t.Errorf("want %d each of lanes, refs and ports: %v", count, distinct)
	}
}

func TestRecycledLaneKeepsOnlyItsCache(t *testing.T) {
	t.Parallel()
	const inspectThenLitter = `set -e
		test "$(git status --short --ignored | grep -v deps/)" = ""
		test "$(git for-each-ref | wc -l)" = 2
		test -z "$(ls .git/hooks; git config --get litter.left; git stash list)"
		if test -e deps/mark; then echo "the cache was kept"; fi
		mkdir -p deps; touch deps/mark untracked; git stash -qu; git branch side; git tag tag; git config litter.left yes
		touch .git/hooks/post-commit untracked; mkfifo pipe; echo changed > README.md`
	b := drainboardtest.NewBoard(t, withLanes(1), drainboardtest.Agent(inspectThenLitter),
		drainboardtest.Workspace(func(w *v1.Workspace) { w.Cache = []string{"deps"} }))
	cards := []string{"a", "b", "c", "d"}
	for _, card := range cards {
		b.Add(card, drainboardtest.ReadOnly)
	}

	b.Drain()

	b.WantDelivered(cards...)
	used := map[string]bool{}
	for _, run := range b.Runs("") {
		if kept := strings.Contains(b.LogOf(run.GetId()), "the cache was kept"); kept != used[run.GetLane()] {
			t.Errorf("%s: lane used before %v, cache kept %v", run.GetCard(), used[run.GetLane()], kept)
		}
		used[run.GetLane()] = true
	}
	if len(used) >= len(cards) {
		t.Errorf("no lane was recycled: %v", used)
	}
}

func TestStashAndSideBranchAreKeptAndCopiedSecretIsNot(t *testing.T) {
	t.Parallel()
	repo := drainboardtest.NewRepo(t)
	repo.Write(".gitignore", ".env\n")
	repo.Write(".env", "KEY=secret\n")
	repo.Commit("Ignore")
	b := drainboardtest.NewBoard(t, drainboardtest.In(repo), drainboardtest.Workspace(func(w *v1.Workspace) { w.Copy = []string{".env"} }),
		drainboardtest.Agent(`set -e; grep -q secret .env
			echo stashed > README.md; git stash -q
			git switch -qc side; touch on-side; git add .; git commit -qm side; git switch -q -
			echo '!.env' > .gitignore; git add -A; git commit -qm all`))
	b.Add("a", drainboardtest.Command("grep -q secret .env"))

	b.Drain()

	b.WantDelivered("a")
	kept := b.Outcome("a").GetExtraRefs()
	if len(kept) != 2 || !repo.Has(kept[0], "on-side") || repo.Show(kept[1], "README.md") != "stashed" {
		t.Errorf("kept %v", kept)
	}
	if objects := repo.Git("rev-list", "--objects", "--all"); strings.Contains(objects, ".env") {
		t.Errorf("the secret is in a commit:\n%s", objects)
	}
}

func TestHandlesSeeOnlyTheCommitAndWhatSetupProvides(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Agent("echo local > .gitignore; touch local work"),
		drainboardtest.Plan(func(p *v1.Plan) {
			p.GetBoard().MaxFailures = new(int32(1))
			p.GetWorkspace().Setup = "touch generated; echo setup >> README.md"
			p.GetWorkspace().Test = `test "$1" = 'a $name' && test -e generated && test -e work`
		}))
	named := func(c *v1.Card) {
		c.Criteria = append(c.Criteria, &v1.Criterion{Text: "Tested", Handle: &v1.Criterion_Test{Test: "a $name"}})
	}
	b.Add("a", named, drainboardtest.Command("test -e local"), drainboardtest.Artifact("local"), drainboardtest.Artifact("generated"))

	b.Drain()

	outcome := b.Outcome("a")
	for i, result := range outcome.GetCriteria() {
		if passed := result.GetStatus() == v1.CriterionStatus_CRITERION_STATUS_PASSED; passed != (i == 0) {
			t.Errorf("criterion %d: %v", i+1, result)
		}
	}
	if got := strings.Join(outcome.GetWriteSet(), " "); got != ".gitignore work" || len(outcome.GetCriteria()) != 4 {
		t.Errorf("got %v", outcome)
	}
}

func TestBoardWithNoRepositoryKeepsWhatItsAgentLeft(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Plan(func(p *v1.Plan) { p.Workspace = nil }), drainboardtest.Agent(`test -z "$(ls -A)" && echo found > report`))
	b.Add("a", drainboardtest.Artifact("report"), drainboardtest.Command("grep found report"))

	b.Drain()

	b.WantDelivered("a")
	outcome := b.Outcome("a")
	if report, err := os.ReadFile(filepath.Join(outcome.GetLane(), "report")); string(report) != "found\n" || outcome.GetCommit() != "" {
		t.Errorf("report %q, %v; outcome %v", report, err, outcome)
	}
}

func TestDependentNeedsItsBlockersWorkOnTheTarget(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)
	b.Add("a")
	b.Drain()

	b.Repo.Git("commit", "--amend", "--message", "Reworded")
	b.Add("after-rebase", drainboardtest.BlockedBy("a"))
	b.Drain()
	b.WantDelivered("after-rebase")

	b.Repo.Git("reset", "--hard", "HEAD~2")
	b.Add("after-drop", drainboardtest.BlockedBy("a"))
	b.Drain()
	if wait := b.WantWaiting("after-drop", "work of a"); wait.GetReason() != v1.WaitReason_WAIT_REASON_BLOCKER_MISSING {
		t.Errorf("got %v", wait)
	}
}
