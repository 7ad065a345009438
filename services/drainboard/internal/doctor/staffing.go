package doctor

import (
	"slices"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// staffing says which of a board's agents can work a column, or what they lack.
func staffing(column *v1.Column, agents []*v1.Agent) Finding {
	subject := "column " + column.GetKey()
	var held, outsiders []string
	for _, agent := range agents {
		held = append(held, agent.GetCapabilities()...)
		switch {
		case !works(column, agent):
		case outside(agent):
			outsiders = append(outsiders, agent.GetName())
		default:
			return Find(subject, OK, "%s can work it", agent.GetName())
		}
	}
	const unstaffed = "no agent can work it, so its cards will wait: "
	switch missing := unmet(column.GetRequires(), held); {
	case len(outsiders) > 0:
		return Find(subject, Warning, "its cards will wait for an outside agent to claim them: start %s", strings.Join(outsiders, " or "))
	case column.GetAgent() != "":
		return Find(subject, Fault, unstaffed+"add the agent %s under `agents`, and run `drainboard apply`", column.GetAgent())
	case len(missing) > 0:
		return Find(subject, Fault, unstaffed+"no agent of the board holds %s; add that to an agent's `capabilities`, or require less", strings.Join(missing, ", nor "))
	case len(agents) > 0:
		return Find(subject, Fault, unstaffed+"no one agent holds all that it requires; add an agent that does, or require less")
	}
	return Find(subject, Fault, "there is no agent, so its cards will wait: add one under `agents`, and run `drainboard apply`")
}

// admitted returns those of the tenant's agents that a board lets in.
func admitted(board *v1.Board, agents []*v1.Agent) []*v1.Agent {
	return slices.DeleteFunc(slices.Clone(agents), func(agent *v1.Agent) bool {
		return len(board.GetAgents()) > 0 && !slices.Contains(board.GetAgents(), agent.GetName())
	})
}

// makers returns the agents among which a column chooses. One that takes any agent leaves out the judges, unless it has no other.
func makers(board *v1.Board, column *v1.Column, agents []*v1.Agent) []*v1.Agent {
	others := slices.DeleteFunc(admitted(board, agents), func(agent *v1.Agent) bool { return judges(board, agent) })
	if len(others) == 0 || namesAgents(column) {
		return admitted(board, agents)
	}
	return others
}

func works(column *v1.Column, agent *v1.Agent) bool {
	return (column.GetAgent() == "" || column.GetAgent() == agent.GetName()) && len(unmet(column.GetRequires(), agent.GetCapabilities())) == 0
}

// unmet names each part of a requirement that some capabilities leave open.
func unmet(requirement *v1.Requirement, held []string) (missing []string) {
	holds := func(capability string) bool { return slices.Contains(held, capability) }
	for _, capability := range requirement.GetAll() {
		if !holds(capability) {
			missing = append(missing, "the capability "+capability)
		}
	}
	if choices := requirement.GetAny(); len(choices) > 0 && !slices.ContainsFunc(choices, holds) {
		missing = append(missing, "any of the capabilities "+strings.Join(choices, ", "))
	}
	return missing
}

func outside(agent *v1.Agent) bool { return agent.GetKind() == v1.AgentKind_AGENT_KIND_EXTERNAL }
