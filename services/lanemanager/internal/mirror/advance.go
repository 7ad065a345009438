package mirror

import (
	"cmp"
	"context"
	"slices"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// advance is one move of a target, as all of its watches need to know it.
type advance struct {
	from, to string
	rewound  bool
	// commits are the new ones, and paths those that changed.
	commits, paths map[string]bool
}

// Pending lists the paths of the tip that must change before it can hold work which it does not hold now.
func (m *Mirror) Pending(ctx context.Context, tip string, work Work, merge Merge) ([]string, error) {
	changes, err := m.changesOf(ctx, &v1.Permit{OldCommit: tip, NewCommit: cmp.Or(merge.Tree, work.Commit)})
	paths := slices.Clone(merge.Conflicts)
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths, err
}

// MayHaveLanded reports whether a move of the target bears on work with the given pending paths. Git is
// asked once for each move, however many cards wait. The caller must have its turn.
func (m *Mirror) MayHaveLanded(ctx context.Context, from, to string, work Work, pending []string) (bool, error) {
	if m.advance.from != from || m.advance.to != to {
		latest, err := m.readAdvance(ctx, from, to)
		if err != nil {
			return false, err
		}
		m.advance = latest
	}
	touched := slices.ContainsFunc(pending, func(path string) bool { return m.advance.paths[path] })
	return touched || m.advance.rewound || m.advance.commits[work.Commit], nil
}

func (m *Mirror) readAdvance(ctx context.Context, from, to string) (advance, error) {
	a := advance{from: from, to: to, commits: map[string]bool{}, paths: map[string]bool{}}
	out, err := m.Git.Run(ctx, "rev-list", "--left-right", from+"..."+to)
	if err != nil {
		return a, err
	}
	for line := range strings.FieldsSeq(out) {
		a.commits[line[1:]], a.rewound = true, a.rewound || line[0] == '<'
	}
	changes, err := m.changesOf(ctx, &v1.Permit{OldCommit: from, NewCommit: to})
	for _, change := range changes {
		a.paths[change.Path] = true
	}
	return a, err
}
