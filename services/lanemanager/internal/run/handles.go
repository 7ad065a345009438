package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/lane"
)

// runHandles checks each criterion that has a handle, in order.
func (r *run) runHandles(ctx context.Context) error {
	if r.Stopped() || r.task.GetContract().GetSkipHandles() {
		return nil
	}
	if r.workspace == nil {
		r.shell.Dir = r.scratch()
	}
	if r.launched && r.runsCommands() {
		if err := r.remake(ctx); err != nil || assignment.Failed(r.seen.GetSetup()) {
			return err
		}
	}
	for i, criterion := range r.task.GetContract().GetCriteria() {
		if criterion.GetWaived() || criterion.GetHandle() == nil {
			continue
		}
		result, err := r.runHandle(ctx, fmt.Sprintf("criterion %d", i+1), criterion)
		if err != nil {
			return err
		}
		result.Index = int32(i)
		r.seen.Handles = append(r.seen.Handles, result)
	}
	return r.runAtBase(ctx)
}

// runsCommands reports whether any handle needs a lane that is set up.
func (r *run) runsCommands() bool {
	contract := r.task.GetContract()
	return !contract.GetSkipHandles() && slices.ContainsFunc(contract.GetCriteria(), func(criterion *v1.Criterion) bool {
		return !criterion.GetWaived() && (criterion.GetCommand() != "" || criterion.GetTest() != "")
	})
}

func (r *run) checked() string { return cmp.Or(r.seen.GetCommit(), r.seen.GetBaseCommit()) }

// remake readies the lane again from the candidate, so that no command can pass on a file that will never land.
func (r *run) remake(ctx context.Context) (err error) {
	// From here on the lane no longer shows what the agent left, so a restart must not capture it again.
	if err := r.saveObservation(); err != nil || r.lane == nil {
		return err
	}
	r.sync(ctx, observationFile)
	if err := r.lane.Reset(ctx, r.checked(), r.workspace.Cache()); err != nil {
		return err
	}
	r.seen.Setup, err = r.shell.Ready(ctx, r.workspace, r.lane, lane.Start{Head: r.checked(), Tip: r.seen.GetBaseCommit()})
	return err
}

func (r *run) runHandle(ctx context.Context, name string, criterion *v1.Criterion) (*fleetv1.HandleResult, error) {
	var result *fleetv1.CommandResult
	var err error
	switch runner := r.task.GetContract().GetWorkspace().GetTest(); {
	case criterion.GetArtifact() != "":
		exists, err := r.hasArtifact(ctx, criterion.GetArtifact())
		if err == nil && !exists {
			r.Log.Note("%s failed: %s is not in the work", name, criterion.GetArtifact())
		}
		return &fleetv1.HandleResult{Result: &fleetv1.HandleResult_ArtifactExists{ArtifactExists: exists}}, err
	case criterion.GetCommand() != "":
		result, err = r.shell.Check(ctx, name, criterion.GetCommand())
	case runner != "":
		result, err = r.shell.Check(ctx, name, runner, criterion.GetTest())
	default:
		// An empty command would pass.
		const noRunner = "the workspace has no `test` command to run a named test with: add one"
		r.Log.Note("%s failed: %s", name, noRunner)
		result = &fleetv1.CommandResult{ExitStatus: 127, Output: []byte(noRunner)}
	}
	return &fleetv1.HandleResult{Result: &fleetv1.HandleResult_Command{Command: result}}, err
}

func (r *run) hasArtifact(ctx context.Context, name string) (bool, error) {
	if r.lane != nil {
		return r.workspace.Target.HasPath(ctx, r.checked(), name)
	}
	_, err := os.Lstat(filepath.Join(r.shell.Dir, name))
	return err == nil, nil
}
