package view

import (
	"cmp"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
	"github.com/drainboard/drainboard/services/drainboard/internal/doctor"
)

// Starter says what is in a first plan, and what to do next.
func (s Screen) Starter(path string, plan *v1.Plan, confinement []doctor.Finding) string {
	t, workspace := &table{}, plan.GetWorkspace()
	t.fact("Board", plain(plan.GetBoard().GetKey()))
	t.fact("Target", plain(workspace.GetTarget()+", a new branch made from "+workspace.GetBase()))
	t.fact("Setup", plain(workspace.GetSetup()))
	t.fact("Check", plain(cmp.Or(workspace.GetCheck(), "none found: set `check` to the command that runs your tests")))
	next := "Next: put your own cards in it, then run `drainboard apply` and `drainboard drain`.\n"
	for _, agent := range plan.GetAgents() {
		t.fact("Agent", plain(cmp.Or(agent.GetCommand(), spelling.Word(agent.GetKind()))))
	}
	if len(plan.GetAgents()) == 0 {
		t.fact("Agent", cell{Attention, "none: claude, codex, gemini and opencode are not on PATH"})
		next = "Next: fill in `agents` with the command of yours, then run `drainboard apply` and `drainboard drain`.\n"
	}
	t.fact("Budget", plain(budget(plan.GetBoard().GetBudget())))
	for _, found := range confinement {
		t.fact("Confinement", cell{levelTone(found.Level), found.Message})
	}
	return "Wrote " + s.Paint(Strong, path) + ".\n" + indent(s.table(t), "  ") + next
}
