package run

import (
	"context"
	"errors"
	"fmt"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/lane"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// citation is a commit that an outside agent or a person made, as it stands to the target.
type citation struct {
	commit string
	// bases are the latest commits of the target that it holds, and dropped the latest that the target has lost.
	bases, dropped []string
}

// adopt makes of the cited commit what capture makes of a lane.
func (r *run) adopt(ctx context.Context, tip string, earlier mirror.Work) (lane.Captured, error) {
	cited, err := r.findCited(ctx, tip, earlier)
	if err != nil {
		return lane.Captured{}, err
	}
	if r.task.GetContract().GetReadOnlyColumn() {
		return putAside(lane.Captured{Work: mirror.Work{Commit: cited.commit}}, earlier), nil
	}
	target, nothing := r.workspace.Target, lane.Captured{Work: mirror.Work{Base: tip, Commit: tip}, Sides: map[string]string{"cited": cited.commit}}
	if len(cited.dropped) > 0 {
		r.Log.Note("%s builds on %s, which was dropped from %s, so only its own change is taken", cited.commit, cited.dropped[0], target.Name())
		merge, err := target.Replay(ctx, tip, cited.commit, cited.dropped)
		if err != nil {
			return lane.Captured{}, err
		}
		replayed, err := r.bringUpToDate(ctx, tip, mirror.Work{Commit: cited.commit}, merge)
		replayed.Sides = nothing.Sides
		return replayed, err
	}
	work := mirror.Work{Base: cited.bases[0], Commit: cited.commit}
	merge, err := target.Merge(ctx, tip, work)
	if err != nil {
		return lane.Captured{}, err
	}
	if landed, err := target.Landed(ctx, tip, work, merge); err != nil {
		return lane.Captured{}, err
	} else if landed {
		r.Log.Note("%s has all of %s already, so that is no change", target.Name(), cited.commit)
		return nothing, nil
	}
	// With several bases, the difference from any one of them is not what would land.
	if lacking, err := r.missingBlocker(ctx, work.Base); err != nil || lacking == nil && len(cited.bases) == 1 {
		return lane.Captured{Work: work}, err
	}
	r.Log.Note("%s lacks work of %s that it needs, so %s is merged in", cited.commit, target.Name(), tip)
	return r.bringUpToDate(ctx, tip, work, merge)
}

// findCited has the cited commit in the mirror, rewritten if it adds `copy` or `cache` paths.
func (r *run) findCited(ctx context.Context, tip string, earlier mirror.Work) (cited citation, err error) {
	target, private := r.workspace.Target, r.workspace.Private()
	cited.commit = r.task.GetCitedCommit()
	if err := target.Find(ctx, cited.commit); errors.Is(err, mirror.ErrNotInRepository) {
		return cited, faulted(fleetv1.FaultKind_FAULT_KIND_COMMIT_MISSING, err)
	} else if err != nil {
		return cited, err
	}
	if cited.bases, err = target.MergeBases(ctx, tip, cited.commit); err != nil {
		return cited, err
	}
	if cited.dropped, err = target.Dropped(ctx, tip, cited.commit, earlier); err != nil {
		return cited, err
	}
	if len(cited.bases)+len(cited.dropped) == 0 {
		return cited, faulted(fleetv1.FaultKind_FAULT_KIND_COMMIT_MISSING,
			fmt.Errorf("commit %s shares no history with %s: make the change on top of that branch, and cite it again", cited.commit, target.Name()))
	}
	if len(private) == 0 {
		return cited, nil
	}
	rewritten, err := target.Scrub(ctx, mirror.Scrubbing{
		Tips: []string{cited.commit}, Known: append([]string{tip}, cited.dropped...), Private: private.Contain, Tracked: tip,
	})
	if len(rewritten) > 0 {
		r.Log.Note("%s adds `copy` or `cache` paths, so its commits were rewritten without them", cited.commit)
	}
	cited.commit = rewritten.Of(cited.commit)
	return cited, err
}

// bringUpToDate commits a merge with the tip. No agent is there to resolve its conflicts, so they stand.
func (r *run) bringUpToDate(ctx context.Context, tip string, work mirror.Work, merge mirror.Merge) (lane.Captured, error) {
	message := r.upToDateMessage()
	if merge.Replayed {
		message = r.workMessage()
	}
	commit, err := r.workspace.Target.Result(ctx, tip, work, merge, message)
	return lane.Captured{Work: mirror.Work{Base: tip, Commit: commit}, Unresolved: merge.Conflicts}, err
}
