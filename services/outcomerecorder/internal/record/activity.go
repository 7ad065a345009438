package record

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/drainboard/drainboard/pkg/database"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/page"
	"github.com/drainboard/drainboard/pkg/rpc"
	"github.com/drainboard/drainboard/services/outcomerecorder/internal/store"
)

// maxActivities bounds what one run can store.
const maxActivities = 100_000

// Activities serves v1.ActivityService.
type Activities struct {
	Recorder Recorder
	Pool     *pgxpool.Pool
	History  v1.RunServiceClient
}

// AddActivities stores what an agent says about its live run.
func (a Activities) AddActivities(ctx context.Context, request *v1.AddActivitiesRequest) (*v1.AddActivitiesResponse, error) {
	run, err := a.Recorder.held(ctx, request.GetBoard(), &fleetv1.HoldClaim{Run: request.GetRun(), Caller: rpc.Caller(ctx)})
	if err != nil {
		return nil, err
	}
	return &v1.AddActivitiesResponse{}, pgx.BeginFunc(ctx, a.Pool, func(tx pgx.Tx) error {
		queries := a.Recorder.Queries.WithTx(tx)
		if err := queries.LockActivities(ctx, run.GetId()); err != nil {
			return err
		}
		number, err := queries.CountActivities(ctx, rpc.Tenant(ctx), run.GetId())
		if err != nil {
			return err
		}
		rows := store.AddActivitiesParams{Tenant: rpc.Tenant(ctx), Run: run.GetId(), Request: append([]byte{}, request.GetRequestId()...)}
		for _, activity := range request.GetActivities() {
			number++
			activity.Number, activity.CreateTime = number, timestamppb.Now()
			rows.Numbers, rows.Data = append(rows.Numbers, number), append(rows.Data, database.Encode(activity))
		}
		if number > maxActivities {
			return rpc.Errorf(codes.ResourceExhausted, "TOO_MANY", "a run may add %d activities, and this one has: go on without them", maxActivities)
		}
		return queries.AddActivities(ctx, rows)
	})
}

// ListActivities lists a run's activities.
func (a Activities) ListActivities(ctx context.Context, request *v1.ListActivitiesRequest) (*v1.ListActivitiesResponse, error) {
	after := request.GetAfter()
	size, err := page.Open(request, &after)
	if err != nil {
		return nil, err
	}
	if _, err := a.History.GetRun(ctx, &v1.GetRunRequest{Board: request.GetBoard(), Run: request.GetRun()}); err != nil {
		return nil, err
	}
	rows, err := a.Recorder.Queries.ListActivities(ctx, store.ListActivitiesParams{Tenant: rpc.Tenant(ctx), Run: request.GetRun(), After: after, Size: size + 1})
	if err != nil {
		return nil, fmt.Errorf("list activities: %w", err)
	}
	activities, token, err := page.DecodeNumbered[v1.Activity](rows, size)
	return &v1.ListActivitiesResponse{Activities: activities, NextPageToken: token}, err
}
