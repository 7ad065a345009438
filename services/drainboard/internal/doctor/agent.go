package doctor

import (
	"cmp"
	"context"
	"maps"
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
)

// agent checks that an agent could start in the lane.
func (l lane) agent(ctx context.Context, agent *v1.Agent) []Finding {
	subject := "agent " + agent.GetName()
	var found Finding
	switch {
	case outside(agent):
		return []Finding{Find(subject, OK, "runs elsewhere, with a token of its own")}
	case agent.GetCommand() != "":
		found = l.program(ctx, subject, agent.GetCommand(), Fatal)
	default:
		found = l.locate(ctx, subject, cmp.Or(agent.GetProgram(), spelling.Word(agent.GetKind())), Fatal, "set `program` to its path")
	}
	return append([]Finding{found}, l.machine.variables(subject, agent.GetEnv())...)
}

// crew returns those of the tenant's agents that could work on a board: the ones that take or judge cards, and the ones that are only fallbacks.
func crew(board *v1.Board, agents []*v1.Agent) (first, reserve []*v1.Agent) {
	all := slices.DeleteFunc(admitted(board, agents), func(agent *v1.Agent) bool {
		return !slices.ContainsFunc(agentColumns(board), func(column *v1.Column) bool { return works(column, agent) })
	})
	for i := 0; i < len(all); i++ {
		if next := fallbackOf(all[i], agents); next != nil && !slices.Contains(all, next) {
			all = append(all, next)
		}
	}
	for _, agent := range agents {
		if judges(board, agent) && !slices.Contains(all, agent) {
			all = append(all, agent)
		}
	}
	for _, agent := range all {
		if !judges(board, agent) && slices.ContainsFunc(all, func(other *v1.Agent) bool { return other.GetFallback() == agent.GetName() }) {
			reserve = append(reserve, agent)
		} else {
			first = append(first, agent)
		}
	}
	return first, reserve
}

func fallbackOf(agent *v1.Agent, agents []*v1.Agent) *v1.Agent {
	if i := slices.IndexFunc(agents, func(other *v1.Agent) bool { return other.GetName() == agent.GetFallback() && !outside(other) }); i >= 0 {
		return agents[i]
	}
	return nil
}

// fallbacks finds those that have been removed since they were named.
func fallbacks(board *v1.Board, agents []*v1.Agent) (findings []Finding) {
	for _, agent := range slices.Concat(crew(board, agents)) {
		switch subject := "agent " + agent.GetName(); {
		case agent.GetFallback() == "":
		case fallbackOf(agent, agents) == nil:
			findings = append(findings, Find(subject, Fault, "its fallback %s is no agent that runs in lanes: add that one, or clear `fallback`", agent.GetFallback()))
		default:
			findings = append(findings, Find(subject, OK, "falls back on %s", agent.GetFallback()))
		}
	}
	return findings
}

// unusedModels finds the entries of `models` that a slip of the finger has kept from every agent.
func unusedModels(board *v1.Board, agents []*v1.Agent) (findings []Finding) {
	names := spelling.Words(v1.AgentKind(0).Descriptor())
	for _, agent := range agents {
		names = append(names, agent.GetName())
	}
	for _, name := range slices.Sorted(maps.Keys(board.GetWorkspace().GetModels())) {
		if !slices.Contains(names, name) {
			findings = append(findings, Find("models", Warning, "%s is neither an agent nor a kind, so its models go unused: %s", name, spelling.Suggest(name, names)))
		}
	}
	return findings
}
