package run

import (
	"context"
	"errors"
	"fmt"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// verifyBlockers makes sure that the tip still holds the work of every card that this one waited for.
func (r *run) verifyBlockers(ctx context.Context, tip string) error {
	blocker, err := r.missingBlocker(ctx, tip)
	if blocker == nil {
		return err
	}
	return faulted(fleetv1.FaultKind_FAULT_KIND_BLOCKER_MISSING, fmt.Errorf(
		"%s no longer holds the work of %s (commit %s): merge that commit again or unlink the card, and then retry",
		r.workspace.Target.Name(), blocker.GetKey(), blocker.GetCommit()))
}

// missingBlocker returns the first blocker whose work a commit does not hold, or nil.
func (r *run) missingBlocker(ctx context.Context, commit string) (*v1.Blocker, error) {
	var commits []string
	for _, blocker := range r.task.GetBlockers() {
		if blocker.GetCommit() != "" {
			commits = append(commits, blocker.GetCommit())
		}
	}
	target := r.workspace.Target
	if target.Reaches(ctx, commit, commits) {
		return nil, nil
	}
	for _, blocker := range r.task.GetBlockers() {
		if held, err := holds(ctx, target, commit, blocker); err != nil {
			return nil, err
		} else if !held {
			return blocker, nil
		}
	}
	return nil, nil
}

func holds(ctx context.Context, target *mirror.Target, tip string, blocker *v1.Blocker) (bool, error) {
	if blocker.GetCommit() == "" {
		return true, nil
	}
	if held, err := target.IsAncestor(ctx, blocker.GetCommit(), tip); held || err != nil || blocker.GetCandidate() == "" {
		return held, err
	}
	if err := target.Obtain(ctx, blocker.GetCandidate(), ""); errors.Is(err, mirror.ErrNoCommit) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return target.Holds(ctx, tip, mirror.Work{Base: blocker.GetBaseCommit(), Commit: blocker.GetCandidate()})
}
