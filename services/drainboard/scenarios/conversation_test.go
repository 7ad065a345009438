package scenarios

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// secondRoundPasses fails a card's first round, with words for its agent.
var secondRoundPasses = drainboardtest.Command(`[ "$(cat card.txt)" != 1 ] || { echo "the first is $((6 * 7))"; false; }`)

func withPrompt(c *v1.Card) { c.Prompt = "Build the widget." }

func TestCumulativeCostIsCountedOnceAcrossRounds(t *testing.T) {
	t.Parallel()
	b, program := replayBoard(t, `work; if [ -n "$resumed" ]; then finish 1.25; else finish 1; fi`)
	card := b.Add("card", withPrompt, secondRoundPasses)

	spend := b.Drain().GetBoard().GetSpend()

	b.WantDelivered(card)
	runs := b.Runs(card)
	if first, second := runs[0].GetUsage().GetCost(), runs[1].GetUsage().GetCost(); first != 1 || second != 0.25 || spend.GetTotal().GetCost() != 1.25 {
		t.Errorf("the runs cost %v and %v, and the board %v", first, second, spend)
	}
	arguments, prompt := program.told(card, 2)
	wantText(t, "the second start", arguments+prompt, "--resume "+runs[0].GetId(), "the first is 42")
	if strings.Contains(prompt, "Build the widget.") || runs[0].GetOutcome().GetLane() != runs[1].GetOutcome().GetLane() {
		t.Errorf("the second round was in %s, with:\n%s", runs[1].GetOutcome().GetLane(), prompt)
	}
}

func TestFollowUpGoesOnInTheConversationAndItsLane(t *testing.T) {
	t.Parallel()
	b, program := replayBoard(t, `[ -z "$resumed" ] || cp card.txt "seen$round"; work; finish`, withLanes(1),
		drainboardtest.Workspace(func(w *v1.Workspace) { w.Landing, w.Check = v1.LandingMode_LANDING_MODE_LEAVE, "true" }))
	card := b.Add("card", withPrompt)
	b.Drain()

	for round, words := range []string{"Make it blue.", "Make it round."} {
		must(b.Server.FollowUp(t.Context(), &v1.FollowUpRequest{Board: b.Key, Card: card, Text: words}))(t)
		b.WaitFor(card, func(c *v1.Card) bool { return drainboardtest.Parked(c) && len(b.Runs(card)) == round+2 })
	}

	runs, last := b.Runs(card), b.Outcome(card)
	arguments, prompt := program.told(card, 3)
	wantText(t, "the third start", arguments+prompt, "--resume "+runs[0].GetId(), "Make it round.")
	if strings.Contains(prompt, "Make it blue.") || last.GetConversation().GetRounds() != 3 || last.GetLane() != runs[0].GetOutcome().GetLane() {
		t.Errorf("got %v after:\n%s", last, prompt)
	}
	wantFiles(t, b.Repo, last.GetCommit(), "README.md card.txt seen2 seen3")
}

func TestResumedAgentIsToldOfAnEditToItsCard(t *testing.T) {
	t.Parallel()
	b, program := replayBoard(t, "work; finish", drainboardtest.Plan(func(p *v1.Plan) { p.GetBoard().MaxFailures = new(int32(1)) }))
	card := b.Add("card", withPrompt, secondRoundPasses)
	b.Drain()

	edit := &v1.UpdateCardRequest{Board: b.Key, Card: &v1.Card{Key: card, Prompt: "Build the gadget."}, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"prompt"}}}
	must(b.Server.UpdateCard(t.Context(), edit))(t)
	b.Retry(card)
	b.Drain()

	arguments, prompt := program.told(card, 2)
	wantText(t, "the second start", arguments+prompt, "--resume", "The card has changed", "Build the gadget.")
}

func TestConversationThatCannotBeResumedBeginsAgainFromASummary(t *testing.T) {
	t.Parallel()
	b, program := replayBoard(t, `[ -z "$resumed" ] || { echo "No conversation found" >&2; exit 1; }; work; finish 1`)
	card := b.Add("card", withPrompt, secondRoundPasses)

	b.Drain()

	b.WantDelivered(card)
	wantRuns(t, b, card, "todo todo")
	_, prompt := program.told(card, 3)
	wantText(t, "the new conversation's prompt", prompt, "Build the widget.", "Round 1 is done.", "the first is 42")
	wantText(t, "the events", strings.Join(eventsOf(b, "conversation.restarted"), ""), "No conversation found")
	if outcome := b.Outcome(card); outcome.GetConversation().GetRounds() != 1 || outcome.GetUsage().GetCost() != 1 {
		t.Errorf("got %v", outcome)
	}
}

func TestProgramThatIsBoundToItsDirectoryBeginsAgainInAnother(t *testing.T) {
	t.Parallel()
	b, program := replayBoard(t, `echo '{"type":"text","sessionID":"'$round'","part":{"text":"Done."}}'; [ $round = 2 ]`, drainboardtest.NoWorkspace,
		drainboardtest.Plan(func(p *v1.Plan) { p.GetAgents()[0].Kind = v1.AgentKind_AGENT_KIND_OPENCODE }))
	card := b.Add("card", withPrompt)

	b.Drain()

	b.WantDelivered(card)
	if arguments, prompt := program.told(card, 2); strings.Contains(arguments, "--session") || !strings.Contains(prompt, "Build the widget.") {
		t.Errorf("it was started with %s and:\n%s", arguments, prompt)
	}
	wantText(t, "the reason", b.Outcome(card).GetConversation().GetRestarted(), "only in "+b.Runs(card)[0].GetOutcome().GetLane())
}
