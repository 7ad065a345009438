package doctor

import (
	"cmp"
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
)

// Workflow says where a board's cards will have to wait for a person or an outside agent. The agents are
// the tenant's. This is a forecast: the server alone decides who runs a card.
func Workflow(board *v1.Board, agents []*v1.Agent) []Finding {
	var findings []Finding
	if board.GetDrainable() == "" {
		findings = append(findings, Find("columns", Fault, "no column is drainable, so no card can start: set `drainable` under `board`"))
	}
	for _, column := range agentColumns(board) {
		findings = append(findings, staffing(column, makers(board, column, agents)))
	}
	findings = slices.Concat(findings, automaticGates(board, agents), fallbacks(board, agents), unusedModels(board, agents))
	for _, column := range route(board) {
		findings = append(findings, stops(board, column)...)
	}
	if workspace := board.GetWorkspace(); workspace != nil && workspace.GetLanding() != v1.LandingMode_LANDING_MODE_MERGE {
		findings = append(findings, Find("landing", Warning, "landing is `%s`, so each card, and all that it blocks, will wait for a person "+
			"to merge its branch or run `drainboard card land`: set `landing: merge` to drain unattended",
			spelling.Word(cmp.Or(workspace.GetLanding(), v1.LandingMode_LANDING_MODE_LEAVE))))
	}
	return findings
}

// route returns the columns through which a card advances, from the drainable one.
func route(board *v1.Board) (columns []*v1.Column) {
	next := board.GetDrainable()
	for _, column := range board.GetColumns() {
		if column.GetKey() == next || next == "" && len(columns) > 0 {
			columns, next = append(columns, column), column.GetAdvanceTo()
		}
	}
	return columns
}

// stops says where a card that passes through a column waits for a person.
func stops(board *v1.Board, column *v1.Column) (findings []Finding) {
	subject := "column " + column.GetKey()
	if last := board.GetColumns()[len(board.GetColumns())-1]; column.GetApproval() {
		findings = append(findings, Find(subject, Warning, "each card that arrives will wait for a person to run `drainboard card approve`"))
	} else if column != last && !forAgents(board, column) && len(column.GetGates()) == 0 {
		findings = append(findings, Find(subject, Warning, "people work it, so each card will wait there until a person moves or lands it"))
	}
	for _, gate := range column.GetGates() {
		if name := gate.GetHuman(); name != "" {
			findings = append(findings, Find(subject, Warning, "each card will wait at the gate %s for a person to run `drainboard card approve`", name))
		}
	}
	return findings
}

func agentColumns(board *v1.Board) []*v1.Column {
	return slices.DeleteFunc(slices.Clone(board.GetColumns()), func(column *v1.Column) bool { return !forAgents(board, column) })
}

func forAgents(board *v1.Board, column *v1.Column) bool {
	return column.GetKey() == board.GetDrainable() || namesAgents(column)
}

func namesAgents(column *v1.Column) bool {
	return column.GetRequires() != nil || column.GetAgent() != ""
}
