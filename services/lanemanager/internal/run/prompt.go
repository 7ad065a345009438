package run

import (
	"slices"

	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/prompt"
	"github.com/drainboard/drainboard/services/lanemanager/internal/workspace"
)

// prompt is the whole of what the agent is asked. A template that fails is a fault of the workspace.
func (r *run) prompt() (string, error) {
	text, err := prompt.Render(r.GetCard(), r.task, r.promptLane())
	if err != nil {
		return "", &workspace.UnusableError{Cause: err}
	}
	return text, nil
}

func (r *run) promptLane() prompt.Lane {
	return prompt.Lane{Target: r.seen.GetTarget(), Conflicts: slices.Compact(slices.Sorted(slices.Values(assignment.Texts(r.record.Conflicts))))}
}
