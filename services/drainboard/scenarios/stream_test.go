package scenarios

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestResultAfterA20MBLineIsRead(t *testing.T) {
	t.Parallel()
	b, _ := replayBoard(t, `work
		printf '{"type":"user","message":{"content":[{"type":"tool_result","content":"'; head -c 20971520 /dev/zero | tr '\0' x; echo '"}]}}'
		say 'After the long line.'; finish 0.25`)
	card := b.Add("card")

	b.Drain()

	b.WantDelivered(card)
	if outcome := b.Outcome(card); outcome.GetDeclaration().GetSummary() != "After the long line." || outcome.GetUsage().GetCost() != 0.25 {
		t.Errorf("got %v", outcome)
	}
	if log := b.Log(card); len(log) > 64<<10 || !strings.Contains(log, "xxxx") {
		t.Errorf("the log has %d bytes", len(log))
	}
}

func TestProgramThatNeverExitsAfterItsResultHasEndedWell(t *testing.T) {
	t.Parallel()
	latch := drainboardtest.NewLatch(t)
	b, _ := replayBoard(t, "trap '' TERM; work; finish; "+latch.Hold())
	card := b.Add("card")

	b.Drain()

	b.WantDelivered(card)
	wantRuns(t, b, card, "todo")
	if pid := latch.Await(); processLives(pid) {
		t.Errorf("process %d lives on", pid)
	}
}

func TestPromptThatBeginsWithASlashCommandIsATask(t *testing.T) {
	t.Parallel()
	b, program := replayBoard(t, `[ $round = 1 ] && { work; finish; exit 1; }; work; finish`,
		drainboardtest.Workspace(func(w *v1.Workspace) { w.PromptTemplate = "{{.Prompt}}" }))
	card := b.Add("card", func(c *v1.Card) { c.Prompt = "/usage then fix it" })
	must(b.Server.FollowUp(t.Context(), &v1.FollowUpRequest{Board: b.Key, Card: card, Text: "/clear"}))(t)

	b.Drain()

	b.WantDelivered(card)
	_, first := program.told(card, 1)
	_, second := program.told(card, 2)
	if wantText(t, "the prompt", first, "/usage then fix it"); !strings.HasPrefix(first, "You are working") || !strings.HasPrefix(second, "This is another round") {
		t.Errorf("the prompts were %q and %q", first, second)
	}
}

func TestActivitiesAndUsageOutlastARestartAndShowNoCredential(t *testing.T) {
	t.Parallel()
	const key = "dummy-key-of-the-program"
	server, latch := drainboardtest.NewServer(t, "ANTHROPIC_API_KEY="+key, "ANTHROPIC_MODEL=its-own-setting", "CODEX_API_KEY=not-for-it"), drainboardtest.NewLatch(t)
	b, program := replayBoard(t, `begin; say "one $ANTHROPIC_API_KEY $ANTHROPIC_MODEL$CODEX_API_KEY" 1000000; `+latch.Hold()+
		`; say "two $DRAINBOARD_TOKEN$DRAINBOARD_SECRETS"; touch made; finish 2`, drainboardtest.On(server))
	card := b.Add("card")
	b.Connect()
	latch.Await()
	run := b.Card(card).GetRun()
	b.Until("the first activity and an estimate", func() bool { return activitiesOf(t, b, run) != "" && b.Runs(card)[0].GetUsage().GetCost() >= 3 })

	server.Kill()
	latch.Release()
	server.Start()

	b.WaitFor(card, drainboardtest.Delivered)
	if got := activitiesOf(t, b, run); got != "one [redacted] its-own-setting|two [redacted]" || strings.Contains(b.Log(card), key) {
		t.Errorf("got %q, and the log:\n%s", got, b.Log(card))
	}
	if used := b.Card(card).GetUsage()[b.Plan.GetAgents()[0].GetName()]; used.GetCost() != 2 || used.GetEstimated() {
		t.Errorf("the stated cost did not replace the estimate: %v", used)
	}
	arguments, _ := program.told(card, 1)
	wantText(t, "the arguments", arguments, "/mcp", "${DRAINBOARD_TOKEN}")
}

func TestSilentProgramIsStoppedWithItsReport(t *testing.T) {
	t.Parallel()
	b, _ := replayBoard(t, "work; say Thinking 1000000; "+drainboardtest.NewLatch(t).Hold(), drainboardtest.Plan(func(p *v1.Plan) {
		p.GetAgents()[0].IdleTimeout, p.GetBoard().MaxFailures = durationpb.New(10*time.Second), new(int32(1))
	}))
	card := b.Add("card")

	b.Drain()

	if outcome := b.Outcome(card); outcome.GetCause() != v1.Cause_CAUSE_SILENT || !outcome.GetUsage().GetEstimated() || outcome.GetConversation().GetId() == "" {
		t.Errorf("got %v", outcome)
	}
}

func TestAgentThatSpoilsItsDriversFilesHoldsUpNothing(t *testing.T) {
	t.Parallel()
	b, _ := replayBoard(t, `work; shared=$(dirname "$DRAINBOARD_RESULT"); rm "$shared/activities"; mkfifo "$shared/activities" "$DRAINBOARD_RESULT"; finish`)
	card := b.Add("card")

	b.Drain()

	b.WantDelivered(card)
}
