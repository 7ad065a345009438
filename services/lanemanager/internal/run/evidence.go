package run

import (
	"context"

	"github.com/drainboard/drainboard/pkg/glob"
	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/lane"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// runAtBase runs an evidence gate's command once more, at the base, with the candidate's test files laid over that.
func (r *run) runAtBase(ctx context.Context) error {
	contract := r.task.GetContract()
	if !contract.GetEvidence() || assignment.Failed(r.seen.GetHandles()[0].GetCommand()) {
		return nil
	}
	work := mirror.Work{Base: r.seen.GetBaseCommit(), Commit: r.checked()}
	overlaid, paths, err := r.workspace.Target.Overlay(ctx, work, func(path string) bool {
		return glob.IsTest(path) || glob.Covers(contract.GetWorkspace().GetTestFiles(), path)
	})
	if err != nil {
		return err
	}
	r.seen.TestFiles = assignment.Texts(paths)
	r.Log.Note("going back to the base, with %d test files of the candidate", len(paths))
	if err := r.lane.Reset(ctx, overlaid, r.workspace.Cache()); err != nil {
		return err
	}
	r.seen.AtBase, err = r.shell.Ready(ctx, r.workspace, r.lane, lane.Start{Head: overlaid, Tip: work.Base})
	if r.seen.BaseUnready = assignment.Failed(r.seen.GetAtBase()); err != nil || r.seen.GetBaseUnready() {
		return err
	}
	r.seen.AtBase, err = r.shell.Check(ctx, "the tests at the base", contract.GetCriteria()[0].GetCommand())
	return err
}
