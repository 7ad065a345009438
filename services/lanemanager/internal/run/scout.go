package run

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/lane"
)

// prepareScout readies a lane at the tip. It is tainted before anything runs there, so that no crash can leave it trusted.
func (r *run) prepareScout(ctx, stoppable context.Context, tip string) (err error) {
	start := lane.Start{Head: tip, Tip: tip}
	if err := r.acquireLane(stoppable, start); err != nil {
		return err
	}
	if err := r.lane.Taint(); err != nil {
		return err
	}
	r.seen.Setup, err = r.shell.Ready(ctx, r.workspace, r.lane, start)
	return err
}

// hearScout makes a report of the last that a plain command printed, unless it has declared something.
func (r *run) hearScout() {
	words := bytes.TrimSpace(r.seen.GetAgent().GetOutput())
	if r.seen.GetReport() == nil && len(r.seen.GetDeclaration()) == 0 && len(words) > 0 {
		// A map of strings can always be encoded.
		r.seen.Declaration, _ = json.Marshal(map[string]string{"summary": assignment.Text(string(words))})
	}
}
