package scenarios

import (
	"fmt"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func readOnly(c *v1.Column) { c.ReadOnly = true }

func roomForOne(c *v1.Column) { c.WipLimit = 1 }

// declare is a shell command that writes an agent's result file.
func declare(json string) string {
	return "echo " + drainboardtest.Quote(json) + ` > "$DRAINBOARD_RESULT"`
}

func TestOneOfTenCardsGetsIntoAColumnWithRoomForOne(t *testing.T) {
	t.Parallel()
	b, _ := declaredBoard(t, roomForOne)
	for i := range 10 {
		b.Add(fmt.Sprint("card-", i), func(c *v1.Card) { c.Column = "backlog" })
	}

	_, errs := race(10, func(i int) (*v1.Card, error) {
		return b.Server.MoveCard(t.Context(), &v1.MoveCardRequest{Board: b.Key, Card: fmt.Sprint("card-", i), Column: "build"})
	})

	if in := must(b.Server.ListCards(t.Context(), &v1.ListCardsRequest{Board: b.Key, Column: "build"}))(t).GetCards(); len(in) != 1 || len(errs) != 9 {
		t.Fatalf("%d got in, and %d were refused", len(in), len(errs))
	}
	for _, err := range errs {
		refused(0, err)(t, "COLUMN_FULL", "limit 1")
	}
}

func TestPassedCardsWaitForRoomAndGoOnByThemselves(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.NoWorkspace, drainboardtest.Columns(worked("build"), worked("review", readOnly, roomForOne)))
	builder, reviewer := b.AddOutsider("build"), b.AddOutsider("review")
	for _, card := range []string{"a", "b", "c", "d"} {
		builder.Complete(builder.Claim(b.Add(card)), &v1.CompleteRunRequest{})
	}
	if wantWait(t, b.Card("b"), "build", v1.WaitReason_WAIT_REASON_COLUMN_FULL, "review"); b.Card("b").GetState() != v1.CardState_CARD_STATE_WORKING {
		t.Fatalf("got %v", b.Card("b"))
	}
	builder.WantNoClaim(v1.NoClaimReason_NO_CLAIM_REASON_NOTHING_READY)

	reviewer.Complete(reviewer.Claim("a"), &v1.CompleteRunRequest{Verdict: "pass"})
	reviewer.Claim("b")
	wantWait(t, b.Card("c"), "build", v1.WaitReason_WAIT_REASON_COLUMN_FULL)
	b.Cancel("b")
	reviewer.Claim("c")
	b.Apply(func(p *v1.Plan) { p.GetBoard().GetColumns()[2].WipLimit = 2 })
	reviewer.Claim("d")
}

func TestReturnedCardGetsBackIntoAFullColumn(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.NoWorkspace, drainboardtest.Columns(worked("build", roomForOne), worked("review", readOnly, gated)))
	builder, reviewer := b.AddOutsider("build"), b.AddOutsider("review")
	for _, card := range []string{"by-agent", "by-person"} {
		builder.Complete(builder.Claim(b.Add(card)), &v1.CompleteRunRequest{})
	}
	b.Add("filler")

	reviewer.Complete(reviewer.Claim("by-agent"), &v1.CompleteRunRequest{Verdict: "changes", Findings: []string{"Too slow"}})
	reviewer.Complete(reviewer.Claim("by-person"), &v1.CompleteRunRequest{Verdict: "pass"})
	b.RequestChanges("by-person", "Too clever")

	wantText(t, "the feedback", builder.Claim("by-agent").GetFeedback(), "Too slow")
	wantText(t, "the feedback", builder.Claim("by-person").GetFeedback(), "Too clever")
}

func TestReviewersChangesGoBackToTheColumnThatMadeTheWork(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Columns(worked("build"), worked("test", readOnly), worked("review", readOnly)))
	b.AddAgent(`if grep -q 'Add a salt'; then echo salted > hash; else echo plain > hash; fi`, "build")
	b.AddAgent("rm hash; touch coverage", "test")
	b.AddAgent(`if $(grep -o 'git diff .*') | grep +salted; then `+declare(`{"verdict":"pass"}`)+
		`; else `+declare(`{"verdict":"changes","findings":["Add a salt"]}`)+"; fi; echo mine > hash", "review")
	card := b.Add("card", drainboardtest.Command("test -e hash -a ! -e coverage"))

	b.Drain()

	b.WantDelivered(card)
	wantRuns(t, b, card, "build test review build test review")
	if wantFiles(t, b.Repo, "main", "README.md hash"); b.Repo.Show("main", "hash") != "salted" || b.Card(card).GetReturns() != 1 {
		t.Fatalf("got %v", b.Card(card))
	}
	if kept := b.Outcome(card).GetExtraRefs(); len(kept) != 1 || b.Repo.Show(kept[0], "hash") != "mine" {
		t.Fatalf("what the reviewer wrote is under %q", kept)
	}
}

