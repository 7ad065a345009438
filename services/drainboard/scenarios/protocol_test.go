package scenarios

import (
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// worked is a column that takes an agent with the capability of the same name.
func worked(key string, edits ...func(*v1.Column)) *v1.Column {
	column := &v1.Column{Key: key, Requires: &v1.Requirement{All: []string{key}}}
	for _, edit := range edits {
		edit(column)
	}
	return column
}

// declaredBoard has no repository, and one column, build, which an outside agent works.
func declaredBoard(t *testing.T, edits ...func(*v1.Column)) (*drainboardtest.Board, *drainboardtest.Outsider) {
	t.Helper()
	b := drainboardtest.NewBoard(t, drainboardtest.NoWorkspace, drainboardtest.Columns(worked("build", edits...)))
	return b, b.AddOutsider("build")
}

func TestLateAgentIsToldItsLeaseIsStaleAndAnotherThatItIsNotTheOwner(t *testing.T) {
	t.Parallel()
	b, late := declaredBoard(t)
	other, card := b.AddOutsider("build"), b.Add("card")
	b.Apply(func(p *v1.Plan) { p.GetBoard().Lease = durationpb.New(3 * time.Second) })
	ending := &v1.CompleteRunRequest{Board: b.Key, Run: late.Claim(card).GetRun().GetId()}

	refused(other.Server.CompleteRun(t.Context(), ending))(t, "NOT_OWNER")
	lost := b.WaitFor(card, drainboardtest.Ended)
	refused(late.Server.CompleteRun(t.Context(), ending))(t, "LEASE_STALE")
	refused(late.Server.Heartbeat(t.Context(), &v1.HeartbeatRequest{Board: b.Key, Run: ending.GetRun()}))(t, "LEASE_STALE")
	refused(other.Server.CompleteRun(t.Context(), ending))(t, "NOT_OWNER")

	if now := b.Card(card); lost.GetOutcome().GetCause() != v1.Cause_CAUSE_LOST || lost.GetFailures() != 1 || !proto.Equal(lost, now) {
		t.Fatalf("want it lost and then left alone:\n%v\n%v", lost, now)
	}
}

func TestAgentOfACanceledCardIsToldThatItsRunWasStopped(t *testing.T) {
	t.Parallel()
	b, agent := declaredBoard(t)
	card := b.Add("card")
	run := agent.Claim(card).GetRun().GetId()

	b.Cancel(card)

	refused(agent.Server.CompleteRun(t.Context(), &v1.CompleteRunRequest{Board: b.Key, Run: run}))(t, "RUN_STOPPED")
	if c := b.WaitFor(card, drainboardtest.Ended); drainboardtest.Delivered(c) || c.GetOutcome().GetCause() != v1.Cause_CAUSE_STOPPED {
		t.Fatalf("got %v", c)
	}
}

func TestRepeatedEndingChangesNothingAndAnyOtherCallIsTooLate(t *testing.T) {
	t.Parallel()
	b, agent := declaredBoard(t)
	claim := agent.Claim(b.Add("card"))

	agent.Fail(claim, "no luck")

	if c := agent.Fail(claim, "no luck"); c.GetFailures() != 1 {
		t.Fatalf("got %v", c)
	}
	refused(agent.Server.CompleteRun(t.Context(), &v1.CompleteRunRequest{Board: b.Key, Run: claim.GetRun().GetId()}))(t, "RUN_ENDED")
	refused(agent.Server.Heartbeat(t.Context(), &v1.HeartbeatRequest{Board: b.Key, Run: claim.GetRun().GetId()}))(t, "RUN_ENDED")
}

func TestFailReleaseFailParksTheCard(t *testing.T) {
	t.Parallel()
	b, agent := declaredBoard(t)
	card := b.Add("card")

	agent.Fail(agent.Claim(card), "the first reason")
	if released := agent.Release(agent.Claim(card)); released.GetFailures() != 1 || drainboardtest.Parked(released) {
		t.Fatalf("a release must neither spend nor restore an attempt: %v", released)
	}
	last := agent.Claim(card)

	wantText(t, "the feedback", last.GetFeedback(), "the first reason")
	wantWait(t, agent.Fail(last, "the second reason"), "build", v1.WaitReason_WAIT_REASON_REPEATED_FAILURE, "the second reason")
	agent.WantNoClaim(v1.NoClaimReason_NO_CLAIM_REASON_NOTHING_READY)
}

func TestReleasesCannotGoOnForEver(t *testing.T) {
	t.Parallel()
	b, agent := declaredBoard(t)
	card := b.Add("card")

	for range 3 {
		agent.Release(agent.Claim(card))
	}

	wantWait(t, b.Card(card), "build", v1.WaitReason_WAIT_REASON_REPEATED_RELEASE, "card retry card")
}

func TestBlankAndEmptyHandoffKeysAreMissingAndFalseIsNot(t *testing.T) {
	t.Parallel()
	b, agent := declaredBoard(t, func(c *v1.Column) { c.Completion = &v1.Completion{Handoff: []string{"design", "risks", "breaking"}} })
	card := b.Add("card")
	handoff := func(design string, risks ...any) *v1.CompleteRunRequest {
		return &v1.CompleteRunRequest{Handoff: must(structpb.NewStruct(map[string]any{"design": design, "risks": risks, "breaking": false}))(t)}
	}

	parked := agent.Complete(agent.Claim(card), handoff(" \n"))

	wantWait(t, parked, "build", v1.WaitReason_WAIT_REASON_INCOMPLETE, "design", "risks")
	if strings.Contains(parked.GetWaiting().GetMessage(), "breaking") || parked.GetFailures() != 0 {
		t.Fatalf("got %v", parked)
	}
	b.Retry(card)
	agent.Complete(agent.Claim(card), handoff("two tables", "none"))
	b.WaitFor(card, drainboardtest.Delivered)
}

func TestNoEndingSkipsTheRequirementOrTheGate(t *testing.T) {
	t.Parallel()
	b, agent := declaredBoard(t, gated, func(c *v1.Column) {
		c.Completion = &v1.Completion{Reference: &v1.ReferenceShape{Kind: "pull_request", Url: `/pull/\d+$`}}
	})
	card := b.Add("card")
	refer := func(url string) *v1.Claim {
		claim := agent.Claim(card)
		reference := &v1.Reference{Kind: "pull_request", Url: url}
		must(agent.Server.AddReference(t.Context(), &v1.AddReferenceRequest{Board: b.Key, Run: claim.GetRun().GetId(), Reference: reference}))(t)
		return claim
	}
	const incomplete = v1.WaitReason_WAIT_REASON_INCOMPLETE

	agent.Release(refer("https://example.com/pull/1"))
	wantWait(t, agent.Complete(agent.Claim(card), &v1.CompleteRunRequest{}), "build", incomplete, "pull_request")
	b.Retry(card)
	wantWait(t, agent.Submit(refer("https://example.com/issues/1"), &v1.SubmitRunRequest{}), "build", incomplete, "pull_request")
	b.Retry(card)
	wantWait(t, agent.Complete(refer("https://example.com/pull/1"), &v1.CompleteRunRequest{}), "build", v1.WaitReason_WAIT_REASON_APPROVAL, "release")

	refused(agent.Server.ApproveCard(t.Context(), &v1.ApproveCardRequest{Board: b.Key, Card: card}))(t, "PERMISSION_DENIED")
	b.Approve(card)
	b.WaitFor(card, drainboardtest.Delivered)
}

func TestBoardWithNoRepositorySaysThatItsOutcomesAreDeclared(t *testing.T) {
	t.Parallel()
	b, agent := declaredBoard(t)
	first := b.Add("first", func(c *v1.Card) { c.Criteria = []*v1.Criterion{{Text: "The report is written"}} })
	second := b.Add("second", drainboardtest.BlockedBy(first))

	agent.Complete(agent.Claim(first), &v1.CompleteRunRequest{Summary: "I wrote the report"})

	c := b.WaitFor(first, drainboardtest.Delivered)
	if outcome := c.GetOutcome(); !outcome.GetDeclared() || outcome.GetVerified() || c.GetDelivery().GetCommit() != "" ||
		outcome.GetCriteria()[0].GetStatus() != v1.CriterionStatus_CRITERION_STATUS_UNPROVEN {
		t.Fatalf("got %v", c)
	}
	if blockers := agent.Claim(second).GetBlockers(); len(blockers) != 1 || blockers[0].GetDeclaration().GetSummary() != "I wrote the report" {
		t.Fatalf("got %v", blockers)
	}
}

func TestAgentsCeilingHoldsAcrossBoards(t *testing.T) {
	t.Parallel()
	first, agent := declaredBoard(t)
	first.Apply(func(p *v1.Plan) { p.GetAgents()[1].Concurrency = 2 })
	second := drainboardtest.NewBoard(t, drainboardtest.NoWorkspace, drainboardtest.Plan(func(p *v1.Plan) { p.Agents = first.Plan.GetAgents()[1:] }))
	boards := map[string]*drainboardtest.Board{first.Key: first, second.Key: second}
	var requests []*v1.ClaimCardRequest
	for _, b := range boards {
		for _, key := range []string{"a", "b", "c", "d"} {
			b.Add(key)
			requests = append(requests, &v1.ClaimCardRequest{Board: b.Key})
		}
	}

	responses, errs := race(len(requests), func(i int) (*v1.ClaimCardResponse, error) { return agent.Server.ClaimCard(t.Context(), requests[i]) })

	responses = slices.DeleteFunc(responses, func(r *v1.ClaimCardResponse) bool {
		return r.GetRefusal().GetReason() == v1.NoClaimReason_NO_CLAIM_REASON_AT_CEILING
	})
	if len(responses) != 2 || len(errs) > 0 {
		t.Fatalf("want two claims, and the rest at the ceiling: %v, %v", responses, errs)
	}
	held := responses[0].GetClaim()
	agent.At(boards[held.GetBoard()]).Release(held)
	if next := must(agent.Server.ClaimCard(t.Context(), requests[0]))(t); next.GetClaim() == nil {
		t.Fatalf("a slot is free: %v", next)
	}
	agent.At(first).WantNoClaim(v1.NoClaimReason_NO_CLAIM_REASON_AT_CEILING)
	agent.At(second).WantNoClaim(v1.NoClaimReason_NO_CLAIM_REASON_AT_CEILING)
}

func TestAllEightStatesCanBeReached(t *testing.T) {
	t.Parallel()
	b, agent := declaredBoard(t)
	want := map[string]v1.CardState{}
	claim := func(state v1.CardState) (string, *v1.Claim) {
		key := b.Add(strings.ToLower(state.String()))
		want[key] = state
		return key, agent.Claim(key)
	}

	claim(v1.CardState_CARD_STATE_WORKING)
	card, held := claim(v1.CardState_CARD_STATE_COMPLETED)
	agent.Complete(held, &v1.CompleteRunRequest{})
	b.WaitFor(card, drainboardtest.Delivered)
	_, held = claim(v1.CardState_CARD_STATE_INPUT_REQUIRED)
	agent.Block(held, &v1.BlockRunRequest{Reason: "the vendor is down"})
	_, held = claim(v1.CardState_CARD_STATE_AUTH_REQUIRED)
	agent.Block(held, &v1.BlockRunRequest{Reason: "a deploy key", Kind: v1.BlockKind_BLOCK_KIND_AUTH})
	card, held = claim(v1.CardState_CARD_STATE_REJECTED)
	agent.Submit(held, &v1.SubmitRunRequest{})
	must(b.Server.RejectCard(t.Context(), &v1.RejectCardRequest{Board: b.Key, Card: card}))(t)
	card, held = claim(v1.CardState_CARD_STATE_FAILED)
	agent.Fail(held, "no")
	agent.Fail(agent.Claim(card), "no")
	must(b.Server.FailCard(t.Context(), &v1.FailCardRequest{Board: b.Key, Card: card}))(t)
	card, _ = claim(v1.CardState_CARD_STATE_CANCELED)
	b.Cancel(card)
	_, held = claim(v1.CardState_CARD_STATE_SUBMITTED)
	agent.Release(held)

	if len(want) != len(v1.CardState_name)-1 {
		t.Errorf("%d states were reached", len(want))
	}
	for key, state := range want {
		if listed := must(b.Server.ListCards(t.Context(), &v1.ListCardsRequest{Board: b.Key, State: state}))(t).GetCards(); len(listed) != 1 || listed[0].GetKey() != key {
			t.Errorf("%s lists %v", state, listed)
		}
	}
}

func TestEditsDuringARunShowAsDrift(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Columns(worked("build")))
	agent, card := b.AddOutsider("build"), b.Add("card")
	claim := agent.Claim(card)
	drifts := func() []*v1.Drift {
		return must(b.Server.CheckDrift(t.Context(), &v1.CheckDriftRequest{Board: b.Key}))(t).GetDrifts()
	}
	must(b.Server.UpdateCard(t.Context(), &v1.UpdateCardRequest{Board: b.Key, Card: &v1.Card{Key: card, Owner: "alice"}}))(t)
	if got := drifts(); len(got) > 0 {
		t.Fatalf("the owner is no part of a contract: %v", got)
	}

	must(b.Server.UpdateCard(t.Context(), &v1.UpdateCardRequest{Board: b.Key, Card: &v1.Card{Key: card, Prompt: "Something else"}}))(t)
	b.Apply(func(p *v1.Plan) {
		p.GetWorkspace().Check, p.GetBoard().GetColumns()[1].Completion = "true", &v1.Completion{Handoff: []string{"design"}}
	})

	got := drifts()
	if len(got) != 1 || got[0].GetRun() != claim.GetRun().GetId() ||
		!slices.Equal(slices.Sorted(slices.Values(got[0].GetFields())), []string{"completion", "prompt", "workspace.check"}) {
		t.Fatalf("got %v", got)
	}
	if c := agent.Complete(claim, &v1.CompleteRunRequest{Commit: push(t, b.Repo, "main", "a")}); !c.GetOutcome().GetSucceeded() || len(drifts()) > 0 {
		t.Fatalf("want it judged on what it pinned, and no drift left: %v", c)
	}
}
