package doctor

import (
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// Workflow says where a board's cards will have to wait for a person. The agents are the tenant's.
// This is a forecast: the server alone decides who runs a card.
func Workflow(board *v1.Board, agents []*v1.Agent) []Finding {
	var findings []Finding
	if board.GetDrainable() == "" {
		findings = append(findings, Find("columns", Fault, "no column is drainable, so no card can start: set `drainable` under `board`"))
	}
	for _, column := range agentColumns(board) {
		subject := "column " + column.GetKey()
		switch i := slices.IndexFunc(agents, func(agent *v1.Agent) bool { return works(board, column, agent) }); {
		case i >= 0:
			findings = append(findings, Find(subject, OK, "%s can work it", agents[i].GetName()))
		case column.GetRequires() == nil && column.GetAgent() == "":
			findings = append(findings, Find(subject, Fault, "there is no agent, so its cards will wait: add one under `agents`, and run `drainboard apply`"))
		default:
			findings = append(findings, Find(subject, Fault, "no agent can work it, so its cards will wait: add an agent that has what it requires, or require less"))
		}
	}
	if workspace := board.GetWorkspace(); workspace != nil && workspace.GetLanding() != v1.LandingMode_LANDING_MODE_MERGE {
		findings = append(findings, Find("landing", Warning, "landing is `leave`, so each card, and all that it blocks, will wait for a person "+
			"to merge its branch or run `drainboard card land`: set `landing: merge` to drain unattended"))
	}
	return findings
}

// AgentsOf returns those of the tenant's agents that could be started on a board.
func AgentsOf(board *v1.Board, agents []*v1.Agent) []*v1.Agent {
	return slices.DeleteFunc(slices.Clone(agents), func(agent *v1.Agent) bool {
		return !slices.ContainsFunc(agentColumns(board), func(column *v1.Column) bool { return works(board, column, agent) })
	})
}

func agentColumns(board *v1.Board) []*v1.Column {
	return slices.DeleteFunc(slices.Clone(board.GetColumns()), func(column *v1.Column) bool {
		return column.GetKey() != board.GetDrainable() && column.GetRequires() == nil && column.GetAgent() == ""
	})
}

func works(board *v1.Board, column *v1.Column, agent *v1.Agent) bool {
	has := func(capability string) bool { return slices.Contains(agent.GetCapabilities(), capability) }
	lacks := func(capability string) bool { return !has(capability) }
	return (len(board.GetAgents()) == 0 || slices.Contains(board.GetAgents(), agent.GetName())) &&
		(column.GetAgent() == "" || column.GetAgent() == agent.GetName()) &&
		!slices.ContainsFunc(column.GetRequires().GetAll(), lacks) &&
		(len(column.GetRequires().GetAny()) == 0 || slices.ContainsFunc(column.GetRequires().GetAny(), has))
}
