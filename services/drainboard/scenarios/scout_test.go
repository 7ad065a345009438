package scenarios

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

var untilDone = durationpb.New(drainboardtest.Patience - time.Second)

func startScout(t *testing.T, b *drainboardtest.Board, question string, wait *durationpb.Duration) *v1.Scout {
	t.Helper()
	return must(b.Server.StartScout(t.Context(), &v1.StartScoutRequest{Board: b.Key, Question: question, Wait: wait}))(t)
}

func awaitScout(t *testing.T, b *drainboardtest.Board, scout *v1.Scout) *v1.Scout {
	t.Helper()
	return must(b.Server.GetScout(t.Context(), &v1.GetScoutRequest{Board: b.Key, Scout: scout.GetId(), Wait: untilDone}))(t)
}

func TestScoutReadsTheTipAndReportsWhatItPrints(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Agent("grep Where; cat README.md"))

	scout := startScout(t, b, "Where is it?", untilDone)

	if scout.GetReport() != "Where is it?\n# A repository" || scout.GetCommit() != b.Repo.Git("rev-parse", "main") || !scout.GetDone() {
		t.Errorf("got %v", scout)
	}
	wantText(t, "the log", b.LogOf(scout.GetId()), "# A repository")
}

func TestScoutEndsWithItsSummaryOrItsFailure(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]*v1.Scout{
		"echo noise; " + declare(`{"summary": "In auth."}`): {Report: "In auth."},
		"echo broken; exit 3":                               {Failure: "3"},
		declare(`{"failure": "no such thing"}`):             {Failure: "no such thing"},
		"true":                                              {Failure: "said nothing"},
	} {
		scout := startScout(t, drainboardtest.NewBoard(t, drainboardtest.Agent(script)), "Where?", untilDone)
		if wantText(t, "the failure", scout.GetFailure(), want.GetFailure()); scout.GetReport() != want.GetReport() {
			t.Errorf("%s: got %v", script, scout)
		}
	}
}

func TestScoutHoldsItsAgentsSlotUntilItIsCanceled(t *testing.T) {
	t.Parallel()
	latch := drainboardtest.NewLatch(t)
	b := drainboardtest.NewBoard(t, withLanes(2), drainboardtest.Agent(latch.Hold()+"; echo done | tee a.txt"),
		drainboardtest.Plan(func(p *v1.Plan) { p.GetAgents()[0].Concurrency = 1 }))
	scout := startScout(t, b, "Where?", nil)
	agent := latch.Await()
	b.Add("a")
	b.Connect()
	b.WantWaiting("a")
	refused(b.Server.StartScout(t.Context(), &v1.StartScoutRequest{Board: b.Key, Question: "And?"}))(t, "NOT_READY", "busy")

	must(b.Server.CancelScout(t.Context(), &v1.CancelScoutRequest{Board: b.Key, Scout: scout.GetId()}))(t)

	if ended := awaitScout(t, b, scout); scout.GetDone() || !ended.GetDone() || ended.GetFailure() == "" {
		t.Errorf("got %v, and then %v", scout, ended)
	}
	if latch.Await(); processLives(agent) {
		t.Error("the card's agent started beside the scout")
	}
	latch.Release()
	b.WaitFor("a", drainboardtest.Delivered)
}

func TestScoutsWritesReachNothingEvenAcrossARestart(t *testing.T) {
	t.Parallel()
	server, latch := drainboardtest.NewServer(t), drainboardtest.NewLatch(t)
	b := drainboardtest.NewBoard(t, drainboardtest.On(server), withLanes(2), drainboardtest.Workspace(func(w *v1.Workspace) { w.Cache = []string{"cache"} }),
		drainboardtest.Agent("mkdir cache; echo scouted | tee cache/a new README.md; git commit -qam scouted; pwd; "+latch.Hold()))
	scout := startScout(t, b, "Where?", nil)
	latch.Await()
	server.Restart()
	latch.Release()
	lane := strings.TrimPrefix(awaitScout(t, b, scout).GetReport(), "scouted\n")
	server.Restart()

	// Two at once take every lane that there is.
	both := drainboardtest.NewLatch(t)
	b.Apply(func(p *v1.Plan) {
		p.GetAgents()[0].Command = both.Hold() + `; ! grep -r scouted . && pwd > "$DRAINBOARD_CARD"`
	})
	b.Add("a")
	b.Add("b")
	b.Connect()
	both.Await()
	both.Await()
	both.Release()
	b.WaitIdle()

	b.WantDelivered("a", "b")
	wantText(t, "the cards' lanes", b.Repo.Read("a")+b.Repo.Read("b"), server.Home, lane)
	wantRuns(t, b, "a", "todo")
	wantRuns(t, b, "b", "todo")
	if kept := b.Repo.Git("log", "--all", "--grep=scouted") + b.Repo.Git("for-each-ref", "refs/drainboard/runs/"+scout.GetId()); kept != "" {
		t.Errorf("the repository has %s", kept)
	}
}

func TestScoutWithNoRepositoryLeavesNoDirectory(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.NoWorkspace, drainboardtest.Agent("touch notes; pwd"))

	dir := startScout(t, b, "Where?", untilDone).GetReport()

	if !filepath.IsAbs(dir) {
		t.Fatalf("got %q", dir)
	}
	drainboardtest.Eventually(t, "its directory to go", func() bool { _, err := os.Stat(dir); return os.IsNotExist(err) })
}

func TestPlannerCanSendAScout(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Agent("echo here"))
	token := must(b.Server.CreateToken(t.Context(), &v1.CreateTokenRequest{Name: "planner", Role: v1.Role_ROLE_PLANNER}))(t).GetToken()
	planner := *b
	planner.Server = drainboardtest.Dial(t, b.Server.URL, token)

	if scout := awaitScout(t, &planner, startScout(t, &planner, "Where?", nil)); scout.GetReport() != "here" {
		t.Errorf("got %v", scout)
	}
}
