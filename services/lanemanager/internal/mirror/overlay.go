package mirror

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// Overlay makes a commit of work's base with only some of its changes: those to the paths that pick accepts,
// which it returns too.
func (t *Target) Overlay(ctx context.Context, work Work, pick func(path string) bool) (commit string, paths []string, err error) {
	all, err := t.changesOf(ctx, &v1.Permit{OldCommit: work.Base, NewCommit: work.Commit})
	changes := slices.DeleteFunc(slices.Clone(all), func(change Change) bool { return !pick(change.Path) })
	if err != nil || len(changes) == 0 {
		return work.Base, nil, err
	}
	dir, err := os.MkdirTemp(t.Dir, "overlay-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(dir)
	git := t.Git.With("GIT_INDEX_FILE=" + filepath.Join(dir, "index"))
	if err := git.Do(ctx, "read-tree", work.Base); err != nil {
		return "", nil, err
	}
	if err := git.Input(IndexEntries(changes)).Do(ctx, "update-index", "-z", "--index-info"); err != nil {
		return "", nil, err
	}
	tree, err := git.Run(ctx, "write-tree")
	if err != nil {
		return "", nil, err
	}
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	commit, err = t.Draft(ctx, tree, "Lay tests over their base\n", work.Base)
	return commit, paths, err
}
