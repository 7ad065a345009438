package flow

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/drainboard/drainboard/pkg/database"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/telemetry"
	"github.com/drainboard/drainboard/services/board/internal/rules"
	"github.com/drainboard/drainboard/services/board/internal/store"
)

// RunLedger serves fleetv1.RunLedgerService.
type RunLedger struct{ *Flow }

// OpenRun claims a card, if it is still ready and there is room.
func (s RunLedger) OpenRun(ctx context.Context, request *fleetv1.OpenRunRequest) (*fleetv1.OpenRunResponse, error) {
	id, traceParent := uuid.NewString(), telemetry.TraceParent(ctx)
	err := s.WriteCard(ctx, request.GetBoard(), request.GetCard(), "", func(ctx context.Context, tx *Tx, card *v1.Card) error {
		scene, err := tx.Scene(ctx, tx.Board)
		if err != nil {
			return err
		}
		agent, slot, err := scene.Claim(card, tx.Unmet(card), request.GetManual())
		if err != nil {
			return err
		}
		blockers, err := tx.blockers(ctx, card)
		if err != nil {
			return err
		}
		card.TraceParent = cmp.Or(card.GetTraceParent(), traceParent)
		run := tx.Open(card, id, agent.GetName(), request.GetHost())
		tx.Later(func(ctx context.Context) error {
			return tx.Queries.CreateRun(ctx, store.CreateRunParams{
				Tenant: tx.Tenant, ID: id, Board: tx.Key, Card: card.GetKey(), Agent: agent.GetName(), Slot: slot,
				Data: encodeRun(run), Contract: database.Encode(run.GetContract()),
			})
		})
		tx.Assign(card, &fleetv1.Assignment{Id: id, Host: request.GetHost(), Task: &fleetv1.Assignment_Run{Run: &fleetv1.RunTask{
			Column: run.GetColumn(), Contract: run.GetContract(), Agent: agent,
			Handoff: card.GetHandoff(), Feedback: rules.Feedback(card), Blockers: blockers,
		}}})
		return nil
	})
	return &fleetv1.OpenRunResponse{Run: id}, err
}

// blockers returns what a card's blockers and children delivered. A waived one is not relied on.
func (tx *Tx) blockers(ctx context.Context, card *v1.Card) ([]*v1.Blocker, error) {
	keys, err := tx.Queries.ListBlockers(ctx, tx.Tenant, tx.Key, card.GetKey())
	if err != nil {
		return nil, fmt.Errorf("read the blockers of %s: %w", card.GetKey(), err)
	}
	stored, err := tx.read(ctx, keys)
	var blockers []*v1.Blocker
	for _, each := range stored {
		if blocker := each.card; blocker.GetDelivery() != nil && !rules.Waived(blocker) {
			blockers = append(blockers, &v1.Blocker{
				Key: blocker.GetKey(), Title: blocker.GetTitle(),
				Commit: blocker.GetDelivery().GetCommit(), Candidate: blocker.GetDelivery().GetCandidate(),
				BaseCommit: blocker.GetHandoff().GetBaseCommit(), Declaration: blocker.GetHandoff().GetDeclaration(),
			})
		}
	}
	return blockers, err
}

// MarkStarted notes that a run's agent has started.
func (s RunLedger) MarkStarted(ctx context.Context, request *fleetv1.MarkStartedRequest) (*fleetv1.MarkStartedResponse, error) {
	return &fleetv1.MarkStartedResponse{}, s.writeRun(ctx, request.GetRun(), request.GetHost(), func(tx *Tx, card *v1.Card, run *v1.Run) {
		tx.Start(card, run, request.GetStart())
	})
}

// PointOutcome ends a run with its outcome.
func (s RunLedger) PointOutcomes(ctx context.Context, all *fleetv1.PointOutcomesRequest) (*fleetv1.PointOutcomesResponse, error) {
	request := all.GetOutcomes()[0]
	return &fleetv1.PointOutcomesResponse{}, s.writeRun(ctx, request.GetOutcome().GetRun(), "", func(tx *Tx, card *v1.Card, run *v1.Run) {
		tx.Conclude(card, run, request)
	})
}

// writeRun applies a rule to a live run. A run that has ended takes no more writes, and that is no error.
func (s RunLedger) writeRun(ctx context.Context, id, host string, apply func(*Tx, *v1.Card, *v1.Run)) error {
	err := s.WriteAssignment(ctx, id, host, func(ctx context.Context, tx *Tx, card *v1.Card) error {
		run, err := tx.run(ctx, id)
		if err != nil {
			return err
		}
		apply(tx, card, run)
		tx.Later(func(ctx context.Context) error {
			return tx.Queries.SaveRun(ctx, store.SaveRunParams{Tenant: tx.Tenant, ID: id, Data: encodeRun(run), Live: run.GetEndTime() == nil})
		})
		return nil
	})
	if status.Code(err) == codes.NotFound {
		return nil
	}
	return err
}
