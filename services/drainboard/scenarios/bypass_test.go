package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func staffedBy(capability string, edits ...func(*v1.Column)) *v1.Column {
	column := &v1.Column{Key: capability, Requires: &v1.Requirement{All: []string{capability}}}
	for _, edit := range edits {
		edit(column)
	}
	return column
}

func onlyReads(c *v1.Column) { c.ReadOnly = true }

func gatedBy(name string) func(*v1.Column) {
	return func(c *v1.Column) { c.Gates = append(c.Gates, &v1.Gate{Kind: &v1.Gate_Human{Human: name}}) }
}

func wantUndelivered(t *testing.T, b *drainboardtest.Board, card, why string) {
	t.Helper()
	b.WaitIdle()
	if b.Card(card).GetDelivery() != nil {
		t.Fatalf("%s was delivered, %s", card, why)
	}
}

func TestCardDraggedPastAReviewIntoALaterAgentColumnDoesNotLand(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Columns(staffedBy("build"), staffedBy("review", onlyReads), staffedBy("docs")))
	b.AddAgent("echo a > a", "build")
	b.AddAgent("true", "docs")
	card := b.Add("card")
	b.Drain()
	planner := drainboardtest.Dial(t, b.Server.URL, must(b.Server.CreateToken(t.Context(), &v1.CreateTokenRequest{Role: v1.Role_ROLE_PLANNER}))(t).GetToken())

	if _, err := planner.MoveCard(t.Context(), &v1.MoveCardRequest{Board: b.Key, Card: card, Column: "docs"}); err != nil {
		return
	}
	b.Connect()

	wantUndelivered(t, b, card, "and was never run in review")
}

func TestTwoPeopleApprovingOneGateDoNotPassTheNextOfThatName(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Columns(&v1.Column{Key: "build"}, &v1.Column{Key: "qa", Approval: true}, &v1.Column{Key: "legal", Approval: true}))
	card := b.Add("card")
	b.Drain()
	// This is the command that the inbox shows to both.
	request := &v1.ApproveCardRequest{Board: b.Key, Card: card, Gate: "approval", Candidate: b.Card(card).GetHandoff().GetCommit()}
	must(b.As("ann").Server.ApproveCard(t.Context(), request))(t)

	_, _ = b.As("bob").Server.ApproveCard(t.Context(), request)

	wantUndelivered(t, b, card, "and nobody meant to approve it in legal")
}

func TestRecheckMeetsAnAgentsRequirementAlsoAfterAPersonsCommit(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Columns(staffedBy("build"),
		staffedBy("audit", onlyReads, func(c *v1.Column) { c.Completion = &v1.Completion{Handoff: []string{"report"}} })))
	b.AddAgent("true", "audit")
	card := b.Add("card")
	must(b.Server.SubmitCard(t.Context(), &v1.SubmitCardRequest{Board: b.Key, Card: card, Commit: push(t, b.Repo, "main", "a")}))(t)
	b.Drain()
	wantWait(t, b.Card(card), "audit", v1.WaitReason_WAIT_REASON_INCOMPLETE)

	must(b.Server.RecheckCard(t.Context(), &v1.RecheckCardRequest{Board: b.Key, Card: card}))(t)

	wantUndelivered(t, b, card, "with no report")
}

func TestReviewerThatGivesNoVerdictPassesNothing(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Plan(func(p *v1.Plan) { p.Board.Template = "review" }))
	b.AddAgent("echo a > a", "code")
	b.AddAgent("echo 'This is broken. Do not merge it.'", "review")
	card := b.Add("card")

	b.Connect()

	wantUndelivered(t, b, card, "with no verdict")
}

func TestVerdictHandedOffSurvivesAResultFile(t *testing.T) {
	t.Parallel()
	latch, dir := drainboardtest.NewLatch(t), drainboardtest.RepoAt(t, drainboardtest.Dir(t))
	b := drainboardtest.NewBoard(t, drainboardtest.Agent(fmt.Sprintf(`echo "$DRAINBOARD_TOKEN" > %s/token; %s; echo '{"summary": "Reviewed"}' > "$DRAINBOARD_RESULT"`,
		drainboardtest.Quote(dir.Dir), latch.Hold())))
	card := b.Add("review", drainboardtest.ReadOnly)
	b.Connect()
	latch.Await()
	own := drainboardtest.Dial(t, b.Server.URL, strings.TrimSpace(dir.Read("token")))
	must(own.HandOff(t.Context(), &v1.HandOffRequest{Board: b.Key, Run: b.Card(card).GetRun(), Declaration: &v1.Declaration{Verdict: "changes", Findings: []string{"It leaks"}}}))(t)

	latch.Release()

	wantUndelivered(t, b, card, "though its verdict was changes")
}

