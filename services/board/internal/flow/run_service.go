package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/drainboard/drainboard/pkg/database"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
	"github.com/drainboard/drainboard/services/board/internal/store"
)

// RunService serves v1.RunService.
type RunService struct{ *Flow }

// GetRun gets a run with its contract.
func (s RunService) GetRun(ctx context.Context, request *v1.GetRunRequest) (*v1.Run, error) {
	return Reader{Queries: s.queries, Tenant: rpc.Tenant(ctx), Key: request.GetBoard()}.run(ctx, request.GetRun())
}

func (r Reader) run(ctx context.Context, id string) (*v1.Run, error) {
	row, err := r.Queries.GetRun(ctx, r.Tenant, r.Key, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, rpc.NotFound("there is no run %s on the board %s: see `drainboard run list`", id, r.Key)
	}
	if err != nil {
		return nil, fmt.Errorf("read run %s: %w", id, err)
	}
	run, err := database.Decode[v1.Run](row.Data)
	if err != nil {
		return nil, err
	}
	run.Contract, err = database.Decode[v1.Contract](row.Contract)
	return run, err
}

// encodeRun returns the stored form of a run. Its contract is stored beside it, once.
func encodeRun(run *v1.Run) []byte {
	contract := run.GetContract()
	defer func() { run.Contract = contract }()
	run.Contract = nil
	return database.Encode(run)
}

// ListRuns lists runs, oldest first.
func (s RunService) ListRuns(ctx context.Context, request *v1.ListRunsRequest) (*v1.ListRunsResponse, error) {
	var after int64
	size, err := openPage(request, &after)
	if err != nil {
		return nil, err
	}
	r, _, err := s.Read(ctx, request.GetBoard())
	if err != nil {
		return nil, err
	}
	rows, err := r.runs(ctx, request.GetCard(), after, size+1)
	if err != nil {
		return nil, err
	}
	data := make([][]byte, len(rows))
	for i, row := range rows {
		data[i] = row.Data
	}
	runs, more, err := decodePage[v1.Run](data, size)
	response := &v1.ListRunsResponse{Runs: runs}
	if more {
		response.NextPageToken = pageToken(rows[len(runs)-1].Number)
	}
	return response, err
}

func (r Reader) runs(ctx context.Context, card string, after int64, limit int32) ([]store.ListRunsRow, error) {
	if card == "" {
		return r.Queries.ListRuns(ctx, store.ListRunsParams{Tenant: r.Tenant, Board: r.Key, After: after, Size: limit})
	}
	if found, err := r.read(ctx, []string{card}); err != nil || len(found) == 0 {
		return nil, cmp.Or(err, r.noSuchCard(card))
	}
	own, err := r.Queries.ListRunsOfCard(ctx, store.ListRunsOfCardParams{Tenant: r.Tenant, Board: r.Key, Card: card, After: after, Size: limit})
	rows := make([]store.ListRunsRow, len(own))
	for i, row := range own {
		rows[i] = store.ListRunsRow(row)
	}
	return rows, err
}
