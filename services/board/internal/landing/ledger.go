// Package landing gives each target to one landing at a time, and grants the permits that fence git.
package landing

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
	"github.com/drainboard/drainboard/services/board/internal/flow"
	"github.com/drainboard/drainboard/services/board/internal/rules"
	"github.com/drainboard/drainboard/services/board/internal/store"
)

// Ledger serves fleetv1.LandingLedgerService.
type Ledger struct{ Flow *flow.Flow }

// Next returns the key of the card whose turn it is at a board's target, or "". A card with an unsettled
// permit goes first, since nothing else can land until git has answered for it.
func Next(ctx context.Context, r flow.Reader, scene *rules.Scene) (string, error) {
	queue := append(scene.InStep(rules.StepSettle), scene.InStep(rules.StepLand)...)
	if len(queue) == 0 {
		return "", nil
	}
	taken, err := r.Queries.IsTargetTaken(ctx, store.IsTargetTakenParams{Tenant: r.Tenant, Target: rules.Target(scene.Board), Board: r.Key, Card: queue[0]})
	if err != nil || taken {
		return "", err
	}
	return queue[0], nil
}

// OpenLanding gives a queued landing to a lane host, if it is that card's turn.
func (l Ledger) OpenLanding(ctx context.Context, request *fleetv1.OpenLandingRequest) (*fleetv1.OpenLandingResponse, error) {
	err := l.Flow.WriteCard(ctx, request.GetBoard(), request.GetCard(), "", func(ctx context.Context, tx *flow.Tx, card *v1.Card) error {
		scene, err := tx.Scene(ctx, tx.Board)
		if err != nil {
			return err
		}
		if next, err := Next(ctx, tx.Reader, scene); err != nil || next != card.GetKey() {
			return cmp.Or(err, rpc.Refuse("NOT_READY", "it is not the turn of card %q at the target", card.GetKey()))
		}
		id := uuid.NewString()
		tx.OpenLanding(card, id, request.GetHost())
		tx.Assign(card, &fleetv1.Assignment{Id: id, Host: request.GetHost(), Task: &fleetv1.Assignment_Land{Land: &fleetv1.LandTask{
			Workspace: tx.Board.GetWorkspace(), Handoff: card.GetHandoff(), Title: card.GetTitle(),
			Merge: rules.Merges(tx.Board, card), Permit: card.GetLanding().GetPermit(), MaxRuntime: tx.Board.GetMaxRuntime(),
		}}})
		return nil
	})
	return &fleetv1.OpenLandingResponse{}, err
}

// GrantPermit lets a landing move its target.
func (l Ledger) GrantPermit(ctx context.Context, request *fleetv1.GrantPermitRequest) (*v1.Permit, error) {
	asked, granted := request.GetRequest(), false
	err := l.Flow.WriteAssignment(ctx, asked.GetAssignment(), asked.GetHost(), func(_ context.Context, tx *flow.Tx, card *v1.Card) error {
		if rules.StepOf(tx.Board, card) != rules.StepLanding {
			return rpc.Refuse("NOT_LANDING", "assignment %s is not a landing", asked.GetAssignment())
		}
		granted = tx.Permit(card, asked.GetPermit())
		return nil
	})
	if err == nil && !granted {
		return nil, rpc.NotFound("the landing was withdrawn, because its card has gained a blocker")
	}
	return asked.GetPermit(), err
}

// ReclaimLanding takes a landing or a watch from a silent host.
func (l Ledger) ReclaimLanding(ctx context.Context, request *fleetv1.ReclaimLandingRequest) (*fleetv1.ReclaimLandingResponse, error) {
	err := l.Flow.WriteAssignment(ctx, request.GetAssignment(), "", func(ctx context.Context, tx *flow.Tx, card *v1.Card) error {
		if rules.StepOf(tx.Board, card) == rules.StepLanding {
			tx.Requeue(card, "its lane host went silent")
			return nil
		}
		hosts, err := tx.Hosts(ctx)
		if len(hosts) > 0 {
			rules.Look(card, hosts)
		}
		return err
	})
	return &fleetv1.ReclaimLandingResponse{}, err
}

// SettleLanding ends a landing or a watch with what its host saw.
func (l Ledger) SettleLanding(ctx context.Context, request *fleetv1.SettleLandingRequest) (*fleetv1.SettleLandingResponse, error) {
	seen := request.GetObservation()
	err := l.Flow.WriteAssignment(ctx, seen.GetAssignment(), seen.GetHost(), func(_ context.Context, tx *flow.Tx, card *v1.Card) error {
		tx.Settle(card, request)
		return nil
	})
	return &fleetv1.SettleLandingResponse{}, err
}
