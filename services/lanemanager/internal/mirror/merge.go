package mirror

import (
	"context"
	"slices"
	"strings"

	"github.com/drainboard/drainboard/pkg/gitrepo"
)

// Work is a card's change: a commit, and the commit of the target that it builds on.
type Work struct{ Base, Commit string }

// Merge is what comes of putting work together with the target's tip.
type Merge struct {
	// Held says that the tip has the work already. Then nothing else is set.
	Held bool
	// FastForward says that the work's commit is the result. Then nothing else is set.
	FastForward bool
	// Replayed says that the target no longer has the work's base. The result has only the card's own change,
	// and must not have the work's commit as a parent, or it would bring back what was dropped.
	Replayed bool
	// Tree is the result, with markers where it conflicts.
	Tree string
	// Conflicted says whether it does. Conflicts are the paths, and Stages their index entries, ours being the work's.
	Conflicted        bool
	Conflicts, Stages []string
}

// Merge merges work with a tip, without a work tree.
func (t *Target) Merge(ctx context.Context, tip string, work Work) (Merge, error) {
	if tip == work.Commit {
		return Merge{Held: true}, nil
	}
	if tip == work.Base {
		return Merge{FastForward: true}, nil
	}
	common, err := t.MergeBase(ctx, tip, work.Commit)
	if err != nil || common == work.Commit {
		return Merge{Held: true}, err
	}
	kept := common == work.Base
	if !kept {
		if kept, err = t.IsAncestor(ctx, work.Base, tip); err != nil {
			return Merge{}, err
		}
	}
	if kept && common == tip {
		return Merge{FastForward: true}, nil
	}
	var merge Merge
	if kept {
		merge, err = t.mergeTrees(ctx, work.Commit, tip)
	} else {
		merge, err = t.Replay(ctx, tip, work.Commit, []string{work.Base})
	}
	if err != nil || merge.Conflicted {
		return merge, err
	}
	if held, err := t.changesNothing(ctx, merge.Tree, tip, work); err != nil || held {
		return Merge{Held: held}, err
	}
	return merge, nil
}

func (t *Target) mergeTrees(ctx context.Context, ours, theirs string) (Merge, error) {
	fields, err := t.Git.List(ctx, "merge-tree", "--write-tree", "--no-messages", "-z", ours, theirs)
	if len(fields) == 0 || err != nil && gitrepo.Status(err) != 1 {
		return Merge{}, err
	}
	merge := Merge{Tree: fields[0], Conflicted: err != nil, Stages: fields[1:]}
	for _, stage := range merge.Stages {
		_, path, _ := strings.Cut(stage, "\t")
		merge.Conflicts = append(merge.Conflicts, path)
	}
	merge.Conflicts = slices.Compact(merge.Conflicts)
	return merge, nil
}

// changesNothing reports whether merged is the tip's own tree. That says nothing about work which is empty.
func (t *Target) changesNothing(ctx context.Context, merged, tip string, work Work) (bool, error) {
	out, err := t.Git.Run(ctx, "rev-parse", tip+"^{tree}", work.Base+"^{tree}", work.Commit+"^{tree}")
	if err != nil {
		return false, err
	}
	trees := strings.Fields(out)
	return trees[0] == merged && trees[1] != trees[2], nil
}

// Result returns the commit that the target would move to. If the merge has conflicts, the commit has their markers.
func (t *Target) Result(ctx context.Context, tip string, work Work, merge Merge, message string) (string, error) {
	switch {
	case merge.Held:
		return tip, nil
	case merge.FastForward:
		return work.Commit, nil
	case merge.Replayed:
		return t.Commit(ctx, merge.Tree, message, tip)
	}
	return t.Commit(ctx, merge.Tree, message, tip, work.Commit)
}

// MergeBase returns the last commit that tip shares with any of the others, or "" if there is none.
func (m *Mirror) MergeBase(ctx context.Context, tip string, others ...string) (string, error) {
	common, err := m.Git.Run(ctx, append([]string{"merge-base", tip}, others...)...)
	if gitrepo.Status(err) == 1 {
		return "", nil
	}
	return common, err
}

// MergeBases returns the latest commits that two share. After merges that cross there is more than one.
func (m *Mirror) MergeBases(ctx context.Context, tip, commit string) ([]string, error) {
	common, err := m.Git.Run(ctx, "merge-base", "--all", tip, commit)
	if gitrepo.Status(err) == 1 {
		return nil, nil
	}
	return strings.Fields(common), err
}

// IsAncestor reports whether tip is commit, or descends from it.
func (m *Mirror) IsAncestor(ctx context.Context, commit, tip string) (bool, error) {
	if commit == tip {
		return true, nil
	}
	if !m.Has(ctx, commit) {
		return false, ctx.Err()
	}
	return m.Git.Test(ctx, "merge-base", "--is-ancestor", commit, tip)
}
