package planning

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/drainboard/drainboard/pkg/database"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/board/internal/rules"
)

func (a *application) board(ctx context.Context, plan *v1.Plan) error {
	const path = "plan.board"
	planned, what := plan.GetBoard(), thing{kindBoard, a.tx.Key}
	if planned.GetWorkspace() != nil || len(planned.GetAgents()) > 0 {
		a.problems.Add(path, "`workspace` and `agents` go at the top of a plan, not under `board`")
	}
	planned.Workspace, planned.Agents = plan.GetWorkspace(), nil
	for _, agent := range plan.GetAgents() {
		planned.Agents = append(planned.Agents, agent.GetName())
	}
	rules.FillBoard(planned)
	before := a.tx.Board
	if before == nil {
		a.created(what, planned)
		return a.tx.SetBoard(ctx, planned, path, &a.problems)
	}
	live, blank := proto.CloneOf(before), &v1.Board{}
	rules.FillBoard(blank)
	// Where no plan has named a target, a run has filled in the default branch. That is nobody's edit, so it
	// clashes with nothing, and it holds only for as long as the plan names the same repository and no other.
	last, err := database.Decode[v1.Board](a.applied[what])
	if err != nil {
		return err
	}
	found := ""
	if w := live.GetWorkspace(); w != nil && last.GetWorkspace() != nil && last.GetWorkspace().GetTarget() == "" {
		found, w.Target = w.GetTarget(), ""
	}
	if err := a.reconcile(what, path, blank, planned, live); err != nil {
		return err
	}
	if w := live.GetWorkspace(); w != nil && w.GetRepository() == before.GetWorkspace().GetRepository() {
		w.Target = cmp.Or(w.GetTarget(), found)
	}
	a.changed(what, before, live)
	return a.tx.SetBoard(ctx, live, path, &a.problems)
}
