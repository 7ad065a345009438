// Package planning applies plans to boards.
package planning

import (
	"cmp"
	"context"
	"errors"
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
	"github.com/drainboard/drainboard/services/board/internal/flow"
)

// Service serves v1.PlanService.
type Service struct{ Flow *flow.Flow }

// ApplyPlan creates or updates what a plan describes, all or nothing.
func (s Service) ApplyPlan(ctx context.Context, request *v1.ApplyPlanRequest) (*v1.ApplyPlanResponse, error) {
	var invalid rpc.Violations
	invalid.Validate("plan", cmp.Or(request.GetPlan(), &v1.Plan{}))
	key := request.GetPlan().GetBoard().GetKey()
	if flow.RequireBoardKey("plan.board", key) != nil {
		return nil, invalid.Err()
	}
	var response *v1.ApplyPlanResponse
	// A refusal is how a command leaves the board as it was.
	dryRun := rpc.Refuse("DRY_RUN", "nothing was changed")
	_, err := s.Flow.Write(ctx, flow.Command{Board: key, Create: true, Apply: func(ctx context.Context, tx *flow.Tx) error {
		a := &application{tx: tx, overwrite: request.GetOverwrite(), problems: slices.Clone(invalid)}
		if err := a.apply(ctx, flow.Intent(request.GetPlan())); err != nil {
			return err
		}
		response = &v1.ApplyPlanResponse{Board: tx.Board, Changes: a.changes}
		if request.GetDryRun() {
			return dryRun
		}
		return nil
	}})
	if err != nil && !errors.Is(err, dryRun) {
		return nil, err
	}
	return response, nil
}
