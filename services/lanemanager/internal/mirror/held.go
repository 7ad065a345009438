package mirror

import (
	"context"
	"slices"
	"strings"
)

// lookBack is how many of the target's commits are searched for a squash that later commits have built on.
const lookBack = "20"

// Reaches reports whether every one of commits is an ancestor of tip, with at most one git.
func (m *Mirror) Reaches(ctx context.Context, tip string, commits []string) bool {
	commits = slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return commit == tip })
	if len(commits) == 0 {
		return true
	}
	beyond, err := m.Git.Input(revisions(commits, []string{tip})).Run(ctx, "rev-list", "--max-count=1", "--stdin")
	return err == nil && beyond == ""
}

// Holds reports whether work has landed by any means: a merge, a squash or a rebase.
func (t *Target) Holds(ctx context.Context, tip string, work Work) (bool, error) {
	merge, err := t.Merge(ctx, tip, work)
	if err != nil {
		return false, err
	}
	return t.Landed(ctx, tip, work, merge)
}

// Landed is Holds, for a caller that has the merge already. A conflict may be with edits that were
// made on top of the work after it was squashed, so the commits that touched those files are tried too.
func (t *Target) Landed(ctx context.Context, tip string, work Work, merge Merge) (bool, error) {
	if len(merge.Conflicts) == 0 {
		return merge.Held, nil
	}
	out, err := t.Git.Run(ctx, "--literal-pathspecs", "rev-list", "--max-count="+lookBack, tip, "^"+work.Base, "--", merge.Conflicts[0])
	if err != nil {
		return false, err
	}
	for commit := range strings.FieldsSeq(out) {
		if commit == tip {
			continue
		}
		if earlier, err := t.Merge(ctx, commit, work); err != nil || earlier.Held {
			return err == nil, err
		}
	}
	return false, nil
}
