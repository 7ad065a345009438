package api

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/google/uuid"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestARetryStartsFromTheWorkSoFarWithTheFailingOutput(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Agent(`if grep -q "the answer is 42"; then mv draft.txt answer.txt; else echo 42 > draft.txt; fi`))
	card := b.Add("card", drainboardtest.Command(`test -f answer.txt || { echo "the answer is $((6*7))"; exit 3; }`), func(c *v1.Card) {
		c.Criteria = append(c.Criteria, &v1.Criterion{Text: "It reads well"})
	})

	b.Drain()

	runs := b.Runs(card)
	first := call(b.Server.GetOutcome(t.Context(), &v1.GetOutcomeRequest{Board: b.Key, Run: runs[0].GetId()})).ok(t).GetCriteria()[0]
	want(t, []any{len(runs), first.GetExitStatus(), first.GetOutput()}, []any{2, int32(3), "the answer is 42\n"})
	want(t, b.Repo.Show("main", "answer.txt"), "42")
	last := b.Outcome(card)
	want(t, []any{last.GetVerified(), last.GetCriteria()[1].GetStatus()}, []any{false, v1.CriterionStatus_CRITERION_STATUS_UNPROVEN})
	if diff := call(b.Server.GetDiff(t.Context(), &v1.GetDiffRequest{Board: b.Key, Run: last.GetRun()})).ok(t); !bytes.Contains(diff.GetPatch(), []byte("+42")) {
		t.Fatalf("the diff is %s", diff.GetPatch())
	}
}

func TestAWaivedCriterionIsReportedAsWaivedAndNotVerified(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)
	card := b.Add("card", drainboardtest.Command("false"))
	b.Drain()

	call(b.Server.WaiveCard(t.Context(), &v1.WaiveCardRequest{Board: b.Key, Card: card, Criterion: 2, Reason: "x"})).refused(t, "INVALID_ARGUMENT")
	call(b.Server.WaiveCard(t.Context(), &v1.WaiveCardRequest{Board: b.Key, Card: card, Criterion: 1, Reason: "it cannot pass here"})).ok(t)
	call(b.Server.RecheckCard(t.Context(), &v1.RecheckCardRequest{Board: b.Key, Card: card})).ok(t)

	outcome := b.WaitFor(card, drainboardtest.Delivered).GetOutcome()
	want(t, []any{outcome.GetVerified(), outcome.GetCriteria()[0].GetStatus()}, []any{false, v1.CriterionStatus_CRITERION_STATUS_WAIVED})
}

func TestAQuestionParksTheCardAndItsAnswerResumesTheWork(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Agent(
		`if grep -q "use blue"; then echo blue >> notes.txt; else echo begun > notes.txt; echo '{"question":"Which colour?"}' > "$DRAINBOARD_RESULT"; fi`))
	card := b.Add("card")
	b.Drain()
	b.WantWaiting(card, "Which colour?", "card answer card")
	want(t, b.Card(card).GetFailures(), 0)

	call(b.Server.AnswerCard(t.Context(), &v1.AnswerCardRequest{Board: b.Key, Card: card, Text: "use blue"})).ok(t)

	b.WaitFor(card, drainboardtest.Delivered)
	want(t, b.Repo.Show("main", "notes.txt"), "begun\nblue")
}

func TestAReviewThatAsksForChangesDeliversNothing(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Agent(`echo '{"verdict":"changes","findings":["no tests"]}' > "$DRAINBOARD_RESULT"`))
	review := b.Add("review", drainboardtest.ReadOnly)

	b.Drain()

	want(t, b.WantWaiting(review, "no tests").GetReason(), v1.WaitReason_WAIT_REASON_REVIEW)
	call(b.Server.RecheckCard(t.Context(), &v1.RecheckCardRequest{Board: b.Key, Card: review})).refused(t, "WRONG_STATE")
}

func TestAWriteOutOfBoundsFailsTheRun(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t,
		drainboardtest.Agent("mkdir -p db ci; echo 1 > db/a.sql; echo 2 > stray.txt; echo 3 > ci/run"),
		drainboardtest.Workspace(func(w *v1.Workspace) { w.Protect = []string{"ci/**"} }))
	card := b.Add("card", func(c *v1.Card) { c.Areas = []string{"db/**", "ci"} })

	b.Drain()

	b.WantWaiting(card, "protected paths: ci/run", "outside the card's areas: stray.txt")
}

