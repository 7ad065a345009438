package flow

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/telemetry"
	"github.com/drainboard/drainboard/services/board/internal/rules"
)

// RunLedger serves fleetv1.RunLedgerService.
type RunLedger struct{ *Flow }

// OpenRun gives a card a lane, if it is still ready and there is room. A card whose outside agent has cited its
// work keeps the run that it has.
func (s RunLedger) OpenRun(ctx context.Context, request *fleetv1.OpenRunRequest) (*fleetv1.OpenRunResponse, error) {
	response, traceParent, host := &fleetv1.OpenRunResponse{}, telemetry.TraceParent(ctx), request.GetHost()
	err := s.WriteCard(ctx, request.GetBoard(), request.GetCard(), "", func(ctx context.Context, tx *Tx, card *v1.Card) error {
		scene, err := tx.Scene(ctx, tx.Board)
		if err != nil {
			return err
		}
		agent, slot, err := scene.Claim(card, tx.Unmet[card.GetKey()], request.GetManual())
		if err != nil {
			return err
		}
		blockers, err := tx.blockers(ctx, card.GetKey())
		if err != nil {
			return err
		}
		card.TraceParent = cmp.Or(card.GetTraceParent(), traceParent)
		if response.Run = card.GetRun(); card.GetRun() == "" {
			response.Run = uuid.NewString()
			tx.open(card, response.GetRun(), agent, slot, host, blockers[card.GetKey()])
			return nil
		}
		run, err := tx.run(ctx, card.GetRun())
		if err != nil {
			return err
		}
		rules.Hand(card, run, host)
		tx.keep(run)
		tx.assignRun(card, run, nil, host, blockers[card.GetKey()])
		return nil
	})
	return response, err
}

// MarkStarted notes that a run's agent has started. A run that has ended takes no more writes, and that is no error.
func (s RunLedger) MarkStarted(ctx context.Context, request *fleetv1.MarkStartedRequest) (*fleetv1.MarkStartedResponse, error) {
	err := s.WriteAssignment(ctx, request.GetRun(), request.GetHost(), func(ctx context.Context, tx *Tx, card *v1.Card) error {
		run, err := tx.run(ctx, request.GetRun())
		if err != nil {
			return err
		}
		tx.Start(card, run, request.GetStart())
		tx.keep(run)
		return nil
	})
	if status.Code(err) == codes.NotFound {
		err = nil
	}
	return &fleetv1.MarkStartedResponse{}, err
}

// PointOutcomes ends runs with their outcomes.
func (s RunLedger) PointOutcomes(ctx context.Context, request *fleetv1.PointOutcomesRequest) (*fleetv1.PointOutcomesResponse, error) {
	ids := make([]string, len(request.GetOutcomes()))
	for i, judged := range request.GetOutcomes() {
		ids[i] = judged.GetOutcome().GetRun()
	}
	response := &fleetv1.PointOutcomesResponse{Runs: make([]*v1.Run, len(ids))}
	_, err := s.Write(ctx, Command{Board: request.GetBoard(), Apply: func(ctx context.Context, tx *Tx) error {
		runs, err := tx.readRuns(ctx, ids, false)
		if err != nil {
			return err
		}
		var keys []string
		for i, id := range ids {
			if response.Runs[i] = runs[id].Run; runs[id].Run == nil {
				return tx.noSuchRun(id)
			}
			keys = append(keys, runs[id].GetCard())
		}
		if err := tx.Load(ctx, keys...); err != nil {
			return err
		}
		for i, run := range response.GetRuns() {
			if run.GetEndTime() == nil {
				tx.Conclude(tx.Find(run.GetCard()), run, request.GetOutcomes()[i])
				tx.keep(run)
			}
		}
		return nil
	}})
	if err != nil {
		return nil, err
	}
	for _, run := range response.GetRuns() {
		run.Contract = nil
	}
	return response, nil
}