func TestReviewerThatAlwaysAsksForChangesStopsAtTheCap(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Columns(&v1.Column{Key: "build"}, worked("review", readOnly)))
	b.AddAgent(declare(`{"verdict":"changes","findings":["Never good enough"]}`), "review")
	b.Apply(func(p *v1.Plan) { p.GetBoard().GetColumns()[1].Agent = p.GetAgents()[0].GetName() })
	card := b.Add("card")

	b.Drain()

	wantWait(t, b.Card(card), "build", v1.WaitReason_WAIT_REASON_REPEATED_RETURN, "Never good enough")
	wantRuns(t, b, card, "build review build review build review")
	wantFiles(t, b.Repo, "main", "README.md")
}

func TestReviewCardThatAsksForChangesParksAndDeliversNothing(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)
	login := b.Add("login")
	review := b.Add("review", drainboardtest.ReadOnly, drainboardtest.BlockedBy(login))
	release := b.Add("release", drainboardtest.BlockedBy(review))
	b.Script(review, declare(`{"verdict":"changes","findings":["The password is logged"]}`))

	b.Drain()

	wantWait(t, b.Card(review), "todo", v1.WaitReason_WAIT_REASON_REVIEW, "The password is logged")
	wantRuns(t, b, review, "todo")
	b.WantWaiting(release, review)
	b.WantDelivered(login)
}

func TestParentCannotBlockItsChildAndGoesOnOnceWhenTheLastIsCanceled(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)
	parent := b.Add("parent")
	done := b.Add("first", func(c *v1.Card) { c.Parent = parent })
	open := b.Add("second", func(c *v1.Card) { c.Parent, c.Column = parent, "backlog" })

	refused(b.Server.LinkCard(t.Context(), &v1.LinkCardRequest{Board: b.Key, Card: open, BlockedBy: []string{parent}}))(t, "CYCLE", parent, open)
	b.Drain()
	b.WantDelivered(done)
	wantWait(t, b.Card(parent), "todo", v1.WaitReason_WAIT_REASON_CHILDREN_OPEN, open)

	race(4, func(int) (*v1.Card, error) {
		return b.Server.CancelCard(t.Context(), &v1.CancelCardRequest{Board: b.Key, Card: open})
	})
	b.Drain()

	b.WantDelivered(parent)
	wantRuns(t, b, parent, "todo")
}

func TestAgentSplitsItsCardAndFinishesAfterTheChildren(t *testing.T) {
	t.Parallel()
	b, agent := outsideBoard(t)
	parent := b.Add("parent", drainboardtest.Artifact("a"), drainboardtest.Artifact("b"))
	claim := agent.Claim(parent)
	children := []*v1.Card{{Key: "b", Title: "B", BlockedBy: []string{"a"}}, {Key: "a", Title: "A"}}

	must(agent.Server.SplitCard(t.Context(), &v1.SplitCardRequest{Board: b.Key, Run: claim.GetRun().GetId(), Children: children}))(t)

	if c := agent.Complete(claim, &v1.CompleteRunRequest{}); c.GetFailures() > 0 || c.GetWaiting().GetReason() != v1.WaitReason_WAIT_REASON_CHILDREN_OPEN {
		t.Fatalf("got %v", c)
	}
	for _, child := range []string{"a", "b"} {
		agent.Complete(agent.Claim(child), &v1.CompleteRunRequest{Commit: push(t, b.Repo, "main", child)})
	}
	agent.Complete(agent.Claim(parent), &v1.CompleteRunRequest{})
	if c := b.WaitFor(parent, drainboardtest.Delivered); !c.GetOutcome().GetVerified() {
		t.Fatalf("got %v", c)
	}
}

func TestCardMovesOnlyWhereItsColumnAllows(t *testing.T) {
	t.Parallel()
	b, _ := declaredBoard(t, func(c *v1.Column) { c.MovesTo = []string{"backlog"} })
	card := b.Add("card")

	_, err := b.Server.MoveCard(t.Context(), &v1.MoveCardRequest{Board: b.Key, Card: card, Column: "done"})

	wantText(t, "the refusal", fmt.Sprint(err), "backlog")
	if c := b.Move(card, "backlog"); c.GetColumn() != "backlog" {
		t.Fatalf("got %v", c)
	}
}

func TestReviewersPassDoesNotLandWorkThatWasDraggedPastItsChecks(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Columns(worked("build"), worked("review", readOnly)))
	builder, reviewer := b.AddOutsider("build"), b.AddOutsider("review")
	card := b.Add("card", func(c *v1.Card) { c.Areas = []string{"src/**"} })
	builder.Complete(builder.Claim(card), &v1.CompleteRunRequest{Commit: push(t, b.Repo, "main", "elsewhere")})
	b.Move(card, "review")

	reviewer.Complete(reviewer.Claim(card), &v1.CompleteRunRequest{Verdict: "pass"})

	wantWait(t, b.WaitFor(card, drainboardtest.Parked), "review", v1.WaitReason_WAIT_REASON_UNCHECKED)
	wantFiles(t, b.Repo, "main", "README.md")
}
