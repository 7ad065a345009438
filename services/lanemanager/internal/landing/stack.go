package landing

import (
	"cmp"
	"context"
	"errors"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// layer is one candidate, merged on top of the target's tip and the layers before it.
type layer struct {
	*fleetv1.Candidate
	// commit is what the target would move to, if it landed this layer and no later one.
	commit string
	// replayed says that the candidate's own commit would bring back what was dropped from the target.
	replayed bool
}

// stack is candidates merged one after another, with no work tree.
type stack struct {
	tip    string
	layers []layer
}

// at returns the commit that holds the first n layers.
func (s stack) at(n int) string {
	if n == 0 {
		return s.tip
	}
	return s.layers[n-1].commit
}

// cards returns the keys of the cards of the first n layers.
func (s stack) cards(n int) []string {
	keys := make([]string, n)
	for i := range keys {
		keys[i] = s.layers[i].GetCard()
	}
	return keys
}

// pile merges candidates onto a tip. One that is there already, or that conflicts with the tip, is reported. One
// that conflicts only after others is left for the next landing, unless they are a wave, which then goes no further.
func (l *landing) pile(ctx context.Context, tip string, candidates []*fleetv1.Candidate) (stack, error) {
	target, s := l.workspace.Target, stack{tip: tip}
	for _, candidate := range candidates {
		top, work := s.at(len(s.layers)), workOf(candidate.GetHandoff())
		merge, landed, err := compare(ctx, target, top, candidate.GetHandoff())
		switch {
		case err != nil:
			return s, err
		case landed && top == tip:
			l.Log.Note("%s has the work of %s already, at %s", target.Name(), candidate.GetCard(), tip)
			l.landed(tip, candidate.GetCard())
		case landed:
			s.layers = append(s.layers, layer{Candidate: candidate, commit: top})
		case merge.Conflicted && (top == tip || l.together()):
			l.Log.Note("%s conflicts with %s, in %q", candidate.GetCard(), top, merge.Conflicts)
			report := &fleetv1.LandingReport{Result: fleetv1.LandingResult_LANDING_RESULT_CONFLICT, Paths: assignment.Texts(merge.Conflicts)}
			if err := l.blame(ctx, s, len(s.layers), candidate, report); err != nil || l.together() {
				return stack{tip: tip}, err
			}
		case !merge.Conflicted:
			l.Log.Note("%s, at %s, merges cleanly with %s", candidate.GetCard(), work.Commit, top)
			commit, err := l.result(ctx, top, candidate, merge)
			if err != nil {
				return s, err
			}
			s.layers = append(s.layers, layer{Candidate: candidate, commit: commit, replayed: merge.Replayed})
		}
	}
	return s, nil
}

// result makes the commit that lands a candidate on top, which always has the trailers of its card and run.
func (l *landing) result(ctx context.Context, top string, candidate *fleetv1.Candidate, merge mirror.Merge) (string, error) {
	target, handoff, card := l.workspace.Target, candidate.GetHandoff(), candidate.GetCard()
	tree := cmp.Or(merge.Tree, handoff.GetCommit()+"^{tree}")
	if l.task.GetWorkspace().GetStyle() == v1.MergeStyle_MERGE_STYLE_SQUASH {
		return target.Commit(ctx, tree, mirror.Message(candidate.GetTitle(), card, handoff.GetRun()), top)
	}
	if merge.FastForward && !target.Names(ctx, handoff.GetCommit(), card) {
		merge = mirror.Merge{Tree: tree}
	}
	return target.Result(ctx, top, workOf(handoff), merge, mirror.Message("Land "+card+": "+candidate.GetTitle(), card, handoff.GetRun()))
}

// blame reports a candidate that does not go on top of the first n layers. In a wave its agent goes on from
// those, which have not landed, so they are kept under a ref.
func (l *landing) blame(ctx context.Context, s stack, n int, candidate *fleetv1.Candidate, report *fleetv1.LandingReport) error {
	report.Cards, report.After, report.Commit = []string{candidate.GetCard()}, s.cards(n), s.at(n)
	if l.together() && n > 0 {
		report.Ref = mirror.RunRef(l.GetId(), "wave")
		if err := l.workspace.Target.Keep(ctx, map[string]string{report.GetRef(): report.GetCommit()}); err != nil && !errors.Is(err, mirror.ErrOnlyInMirror) {
			return err
		}
	}
	l.reports = append(l.reports, report)
	return nil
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