func TestWorkThatAPersonSentBackIsShownToAPersonAgain(t *testing.T) {
	t.Parallel()
	b, agent := outsideBoard(t)
	card := b.Add("card")
	commit := push(t, b.Repo, "main", "a")
	agent.Submit(agent.Claim(card), &v1.SubmitRunRequest{Commit: commit})
	b.RequestChanges(card, "This must not land as it is")

	agent.Complete(agent.Claim(card), &v1.CompleteRunRequest{Commit: commit})

	wantUndelivered(t, b, card, "with the very commit that a person refused")
}

func TestGateAddedWhileACardAwaitsItsMergeHoldsIt(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Columns(&v1.Column{Key: "build"}),
		drainboardtest.Workspace(func(w *v1.Workspace) { w.Landing = v1.LandingMode_LANDING_MODE_LEAVE }))
	card := b.Add("card")
	b.Drain()
	b.Apply(func(p *v1.Plan) { gatedBy("release")(p.GetBoard().GetColumns()[1]) })

	_, _ = b.Server.LandCard(t.Context(), &v1.LandCardRequest{Board: b.Key, Card: card})

	wantUndelivered(t, b, card, "past the gate release")
}

func TestCommitThatAwaitsItsCheckIsKeptWhenTheCardIsTaken(t *testing.T) {
	t.Parallel()
	latch := drainboardtest.NewLatch(t)
	b, agent := outsideBoard(t, drainboardtest.Plan(func(p *v1.Plan) { p.Board.Lanes = 1 }))
	slow := agent.Claim(b.Add("slow", drainboardtest.Command(latch.Hold())))
	must(agent.Server.CompleteRun(t.Context(), &v1.CompleteRunRequest{Board: b.Key, Run: slow.GetRun().GetId(), Commit: push(t, b.Repo, "main", "a")}))(t)
	latch.Await()
	card := b.Add("card")
	must(agent.Server.CompleteRun(t.Context(), &v1.CompleteRunRequest{Board: b.Key, Run: agent.Claim(card).GetRun().GetId(), Commit: push(t, b.Repo, "main", "b")}))(t)

	must(b.Server.TakeCard(t.Context(), &v1.TakeCardRequest{Board: b.Key, Card: card}))(t)
	latch.Release()

	if c := b.WaitFor(card, drainboardtest.Ended); c.GetHandoff().GetCommit() == "" {
		t.Fatalf("the card has no work to take over: %v", c.GetHandoff())
	}
}

func TestGivingBackACardThatAwaitsReviewDoesNotBuildItAgain(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Columns(staffedBy("build"), staffedBy("review", onlyReads)))
	b.AddAgent("echo a > a", "build")
	card := b.Add("card")
	b.Drain()
	must(b.Server.TakeCard(t.Context(), &v1.TakeCardRequest{Board: b.Key, Card: card}))(t)

	if column := b.Retry(card).GetColumn(); column != "review" {
		t.Fatalf("it was taken in review, and given back in %s", column)
	}
}

func TestApprovingAPersonsCheckedCommitDoesNotStartAnAgentOnIt(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Columns(&v1.Column{Key: "build", Approval: true}))
	card := b.Add("card")
	must(b.As("ann").Server.SubmitCard(t.Context(), &v1.SubmitCardRequest{Board: b.Key, Card: card, Commit: push(t, b.Repo, "main", "a")}))(t)
	b.WaitFor(card, func(c *v1.Card) bool { return drainboardtest.Ended(c) && drainboardtest.AtGate(c) })

	b.Approve(card)
	b.Drain()

	wantFiles(t, b.Repo, "main", "README.md a")
}

func TestCanceledCardDoesNotSlipIntoAFullColumn(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.NoWorkspace, drainboardtest.Columns(&v1.Column{Key: "build", WipLimit: 1}))
	b.Add("first")
	card := b.Add("second", func(c *v1.Card) { c.Column = "backlog" })
	b.Cancel(card)

	_, _ = b.Server.MoveCard(t.Context(), &v1.MoveCardRequest{Board: b.Key, Card: card, Column: "build"})
	_, _ = b.Server.RetryCard(t.Context(), &v1.RetryCardRequest{Board: b.Key, Card: card})

	if c := b.Card(card); c.GetColumn() == "build" && c.GetState() == v1.CardState_CARD_STATE_SUBMITTED {
		t.Fatal("build has two open cards, and a limit of one")
	}
}

func TestWorkspaceIsNotRemovedUnderACandidateAtAGate(t *testing.T) {
	t.Parallel()
	build := &v1.Column{Key: "build"}
	gatedBy("release")(build)
	b := drainboardtest.NewBoard(t, drainboardtest.Columns(build))
	b.Add("card")
	b.Drain()

	b.Plan.Workspace = nil
	if _, err := b.Server.ApplyPlan(t.Context(), &v1.ApplyPlanRequest{Plan: b.Plan}); err == nil {
		t.Fatal("the card's commit now has nowhere to land")
	}
}
