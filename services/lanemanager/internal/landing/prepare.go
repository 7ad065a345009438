package landing

import (
	"context"
	"errors"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/lane"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// prepare merges and checks. It returns the move to make, or nil if the landing has its result without one.
func (l *landing) prepare(ctx, stoppable context.Context, tip string) (*v1.Permit, error) {
	target := l.workspace.Target
	l.seen.Setup, l.seen.Check = nil, nil
	merge, result, err := l.merge(stoppable, tip)
	if err != nil || result == "" {
		return nil, err
	}
	move := &v1.Permit{OldCommit: tip, NewCommit: result}
	if l.task.GetWorkspace().GetCheck() != "" {
		if passed, err := l.check(ctx, stoppable, move); err != nil || !passed {
			return nil, err
		}
	}
	if l.task.GetMerge() {
		return move, nil
	}
	// The candidate itself would bring back what was dropped from the target.
	if !merge.Replayed {
		result = l.work.Commit
	}
	l.seen.Result = fleetv1.LandingResult_LANDING_RESULT_LEFT
	l.seen.Branch, err = target.Leave(stoppable, result, l.GetBoard(), l.GetCard(), l.task.GetHandoff().GetRun())
	return nil, err
}

// merge returns the commit that the target would move to, or "" if the work is there already or conflicts.
func (l *landing) merge(ctx context.Context, tip string) (mirror.Merge, string, error) {
	target, handoff := l.workspace.Target, l.task.GetHandoff()
	merge, landed, err := compare(ctx, target, tip, handoff)
	switch {
	case err != nil:
		return merge, "", err
	case landed:
		l.Log.Note("%s has the work already, at %s", target.Name(), tip)
		return merge, "", l.landed(tip)
	case merge.Conflicted:
		l.Log.Note("%s conflicts with %s at %s, in %q", l.work.Commit, target.Name(), tip, merge.Conflicts)
		l.seen.Result, l.seen.Paths = fleetv1.LandingResult_LANDING_RESULT_CONFLICT, assignment.Texts(merge.Conflicts)
		return merge, "", nil
	}
	l.Log.Note("%s merges cleanly with %s at %s", l.work.Commit, target.Name(), tip)
	result, err := target.Result(ctx, tip, l.work, merge, mirror.Message("Land "+l.GetCard()+": "+l.task.GetTitle(), l.GetCard(), handoff.GetRun()))
	return merge, result, err
}

// compare merges a candidate with a tip, and says whether it has landed already.
func compare(ctx context.Context, target *mirror.Target, tip string, handoff *v1.Handoff) (merge mirror.Merge, landed bool, err error) {
	work := workOf(handoff)
	if work.Commit == "" || work.Commit == work.Base {
		return merge, false, errors.New("the card has changed nothing, so there is nothing to land: retry it")
	}
	if err := target.Obtain(ctx, work.Commit, handoff.GetRef()); err != nil {
		return merge, false, err
	}
	if merge, err = target.Merge(ctx, tip, work); err != nil {
		return merge, false, err
	}
	landed, err = target.Landed(ctx, tip, work, merge)
	return merge, landed, err
}

// check runs `setup` and `check` on the very commit that would land.
func (l *landing) check(ctx, stoppable context.Context, move *v1.Permit) (passed bool, err error) {
	w, handoff := l.workspace, l.task.GetHandoff()
	// A check may take minutes, which are wasted if the way is not clear.
	if l.task.GetMerge() && !w.Target.Interrupted(move) {
		if err := w.Target.Way(stoppable, move); err != nil {
			return false, err
		}
	}
	shell := &assignment.Shell{
		Assignment: l.Assignment, Run: handoff.GetRun(), Column: handoff.GetColumn(),
		MaxRuntime: l.task.GetMaxRuntime().AsDuration(),
	}
	if shell.Port, err = l.Host.Ports.Take(ctx); err != nil {
		return false, err
	}
	defer l.Host.Ports.Release(shell.Port)
	checked, err := w.Pool.Acquire(stoppable, move.GetNewCommit(), w.Cache())
	if err != nil {
		return false, err
	}
	defer w.Pool.Release(checked)
	l.seen.Setup, err = shell.Ready(ctx, w, checked, lane.Start{Head: move.GetNewCommit(), Tip: move.GetOldCommit()})
	if err == nil && !assignment.Failed(l.seen.GetSetup()) {
		l.seen.Check, err = shell.Check(ctx, "check", w.Settings.GetCheck())
	}
	if assignment.Failed(l.seen.GetSetup()) || assignment.Failed(l.seen.GetCheck()) {
		l.seen.Result = fleetv1.LandingResult_LANDING_RESULT_CHECK_FAILED
		return false, nil
	}
	return err == nil, err
}