func TestCardsWhoseAreasOverlapDoNotRunTogether(t *testing.T) {
	t.Parallel()
	latch := drainboardtest.NewLatch(t)
	b := drainboardtest.NewBoard(t, lanes(3), drainboardtest.Agent(latch.Hold()+`; mkdir -p db web; touch "${DRAINBOARD_CARD%-*}/$DRAINBOARD_CARD"`))
	area := func(glob string) func(*v1.Card) { return func(c *v1.Card) { c.Areas = []string{glob} } }
	cards := []string{b.Add("db-1", area("db/**")), b.Add("db-2", area("db/db-*")), b.Add("web-1", area("web"))}

	b.Connect()
	latch.Await()
	latch.Await()

	want(t, b.WantWaiting("db-2", "db-1").GetReason(), v1.WaitReason_WAIT_REASON_AREA_BUSY)
	want(t, list(t, b, &v1.ListCardsRequest{Ready: true}), nil)
	latch.Release()
	b.WaitIdle()
	b.WantDelivered(cards...)
}

func TestWorkPassesFromColumnToColumnBeforeItLands(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Plan(func(p *v1.Plan) {
		p.Agents = []*v1.Agent{
			{Name: p.GetBoard().GetKey() + "-builder", Capabilities: []string{"code"}, Command: `echo built > work.txt; echo '{"handoff":{"hint":"tidy me"}}' > "$DRAINBOARD_RESULT"`},
			{Name: p.GetBoard().GetKey() + "-tidier", Capabilities: []string{"tidy"}, Command: `grep -o -e "tidy me" -e "Be brief" | sort -u >> work.txt`},
		}
		p.Board.Drainable, p.Board.Columns = "build", []*v1.Column{
			{Key: "build", Requires: &v1.Requirement{All: []string{"code"}}},
			{Key: "tidy", Requires: &v1.Requirement{Any: []string{"tidy", "polish"}}, Instructions: "Be brief"},
			{Key: "sign-off"},
			{Key: "done"},
		}
	}))
	card := b.Add("card")

	want(t, b.Drain().GetNeedsPerson(), true)
	b.WantWaiting(card, "sign-off", "card land card")
	b.Land(card)

	want(t, b.WaitFor(card, drainboardtest.Delivered).GetColumn(), "done")
	want(t, b.Repo.Show("main", "work.txt"), "built\nBe brief\ntidy me")
}

func TestABoardWithNoRepositoryDeliversWhatIsDeclared(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Plan(func(p *v1.Plan) { p.Workspace = nil }))
	second := b.Add("second", drainboardtest.BlockedBy(b.Add("first")))

	b.Drain()

	card := b.Card(second)
	want(t, []any{card.GetDelivery() != nil, card.GetDelivery().GetCommit(), card.GetOutcome().GetDeclared()}, []any{true, "", true})
}

func TestACardThatGainsABlockerInMidRunDoesNotLandBeforeIt(t *testing.T) {
	t.Parallel()
	b, latch := drainboardtest.NewBoard(t), drainboardtest.NewLatch(t)
	card, blocker := b.Add("card"), b.Add("blocker", func(c *v1.Card) { c.Column = "backlog" })
	b.Script(card, latch.Hold()+"; touch card.txt")
	b.Connect()
	latch.Await()

	call(b.Server.LinkCard(t.Context(), &v1.LinkCardRequest{Board: b.Key, Card: card, BlockedBy: []string{blocker}})).ok(t)
	latch.Release()

	want(t, []bool{b.WaitIdle().GetNeedsPerson(), b.Repo.Has("main", "card.txt")}, []bool{true, false})
	b.WantWaiting(card, blocker)
	b.Move(blocker, "todo")
	b.Drain()
	b.WantDelivered(blocker, card)
	want(t, started(b), []string{card, blocker})
}

func TestALogIsFollowedLiveToItsEnd(t *testing.T) {
	t.Parallel()
	latch := drainboardtest.NewLatch(t)
	b := drainboardtest.NewBoard(t, drainboardtest.Agent("echo early; "+latch.Hold()+"; echo late; touch x"))
	card := b.Add("card")
	b.Connect()
	run := b.WaitFor(card, drainboardtest.Running).GetRun()

	stream := call(b.Server.ReadLog(t.Context(), &v1.ReadLogRequest{Board: b.Key, Log: run, Follow: true})).ok(t)
	var log []byte
	for chunk, err := stream.Recv(); !errors.Is(err, io.EOF); chunk, err = stream.Recv() {
		want(t, call(chunk, err).ok(t).GetOffset(), int64(len(log)))
		if log = append(log, chunk.GetData()...); bytes.Contains(log, []byte("early\n")) {
			latch.Release()
		}
	}

	if !bytes.Contains(log, []byte("early\nlate\n")) || string(log) != b.LogOf(run) {
		t.Fatalf("followed %q, and stored %q", log, b.LogOf(run))
	}
	unknown := call(b.Server.ReadLog(t.Context(), &v1.ReadLogRequest{Board: b.Key, Log: uuid.NewString()})).ok(t)
	call(unknown.Recv()).refused(t, "NOT_FOUND")
}
