package run

import (
	"context"
	"errors"
	"fmt"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/lane"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// earlierWork has the card's work so far in the mirror. For a card with none, both of its commits are the tip.
func (r *run) earlierWork(ctx context.Context, tip string) (mirror.Work, error) {
	handoff := r.task.GetHandoff()
	work := mirror.Work{Base: handoff.GetBaseCommit(), Commit: handoff.GetCommit()}
	if work.Commit == "" {
		return mirror.Work{Base: tip, Commit: tip}, nil
	}
	r.record.Conflicts = handoff.GetConflictedPaths()
	err := r.workspace.Target.Obtain(ctx, work.Commit, handoff.GetRef())
	if errors.Is(err, mirror.ErrNoCommit) {
		err = faulted(fleetv1.FaultKind_FAULT_KIND_CAPTURE, fmt.Errorf("the card's earlier work is gone: %w: restore %s there", err, handoff.GetRef()))
	}
	return work, err
}

func startAt(work mirror.Work) lane.Start { return lane.Start{Head: work.Commit, Tip: work.Base} }

// startFrom puts the card's earlier work, if it has any, together with the tip. A column that only reads takes it as it is.
func (r *run) startFrom(ctx context.Context, tip string) (lane.Start, error) {
	target := r.workspace.Target
	work, err := r.earlierWork(ctx, tip)
	if err != nil || r.task.GetContract().GetReadOnlyColumn() {
		return startAt(work), err
	}
	if pull := r.task.GetPullRequest(); pull != nil && r.task.GetHandoff().GetCommit() != "" {
		gathered, err := target.Gather(ctx, tip, work, pull, r.GetCard(), r.GetId())
		if err != nil {
			return lane.Start{}, err
		}
		work, r.record.Conflicts = gathered.Work, append(gathered.Conflicts, r.record.Conflicts...)
	}
	merge, err := target.Merge(ctx, tip, work)
	if err != nil {
		return lane.Start{}, err
	}
	if !merge.Conflicted {
		head, err := target.Result(ctx, tip, work, merge, r.upToDateMessage())
		return lane.Start{Head: head, Tip: tip}, err
	}
	r.record.Conflicts = append(merge.Conflicts, r.record.Conflicts...)
	start := lane.Start{Head: work.Commit, Tip: tip, Tree: merge.Tree, Stages: merge.Stages, Merging: true}
	if merge.Replayed {
		start.Head, start.Merging = tip, false
	}
	return start, nil
}

func (r *run) upToDateMessage() string {
	return mirror.Message("Bring "+r.GetCard()+" up to date with "+r.workspace.Target.Name(), r.GetCard(), r.GetId())
}

// putAside keeps what was written in a column that only reads as a side, and leaves the earlier work the candidate.
func putAside(written lane.Captured, earlier mirror.Work) lane.Captured {
	sides := written.Sides
	if sides == nil {
		sides = map[string]string{}
	}
	if commit := written.Work.Commit; commit != earlier.Commit && commit != written.Work.Base {
		sides["written"] = commit
	}
	return lane.Captured{Work: earlier, Sides: sides, Notes: written.Notes}
}
