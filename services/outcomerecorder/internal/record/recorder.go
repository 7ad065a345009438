// Package record stores what lane hosts observed, tells the board, and serves the evidence.
package record

import (
	"context"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/drainboard/drainboard/pkg/database"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
	"github.com/drainboard/drainboard/pkg/wake"
	"github.com/drainboard/drainboard/services/outcomerecorder/internal/judge"
	"github.com/drainboard/drainboard/services/outcomerecorder/internal/store"
)

// Recorder serves fleetv1.RecorderService and v1.EvidenceService.
type Recorder struct {
	Queries  *store.Queries
	Bus      *wake.Bus
	Queue    fleetv1.QueueServiceClient
	Runs     fleetv1.RunLedgerServiceClient
	Landings fleetv1.LandingLedgerServiceClient
}

// assignment returns a live assignment, or nil if it is over. Unless host is empty, it must be that host's.
func (r Recorder) assignment(ctx context.Context, id, host string, brief bool) (*fleetv1.Assignment, error) {
	order, err := r.Queue.GetAssignment(ctx, &fleetv1.GetAssignmentRequest{Assignment: id, Brief: brief})
	if err == nil && host != "" && host != order.GetAssignment().GetHost() {
		return nil, rpc.Errorf(codes.PermissionDenied, "NOT_OWNER", "assignment %s belongs to another lane host", id)
	}
	return order.GetAssignment(), unlessOver(err)
}

func unlessOver(err error) error {
	if status.Code(err) == codes.NotFound {
		return nil
	}
	return err
}

// RecordRun judges a run, stores its outcome, and then points the board at it. A repeat after a crash at
// any step finds the outcome stored, and finishes the rest.
func (r Recorder) RecordRun(ctx context.Context, request *fleetv1.RecordRunRequest) (*fleetv1.RecordRunResponse, error) {
	seen := request.GetObservation()
	assignment, err := r.assignment(ctx, seen.GetRun(), seen.GetHost(), false)
	if err != nil {
		return nil, err
	}
	var stored *fleetv1.Judgement
	if assignment.GetRun() != nil {
		stored, err = r.conclude(ctx, assignment, judge.Run(assignment.GetRun(), seen), seen.GetDiff())
	} else {
		stored, _, err = r.outcome(ctx, seen.GetRun())
	}
	if err == nil && seen.GetRef() != "" && seen.GetRef() != stored.GetOutcome().GetRef() {
		err = r.Queries.AddLateWork(ctx, rpc.Tenant(ctx), seen.GetRun(), seen.GetRef())
	}
	return &fleetv1.RecordRunResponse{}, err
}

// RecordLost gives a run the outcome `lost`, unless it has one.
func (r Recorder) RecordLost(ctx context.Context, request *fleetv1.RecordLostRequest) (*fleetv1.RecordLostResponse, error) {
	assignment, err := r.assignment(ctx, request.GetRun(), "", false)
	if assignment.GetRun() != nil {
		_, err = r.conclude(ctx, assignment, judge.Lost(assignment, timestamppb.Now()), nil)
	}
	return &fleetv1.RecordLostResponse{}, err
}

// conclude stores an outcome unless its run has one, and ends the run with whichever is stored.
func (r Recorder) conclude(ctx context.Context, run *fleetv1.Assignment, judged *fleetv1.Judgement, diff *v1.Diff) (*fleetv1.Judgement, error) {
	added, err := r.Queries.AddOutcome(ctx, store.AddOutcomeParams{
		Tenant: rpc.Tenant(ctx), Run: run.GetId(), Board: run.GetBoard(), Data: database.Encode(judged), Diff: database.Encode(diff),
	})
	if err == nil && added == 0 {
		judged, _, err = r.outcome(ctx, run.GetId())
	}
	if err != nil {
		return nil, fmt.Errorf("store the outcome of run %s: %w", run.GetId(), err)
	}
	_, err = r.Runs.PointOutcomes(ctx, &fleetv1.PointOutcomesRequest{Board: run.GetBoard(), Outcomes: []*fleetv1.Judgement{judged}})
	r.Bus.Publish(wake.Log(run.GetId()))
	return judged, err
}

// RecordLanding stores the end of a landing or a watch, and tells the board.
func (r Recorder) RecordLanding(ctx context.Context, request *fleetv1.RecordLandingRequest) (*fleetv1.RecordLandingResponse, error) {
	seen := request.GetObservation()
	assignment, err := r.assignment(ctx, seen.GetAssignment(), seen.GetHost(), false)
	if assignment == nil {
		return &fleetv1.RecordLandingResponse{}, err
	}
	judged, err := judge.Landing(assignment, seen)
	if err != nil {
		return nil, err
	}
	if err := r.Queries.AddLanding(ctx, store.AddLandingParams{
		Tenant: rpc.Tenant(ctx), Assignment: assignment.GetId(), Board: assignment.GetBoard(), Data: database.Encode(seen),
	}); err != nil {
		return nil, fmt.Errorf("store landing %s: %w", assignment.GetId(), err)
	}
	_, err = r.Landings.SettleLanding(ctx, judged)
	r.Bus.Publish(wake.Log(assignment.GetId()))
	return &fleetv1.RecordLandingResponse{}, unlessOver(err)
}
