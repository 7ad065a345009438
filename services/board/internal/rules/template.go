package rules

import (
	"cmp"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// defaultTemplate gives the columns of a board that states none.
const defaultTemplate = "kanban"

// Templates returns the ready-made workflows.
func Templates() []*v1.Template {
	needs := func(capability string) *v1.Requirement { return &v1.Requirement{All: []string{capability}} }
	backlog := func() *v1.Column { return &v1.Column{Key: "backlog", Name: "Backlog"} }
	build := func() *v1.Column { return &v1.Column{Key: "build", Name: "Build", Requires: needs("code")} }
	review := func() *v1.Column {
		return &v1.Column{
			Key: "review", Name: "Review", Requires: needs("review"), ReadOnly: true, Completion: &v1.Completion{Handoff: []string{"verdict"}},
			Instructions: "Review the work against the card. Give the verdict `pass`, or `changes` with findings.",
		}
	}
	done := func() *v1.Column { return &v1.Column{Key: "done", Name: "Done"} }
	return []*v1.Template{
		{Name: defaultTemplate, Description: "Any agent works a card, and it lands.", Drainable: "todo", Columns: []*v1.Column{
			backlog(),
			{Key: "todo", Name: "To do", AdvanceTo: "done", ShowRunningIn: "doing"},
			{Key: "doing", Name: "Doing"},
			done(),
		}},
		{Name: "review", Description: "One agent builds, another reviews, and it lands.", Drainable: "build", Columns: []*v1.Column{
			backlog(), build(), review(), done(),
		}},
		{Name: "pipeline", Description: "Agents plan, build and review, and a person approves.", Drainable: "plan", Columns: []*v1.Column{
			backlog(),
			{
				Key: "plan", Name: "Plan", Requires: needs("plan"), ReadOnly: true, Completion: &v1.Completion{Handoff: []string{"plan"}},
				Instructions: "Work out how to do the card, and change nothing. Put the steps in the handoff, under the key `plan`.",
			},
			build(), review(),
			{Key: "approve", Name: "Approve", Approval: true},
			done(),
		}},
	}
}

func template(name string) *v1.Template {
	for _, each := range Templates() {
		if each.GetName() == cmp.Or(name, defaultTemplate) {
			return each
		}
	}
	return nil
}

func templateNames() string {
	var names []string
	for _, each := range Templates() {
		names = append(names, each.GetName())
	}
	return strings.Join(names, ", ")
}
