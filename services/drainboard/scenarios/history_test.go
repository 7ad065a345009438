package scenarios

import (
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestShallowCloneLandsAMergeAfterItsHistoryIsCutAgain(t *testing.T) {
	t.Parallel()
	source, latch := drainboardtest.NewRepo(t), drainboardtest.NewLatch(t)
	source.Commit("Second")
	shallow := cloneOf(t, source, "--depth=1")
	b := drainboardtest.NewBoard(t, drainboardtest.In(shallow), withCheck("git log"))
	b.Script("a", "touch a; git add a; git commit -m a; "+latch.Hold())
	b.Add("b", drainboardtest.BlockedBy(b.Add("a")))
	b.Connect()
	latch.Await()

	source.Commit("Third")
	source.Write("theirs", "")
	source.Commit("Fourth")
	shallow.Git("fetch", "--depth=1")
	shallow.Git("reset", "--hard", "origin/main")
	latch.Release()
	b.WaitIdle()

	b.WantDelivered("a", "b")
	wantFiles(t, shallow, "main", "README.md a b.txt theirs")
	shallow.Git("gc", "--prune=now")
	shallow.Git("fsck", "--full")
	shallow.Git("push", "origin", "main:landed")
}

func TestShallowCloneLandsOnItsRemote(t *testing.T) {
	t.Parallel()
	source := drainboardtest.NewRepo(t)
	source.Commit("Second")
	origin := cloneOf(t, source, "--bare")
	drainChain(t, drainboardtest.NewBoard(t, drainboardtest.In(cloneOf(t, origin, "--depth=1")),
		drainboardtest.Workspace(func(w *v1.Workspace) { w.Remote = "origin" })), origin, "main")
}

func TestForcePushOfARemoteTargetIsNotUndoneByCardsThatRunOrWait(t *testing.T) {
	t.Parallel()
	for name, rewrite := range map[string][]string{"rewound": {"reset", "--hard", "HEAD~"}, "begun anew": {"checkout", "--orphan", "new", "HEAD~"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user, agent, check := drainboardtest.NewRepo(t), drainboardtest.NewLatch(t), drainboardtest.NewLatch(t)
			user.Write("mistake", "oops")
			user.Commit("Mistake")
			origin := cloneOf(t, user, "--bare")
			b := drainboardtest.NewBoard(t, withLanes(2), withCheck(check.Hold()), drainboardtest.Workspace(func(w *v1.Workspace) { w.Repository = "file://" + origin.Dir }))
			b.Script("running", "touch running.txt; git add .; git commit -m running; "+agent.Hold())
			b.Add("running")
			b.Add("checked")
			b.Add("later", drainboardtest.BlockedBy("running", "checked"))
			b.Connect()
			agent.Await()
			check.Await()

			user.Git(rewrite...)
			user.Write("mine", "")
			user.Commit("Mine")
			user.Git("push", "--force", origin.Dir, "HEAD:main")
			agent.Release()
			check.Release()
			b.WaitIdle()

			b.WantDelivered("running", "checked", "later")
			wantFiles(t, origin, "main", "README.md checked.txt later.txt mine running.txt")
			if history := origin.Git("log", "--format=%s", "main"); strings.Contains(history, "Mistake") || len(b.Runs("")) != 3 {
				t.Errorf("after %d runs, the history is:\n%s", len(b.Runs("")), history)
			}
		})
	}
}

func TestCardThatWaitsToBeLandedDoesNotUndoAForcePush(t *testing.T) {
	t.Parallel()
	user := drainboardtest.NewRepo(t)
	user.Write("mistake", "oops")
	user.Commit("Mistake")
	origin := cloneOf(t, user, "--bare")
	b := drainboardtest.NewBoard(t, drainboardtest.Workspace(func(w *v1.Workspace) {
		w.Repository, w.Landing = "file://"+origin.Dir, v1.LandingMode_LANDING_MODE_LEAVE
	}))
	b.Add("a")
	b.Drain()
	user.Git("push", "--force", origin.Dir, "HEAD~:refs/heads/main")

	b.Land("a")

	b.WaitFor("a", drainboardtest.Delivered)
	wantFiles(t, origin, "main", "README.md a.txt")
}
