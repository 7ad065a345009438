package doctor

import (
	"cmp"
	"context"
	"iter"
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// gates yields each of a board's gates, after the subject of findings about it.
func gates(board *v1.Board) iter.Seq2[string, *v1.Gate] {
	return func(yield func(string, *v1.Gate) bool) {
		for _, column := range board.GetColumns() {
			for _, gate := range column.GetGates() {
				if !yield("gate of "+column.GetKey(), gate) {
					return
				}
			}
		}
	}
}

func gateCommand(gate *v1.Gate) string { return cmp.Or(gate.GetCheck(), gate.GetEvidence()) }

// gateCommands only warns of a file that a gate lacks, since a card may be about to add it.
func (l lane) gateCommands(ctx context.Context, board *v1.Board) (findings []Finding) {
	for subject, gate := range gates(board) {
		if command := gateCommand(gate); command != "" {
			findings = append(findings, l.program(ctx, subject, command, Warning))
		}
	}
	return findings
}

// automaticGates finds the judges that cannot judge, and the commands that have nothing to run on.
func automaticGates(board *v1.Board, agents []*v1.Agent) (findings []Finding) {
	for subject, gate := range gates(board) {
		switch judge := gate.GetJudge(); {
		case gateCommand(gate) != "" && board.GetWorkspace() == nil:
			findings = append(findings, Find(subject, Warning, "`%s` will never run, as the board has no repository: add a `workspace`, or remove the gate", gateCommand(gate)))
		case judge == "":
		case slices.ContainsFunc(agents, func(agent *v1.Agent) bool { return agent.GetName() == judge && !outside(agent) }):
			findings = append(findings, Find(subject, OK, "%s can judge it", judge))
		default:
			findings = append(findings, Find(subject, Fault, "its judge %s is no agent that runs in lanes, so cards will wait: add that one, or remove the gate", judge))
		}
	}
	return findings
}

// judges reports whether an agent is the judge at any of a board's gates.
func judges(board *v1.Board, agent *v1.Agent) bool {
	for _, gate := range gates(board) {
		if gate.GetJudge() == agent.GetName() {
			return true
		}
	}
	return false
}
