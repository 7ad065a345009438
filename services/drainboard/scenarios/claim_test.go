package scenarios

import (
	"context"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestClaimThatGetsNoCardSaysWhy(t *testing.T) {
	t.Parallel()
	b, agent := declaredBoard(t)
	agent.WantNoClaim(v1.NoClaimReason_NO_CLAIM_REASON_NOTHING_READY)
	b.Add("card")

	b.AddOutsider("design").WantNoClaim(v1.NoClaimReason_NO_CLAIM_REASON_NOT_QUALIFIED)
	must(b.Server.PauseBoard(t.Context(), &v1.PauseBoardRequest{Board: b.Key}))(t)
	agent.WantNoClaim(v1.NoClaimReason_NO_CLAIM_REASON_PAUSED)
}

func TestClaimRepeatedAfterALostReplyGetsTheSameRun(t *testing.T) {
	t.Parallel()
	b, agent := declaredBoard(t)
	b.Add("a")
	b.Add("b")

	responses, errs := race(4, func(int) (*v1.ClaimCardResponse, error) {
		return agent.Server.ClaimCard(t.Context(), &v1.ClaimCardRequest{Board: b.Key, RequestId: "once"})
	})

	runs := b.Runs("")
	if len(runs) != 1 || len(errs) > 0 {
		t.Fatalf("got %v, %v", runs, errs)
	}
	for _, response := range responses {
		if response.GetClaim().GetRun().GetId() != runs[0].GetId() {
			t.Errorf("got %v", response)
		}
	}
}

func TestStreamGivesTheNextCardOnceItHasRoom(t *testing.T) {
	t.Parallel()
	b, agent := declaredBoard(t)
	ctx, cancel := context.WithTimeout(t.Context(), drainboardtest.Patience)
	defer cancel()
	claims := must(agent.Server.StreamClaims(ctx, &v1.StreamClaimsRequest{Board: b.Key}))(t)
	b.Add("a")
	b.Add("b")
	first := must(claims.Recv())(t)
	wantWait(t, b.Card("b"), "build", v1.WaitReason_WAIT_REASON_UNCLAIMED)

	agent.Complete(first, &v1.CompleteRunRequest{})

	if next := must(claims.Recv())(t); first.GetRun().GetCard() != "a" || next.GetRun().GetCard() != "b" {
		t.Fatalf("got %v and then %v", first, next)
	}
}

func TestOutsideAgentsCardHoldsItsAreaUntilItLands(t *testing.T) {
	t.Parallel()
	latch := drainboardtest.NewLatch(t)
	b, agent := outsideBoard(t, withCheck(latch.Hold()))
	for key, area := range map[string]string{"a": "db/**", "b": "db/users/*"} {
		b.Add(key, func(c *v1.Card) { c.Areas, c.Column = []string{area}, "backlog" })
	}
	b.Move("a", "build")
	claim := agent.Claim("a")
	b.Move("b", "build")
	agent.WantNoClaim(v1.NoClaimReason_NO_CLAIM_REASON_NOTHING_READY)

	agent.Complete(claim, &v1.CompleteRunRequest{Commit: push(t, b.Repo, "main", "db/a")})

	latch.Await()
	agent.WantNoClaim(v1.NoClaimReason_NO_CLAIM_REASON_NOTHING_READY)
	wantWait(t, b.Card("b"), "build", v1.WaitReason_WAIT_REASON_AREA_BUSY)
	latch.Release()
	agent.Claim("b")
}

func TestClaimsAndChecksOutliveARestart(t *testing.T) {
	t.Parallel()
	server, latch := drainboardtest.NewServer(t), drainboardtest.NewLatch(t)
	b, agent := outsideBoard(t, drainboardtest.On(server))
	cited := agent.Claim(b.Add("cited", drainboardtest.Command(latch.Hold())))
	held := agent.Claim(b.Add("held"))
	must(agent.Server.CompleteRun(t.Context(), &v1.CompleteRunRequest{Board: b.Key, Run: cited.GetRun().GetId(), Commit: push(t, b.Repo, "main", "a")}))(t)
	latch.Await()

	server.Kill()
	server.Start()

	latch.Release()
	agent.Server = drainboardtest.Dial(t, server.URL, agent.Server.Token)
	agent.Complete(held, &v1.CompleteRunRequest{Commit: push(t, b.Repo, "main", "b")})
	for _, card := range []string{"cited", "held"} {
		b.WaitFor(card, drainboardtest.Delivered)
		wantRuns(t, b, card, "build")
	}
}
