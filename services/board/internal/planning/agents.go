package planning

import (
	"cmp"
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/drainboard/drainboard/pkg/database"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func (a *application) agents(ctx context.Context, plan *v1.Plan) error {
	workers, err := a.tx.Agents(ctx)
	if err != nil {
		return err
	}
	live := map[string]*v1.Agent{}
	for _, worker := range workers {
		live[worker.GetName()] = worker.Agent
	}
	named := map[string]bool{}
	for i, planned := range plan.GetAgents() {
		path, name := fmt.Sprintf("plan.agents[%d]", i), planned.GetName()
		if named[name] {
			a.problems.Add(path+".name", "two agents have the name %q: rename one", name)
			continue
		}
		named[name] = true
		planned.Kind = cmp.Or(planned.GetKind(), v1.AgentKind_AGENT_KIND_COMMAND)
		if err := a.agent(ctx, path, planned, live[name]); err != nil {
			return err
		}
	}
	for i, column := range plan.GetBoard().GetColumns() {
		if name := column.GetAgent(); name != "" && !named[name] && live[name] == nil {
			a.problems.Add(fmt.Sprintf("plan.board.columns[%d].agent", i), "there is no agent %q: add it under `agents`", name)
		}
	}
	a.forgetAgents(named)
	return nil
}

// agent creates or updates one agent. Agents belong to the tenant, so a plan must not quietly change one
// that another board's plan describes too.
func (a *application) agent(ctx context.Context, path string, planned, before *v1.Agent) error {
	what := thing{kindAgent, planned.GetName()}
	if before == nil {
		a.created(what, planned)
		a.saveAgent(planned)
		return nil
	}
	live := proto.CloneOf(before)
	if err := a.reconcile(what, path, proto.CloneOf(before), planned, live); err != nil {
		return err
	}
	if len(a.changed(what, before, live)) == 0 {
		return nil
	}
	a.saveAgent(live)
	others, err := a.tx.Queries.ListOtherPlansOfAgent(ctx, a.tx.Tenant, a.tx.Key, what.key)
	if len(others) > 0 {
		a.clash(path+".name", "the board %s has an agent %q too, and this plan would change it for both: give this one another name", others[0], what.key)
	}
	return err
}

func (a *application) saveAgent(agent *v1.Agent) {
	a.tx.Later(func(ctx context.Context) error {
		return a.tx.Queries.SaveAgent(ctx, a.tx.Tenant, agent.GetName(), database.Encode(agent))
	})
}

// forgetAgents lets go of the agents that the plan no longer names, and removes those that no other plan does.
func (a *application) forgetAgents(named map[string]bool) {
	for what := range a.applied {
		if what.kind == kindAgent && !named[what.key] {
			a.tx.Later(func(ctx context.Context) error { return a.tx.Queries.ForgetAgent(ctx, a.tx.Tenant, a.tx.Key, what.key) })
		}
	}
}
