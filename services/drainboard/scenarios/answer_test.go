package scenarios

import (
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestAnswerThatTheAgentNeverHeardGetsAnotherRun(t *testing.T) {
	t.Parallel()
	b, agent := outsideBoard(t, drainboardtest.NoWorkspace)
	card := b.Add("card")
	claim := agent.Claim(card)
	must(agent.Server.Ask(t.Context(), &v1.AskRequest{Board: b.Key, Run: claim.GetRun().GetId(), Question: "May I drop the table?"}))(t)
	b.Answer(card, "No")

	agent.Complete(claim, &v1.CompleteRunRequest{Summary: "Nobody answered, so I dropped it"})

	wantUndelivered(t, b, card, "and no run was told the answer")
}

func TestAnswerIsStillThereAfterAFollowUp(t *testing.T) {
	t.Parallel()
	b, agent := outsideBoard(t, drainboardtest.NoWorkspace)
	card := b.Add("card")
	ask := &v1.AskRequest{Board: b.Key, Run: agent.Claim(card).GetRun().GetId(), Question: "Which port?"}
	must(agent.Server.Ask(t.Context(), ask))(t)
	b.Answer(card, "8080")
	must(b.Server.FollowUp(t.Context(), &v1.FollowUpRequest{Board: b.Key, Card: card, Text: "And use TLS"}))(t)

	if got := must(agent.Server.Ask(t.Context(), ask))(t).GetAnswer(); got != "8080" {
		t.Fatalf("the answer is %q, and the card is %s", got, b.Card(card).GetState())
	}
}

func TestSecondQuestionDoesNotTakeTheAnswerToTheFirst(t *testing.T) {
	t.Parallel()
	b, agent := outsideBoard(t, drainboardtest.NoWorkspace)
	card := b.Add("card")
	run := agent.Claim(card).GetRun().GetId()
	must(agent.Server.Ask(t.Context(), &v1.AskRequest{Board: b.Key, Run: run, Question: "Shall I add a test?"}))(t)

	_, _ = agent.Server.Ask(t.Context(), &v1.AskRequest{Board: b.Key, Run: run, Question: "May I drop the table?"})

	wantText(t, "the open question", b.Card(card).GetQuestion(), "add a test")
}
