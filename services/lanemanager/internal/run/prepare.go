package run

import (
	"context"
	"errors"
	"fmt"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/lane"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// prepare makes the lane and runs `setup` in it.
func (r *run) prepare(ctx context.Context) (err error) {
	if err := r.MakeDir(); err != nil {
		return err
	}
	if r.shell.Port, err = r.Host.Ports.Take(ctx); err != nil {
		return err
	}
	if r.task.GetContract().GetWorkspace() == nil {
		return r.makeScratch()
	}
	start, err := r.acquireLane(ctx)
	if err != nil {
		return err
	}
	handover := &r.record.Handover
	*handover = lane.Handover{
		Start: start, Private: r.workspace.Private(), Run: r.GetId(),
		Message: mirror.Message(r.task.GetContract().GetTitle(), r.GetCard(), r.GetId()),
	}
	if r.seen.Setup, err = r.shell.Ready(ctx, r.workspace, r.lane, start); err != nil || r.seen.GetSetup() == nil {
		return err
	}
	handover.Leftovers, err = r.lane.NoteLeftovers(ctx, handover.Private)
	return err
}

func (r *run) acquireLane(ctx context.Context) (start lane.Start, err error) {
	ctx, cancel := r.UntilStopped(ctx)
	defer cancel()
	if r.workspace, err = r.Host.Workspaces.Open(ctx, r.task.GetContract().GetWorkspace()); err != nil {
		return start, err
	}
	target := r.workspace.Target
	r.record.Info, r.seen.Target = target.Info, assignment.Text(target.Name())
	tip, err := target.Tip(ctx)
	if err != nil {
		return start, err
	}
	if err := r.verifyBlockers(ctx, tip); err != nil {
		return start, err
	}
	if start, err = r.startFrom(ctx, tip); err != nil {
		return start, err
	}
	if r.lane, err = r.workspace.Pool.Acquire(ctx, start.Files(), r.workspace.Cache()); err != nil {
		return start, err
	}
	r.seen.Lane, r.seen.BaseCommit = assignment.Text(r.lane.Dir()), start.Tip
	return start, nil
}

// startFrom puts the card's earlier work, if it has any, together with the tip. A recheck takes that work as it is.
func (r *run) startFrom(ctx context.Context, tip string) (lane.Start, error) {
	target, handoff := r.workspace.Target, r.task.GetHandoff()
	work := mirror.Work{Base: handoff.GetBaseCommit(), Commit: handoff.GetCommit()}
	if work.Commit == "" {
		return lane.Start{Head: tip, Tip: tip}, nil
	}
	if err := target.Obtain(ctx, work.Commit, handoff.GetRef()); errors.Is(err, mirror.ErrNoCommit) {
		return lane.Start{}, faulted(fleetv1.FaultKind_FAULT_KIND_CAPTURE, fmt.Errorf("the card's earlier work is gone: %w: restore %s there", err, handoff.GetRef()))
	} else if err != nil {
		return lane.Start{}, err
	}
	r.record.Conflicts = handoff.GetConflictedPaths()
	if r.task.GetAgent() == nil {
		return lane.Start{Head: work.Commit, Tip: work.Base}, nil
	}
	merge, err := target.Merge(ctx, tip, work)
	if err != nil {
		return lane.Start{}, err
	}
	if !merge.Conflicted {
		head, err := target.Result(ctx, tip, work, merge, mirror.Message("Bring "+r.GetCard()+" up to date with "+target.Name(), r.GetCard(), r.GetId()))
		return lane.Start{Head: head, Tip: tip}, err
	}
	r.record.Conflicts = append(merge.Conflicts, r.record.Conflicts...)
	start := lane.Start{Head: work.Commit, Tip: tip, Tree: merge.Tree, Stages: merge.Stages, Merging: true}
	if merge.Replayed {
		start.Head, start.Merging = tip, false
	}
	return start, nil
}
