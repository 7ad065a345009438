// Package run takes a run from an empty lane to an acknowledged observation.
package run

import (
	"context"
	"errors"
	"sync"

	"google.golang.org/protobuf/types/known/timestamppb"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/lane"
	"github.com/drainboard/drainboard/services/lanemanager/internal/workspace"
)

type run struct {
	*assignment.Assignment
	task  *fleetv1.RunTask
	shell *assignment.Shell
	// record is what a restart needs, and seen what has been observed so far.
	record Record
	seen   *fleetv1.RunObservation
	// workspace and lane are nil on a board with no repository.
	workspace *workspace.Workspace
	lane      *lane.Lane
	// launched says that the record is saved, and that the lane may hold an agent's work.
	launched bool
}

func newRun(a *assignment.Assignment) *run {
	task := a.GetRun()
	return &run{
		Assignment: a,
		task:       task,
		seen:       &fleetv1.RunObservation{Run: a.GetId(), Host: a.Host.Name},
		shell: &assignment.Shell{
			Assignment: a, Run: a.GetId(), Column: task.GetColumn(),
			MaxRuntime: task.GetContract().GetMaxRuntime().AsDuration(),
		},
	}
}

// Perform does a run. If ctx ends first, any agent is left running, for Resume.
func Perform(ctx context.Context, a *assignment.Assignment) {
	r := newRun(a)
	r.conclude(ctx, r.perform)
}

func (r *run) perform(ctx context.Context) error {
	if err := r.prepare(ctx); err != nil || assignment.Failed(r.seen.GetSetup()) {
		return err
	}
	if r.task.GetAgent() == nil {
		r.started()
		return r.runHandles(ctx)
	}
	var err error
	if r.seen.Agent, err = r.runAgent(ctx); errors.Is(err, assignment.ErrStopped) || !r.launched {
		return err
	}
	return r.observe(ctx, err)
}

// observe captures what the agent left, however it ended, and checks it if the agent passed.
func (r *run) observe(ctx context.Context, agentErr error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	r.seen.Declaration, r.seen.Report = r.readShared(resultFile, declarationLimit), r.readReport()
	if r.task.GetScout() {
		r.hearScout()
		return agentErr
	}
	if err := r.capture(ctx); err != nil {
		return err
	}
	if agentErr != nil || assignment.Failed(r.seen.GetAgent()) || r.seen.GetReport().GetTrouble() != fleetv1.Trouble_TROUBLE_UNSPECIFIED {
		return agentErr
	}
	return r.runHandles(ctx)
}

// conclude does the work, reports whatever came of it, and only then lets go of the lane.
func (r *run) conclude(ctx context.Context, work func(context.Context) error) {
	defer r.Log.Ship(ctx)()
	finishFollowing := sync.OnceFunc(r.follow(ctx))
	defer finishFollowing()
	err := work(ctx)
	if ctx.Err() != nil {
		return
	}
	if r.seen.GetObserveTime() == nil {
		r.seen.Fault, r.seen.Stopped, r.seen.ObserveTime = r.fault(err), r.Stopped(), timestamppb.Now()
		r.maskObservation()
		if err := r.saveObservation(); err != nil {
			r.Logger().WarnContext(ctx, "save an observation", "error", err)
		}
	}
	var syncing sync.WaitGroup
	defer syncing.Wait()
	syncing.Go(func() { r.sync(ctx, observationFile) })
	if finishFollowing(); r.lane != nil {
		r.workspace.Pool.Expect(r.lane, r.seen.GetReport().GetConversation() != nil && !r.task.GetScout())
	}
	if assignment.Report(ctx, r.Assignment, r.Host.Recorder.RecordRun, &fleetv1.RecordRunRequest{Observation: r.seen}) != nil {
		return
	}
	r.Host.Ports.Release(r.shell.Port)
	if r.lane != nil {
		r.workspace.Pool.Release(r.lane)
	} else if r.task.GetContract().GetWorkspace() == nil {
		r.releaseScratch()
	}
}

func (r *run) started() {
	r.Started(&fleetv1.Start{Lane: r.seen.GetLane(), Target: r.seen.GetTarget(), BaseCommit: r.seen.GetBaseCommit()})
}
