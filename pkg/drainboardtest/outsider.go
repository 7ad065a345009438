package drainboardtest

import (
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// Outsider is an outside agent that a test plays. Its methods end the test on any error; to see an error,
// call the raw API through Server.
type Outsider struct {
	Name string
	// Server has the agent's own token.
	Server *Server

	board *Board
}

// AddOutsider gives the board an outside agent.
func (b *Board) AddOutsider(capabilities ...string) *Outsider {
	b.t.Helper()
	name := b.enlist(&v1.Agent{Name: unique("outsider-"), Kind: v1.AgentKind_AGENT_KIND_EXTERNAL, Capabilities: capabilities})
	return &Outsider{Name: name, Server: b.dialWith(&v1.CreateTokenRequest{Agent: name}), board: b}
}

// At returns the same agent at work on another board, which must have it.
func (o *Outsider) At(b *Board) *Outsider { return &Outsider{Name: o.Name, Server: o.Server, board: b} }

// Claim waits for a card, which must be the given one.
func (o *Outsider) Claim(card string) *v1.Claim {
	t := o.board.t
	t.Helper()
	response := must(o.Server.ClaimCard(t.Context(), &v1.ClaimCardRequest{Board: o.board.Key, Wait: durationpb.New(Patience / 2)}))(t)
	if response.GetClaim().GetRun().GetCard() != card {
		t.Fatalf("want to claim %s, got %v", card, response)
	}
	return response.GetClaim()
}

// WantNoClaim checks that a claim made now gets no card, for the given reason.
func (o *Outsider) WantNoClaim(reason v1.NoClaimReason) {
	t := o.board.t
	t.Helper()
	if response := must(o.Server.ClaimCard(t.Context(), &v1.ClaimCardRequest{Board: o.board.Key}))(t); response.GetRefusal().GetReason() != reason {
		t.Fatalf("want %s, got %v", reason, response)
	}
}

// Complete ends a run with what the request declares, and returns the card once the run has its outcome.
func (o *Outsider) Complete(claim *v1.Claim, request *v1.CompleteRunRequest) *v1.Card {
	o.board.t.Helper()
	request.Board, request.Run = claim.GetBoard(), claim.GetRun().GetId()
	return o.judged(o.Server.CompleteRun(o.board.t.Context(), request))
}

// Submit is Complete, with a request for a person's review.
func (o *Outsider) Submit(claim *v1.Claim, request *v1.SubmitRunRequest) *v1.Card {
	o.board.t.Helper()
	request.Board, request.Run = claim.GetBoard(), claim.GetRun().GetId()
	return o.judged(o.Server.SubmitRun(o.board.t.Context(), request))
}

// Block is Complete, for a run that cannot go on without a person.
func (o *Outsider) Block(claim *v1.Claim, request *v1.BlockRunRequest) *v1.Card {
	o.board.t.Helper()
	request.Board, request.Run = claim.GetBoard(), claim.GetRun().GetId()
	return o.judged(o.Server.BlockRun(o.board.t.Context(), request))
}

// Fail is Complete, for a run that failed.
func (o *Outsider) Fail(claim *v1.Claim, reason string) *v1.Card {
	o.board.t.Helper()
	return o.judged(o.Server.FailRun(o.board.t.Context(), &v1.FailRunRequest{Board: claim.GetBoard(), Run: claim.GetRun().GetId(), Reason: reason}))
}

// Release is Complete, for a run whose card is given back.
func (o *Outsider) Release(claim *v1.Claim) *v1.Card {
	o.board.t.Helper()
	return o.judged(o.Server.ReleaseRun(o.board.t.Context(), &v1.ReleaseRunRequest{Board: claim.GetBoard(), Run: claim.GetRun().GetId()}))
}

func (o *Outsider) judged(run *v1.Run, err error) *v1.Card {
	o.board.t.Helper()
	check(o.board.t, err)
	return o.board.WaitFor(run.GetCard(), func(c *v1.Card) bool { return c.GetRun() != run.GetId() })
}
