package scenarios

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func withIdleTimeout(limit time.Duration) drainboardtest.Option {
	return drainboardtest.Plan(func(p *v1.Plan) {
		p.GetAgents()[0].IdleTimeout, p.GetBoard().MaxFailures = durationpb.New(limit), new(int32(1))
	})
}

func TestSilentAgentIsStoppedEvenWhileTheServerIsDown(t *testing.T) {
	t.Parallel()
	server, talking, silent := drainboardtest.NewServer(t), drainboardtest.NewLatch(t), drainboardtest.NewLatch(t)
	b := drainboardtest.NewBoard(t, drainboardtest.On(server), withIdleTimeout(time.Second), drainboardtest.Agent(
		"trap 'exit 0' TERM; touch work; while :; do echo; sleep 0.05; done & "+talking.Hold()+"; kill $!; "+silent.Hold()))
	b.Add("a")
	b.Connect()
	agent := talking.Await()
	server.Kill()

	talking.Release()

	drainboardtest.Eventually(t, "the agent to be stopped", func() bool { return !processLives(agent) })
	server.Start()
	if outcome := b.WaitFor("a", drainboardtest.Ended).GetOutcome(); outcome.GetCause() != v1.Cause_CAUSE_SILENT || !b.Repo.Has(outcome.GetCommit(), "work") {
		t.Errorf("got %v", outcome)
	}
}

func TestAgentThatKeepsPrintingOutlastsItsIdleTimeout(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, withIdleTimeout(2*time.Second), drainboardtest.Agent("for i in $(seq 50); do printf .; sleep 0.1; done; touch a"))
	b.Add("a")

	b.Drain()

	b.WantDelivered("a")
}

// A supervisor that is frozen sees what one sees on waking: much time has passed, and nothing was printed.
func TestSleepOfTheMachineIsNoSilence(t *testing.T) {
	t.Parallel()
	supervisor, agent := drainboardtest.NewLatch(t), drainboardtest.NewLatch(t)
	b := drainboardtest.NewBoard(t, withIdleTimeout(2*time.Second), drainboardtest.Agent(
		strings.Replace(supervisor.Arrive(), "$$", "$PPID", 1)+"; sleep 3; "+agent.Hold()+"; sleep 0.2; touch a"))
	b.Add("a")
	b.Connect()
	frozen := supervisor.Await()

	must(0, syscall.Kill(frozen, syscall.SIGSTOP))(t)
	agent.Await()
	must(0, syscall.Kill(frozen, syscall.SIGCONT))(t)
	agent.Release()

	b.WaitIdle()
	b.WantDelivered("a")
}
