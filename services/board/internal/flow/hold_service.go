package flow

import (
	"context"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
	"github.com/drainboard/drainboard/services/board/internal/rules"
)

// HoldService serves fleetv1.HoldService.
type HoldService struct{ *Flow }

// CheckHolds says whether callers hold runs.
func (s HoldService) CheckHolds(ctx context.Context, request *fleetv1.CheckHoldsRequest) (*fleetv1.CheckHoldsResponse, error) {
	holds, err := s.reader(ctx, request.GetBoard()).holds(ctx, request.GetBrief(), request.GetClaims()...)
	return &fleetv1.CheckHoldsResponse{Holds: holds}, err
}

func (r Reader) holds(ctx context.Context, brief bool, claims ...*fleetv1.HoldClaim) ([]*fleetv1.Hold, error) {
	ids := make([]string, len(claims))
	for i, claim := range claims {
		ids[i] = strings.ToLower(claim.GetRun())
	}
	runs, err := r.readRuns(ctx, ids, brief)
	if err != nil {
		return nil, err
	}
	holds := make([]*fleetv1.Hold, len(claims))
	for i, claim := range claims {
		run, found := runs[ids[i]]
		if !found {
			holds[i] = &fleetv1.Hold{Denial: rpc.Deny(r.noSuchRun(ids[i]))}
			continue
		}
		holds[i] = &fleetv1.Hold{Denial: rpc.Deny(rules.Holds(claim.GetCaller(), run.Run, run.stopping))}
		if holds[i].GetDenial().GetReason() != "NOT_OWNER" {
			holds[i].Run, holds[i].Lease = run.Run, durationpb.New(run.lease)
		}
	}
	return holds, nil
}

// held returns a run that a caller holds, or why it does not.
func (r Reader) held(ctx context.Context, claim *fleetv1.HoldClaim) (*v1.Run, error) {
	holds, err := r.holds(ctx, true, claim)
	if err != nil {
		return nil, err
	}
	return holds[0].GetRun(), rpc.Denied(holds[0].GetDenial())
}

// writeHeld carries out a command on a run that a caller holds, and on its card.
func (f *Flow) writeHeld(ctx context.Context, command Command, claim *fleetv1.HoldClaim, apply func(context.Context, *Tx, *v1.Card, *v1.Run) error) ([]string, error) {
	command.Apply = func(ctx context.Context, tx *Tx) error {
		run, err := tx.held(ctx, claim)
		if err != nil {
			return err
		}
		if run.GetCard() == "" || run.GetTrial() != nil {
			return rpc.Refuse("NO_CARD", "a scout or a judge works no card: put all that you have to say in your result")
		}
		card, err := tx.Card(ctx, run.GetCard())
		if err != nil {
			return err
		}
		return apply(ctx, tx, card, run)
	}
	return f.Write(ctx, command)
}

// Cite queues an outside agent's work for a lane host. Until one has it, nobody owes a heartbeat.
func (s HoldService) Cite(ctx context.Context, request *fleetv1.CiteRequest) (cited *v1.Run, err error) {
	_, err = s.writeHeld(ctx, Command{Board: request.GetBoard()}, request.GetClaim(), func(_ context.Context, tx *Tx, card *v1.Card, run *v1.Run) error {
		tx.Cite(card, run, request.GetCitation())
		tx.keep(run)
		tx.Later(func(ctx context.Context) error { return tx.Queries.EndLease(ctx, tx.Tenant, run.GetId()) })
		cited = run
		return nil
	})
	return cited, err
}
