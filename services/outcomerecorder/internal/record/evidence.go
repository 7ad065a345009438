package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/drainboard/drainboard/pkg/database"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
	"github.com/drainboard/drainboard/services/outcomerecorder/internal/store"
)

// outcome returns what is stored for an ended run, with the row that holds it.
func (r Recorder) outcome(ctx context.Context, run string) (*fleetv1.Judgement, store.GetOutcomeRow, error) {
	row, err := r.Queries.GetOutcome(ctx, rpc.Tenant(ctx), run)
	if err != nil {
		return nil, row, outcomeError(run, err)
	}
	stored, err := database.Decode[fleetv1.Judgement](row.Data)
	return stored, row, err
}

func outcomeError(run string, err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return rpc.NotFound("run %s has no outcome: it is still live, or is not a run of this board", run)
	}
	return fmt.Errorf("read the outcome of run %s: %w", run, err)
}

// GetOutcome gets the whole outcome of a run.
func (r Recorder) GetOutcome(ctx context.Context, request *v1.GetOutcomeRequest) (*v1.Outcome, error) {
	stored, row, err := r.outcome(ctx, request.GetRun())
	if err != nil || row.Board != request.GetBoard() {
		return nil, cmp.Or(err, outcomeError(request.GetRun(), pgx.ErrNoRows))
	}
	outcome := stored.GetOutcome()
	outcome.LateRef = row.LateRef
	return outcome, nil
}

// GetDiff gets the patch of a run.
func (r Recorder) GetDiff(ctx context.Context, request *v1.GetDiffRequest) (*v1.Diff, error) {
	data, err := r.Queries.GetDiff(ctx, rpc.Tenant(ctx), request.GetBoard(), request.GetRun())
	if err != nil {
		return nil, outcomeError(request.GetRun(), err)
	}
	return database.Decode[v1.Diff](data)
}
