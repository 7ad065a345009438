package mirror

import (
	"context"
	"errors"
	"fmt"

	"github.com/drainboard/drainboard/pkg/gitrepo"
)

// ErrNotInRepository reports a cited commit that the workspace's repository does not have.
var ErrNotInRepository = errors.New("is not in the repository")

// Find has in the mirror a commit that someone made outside any lane.
func (t *Target) Find(ctx context.Context, commit string) error {
	if IsObjectID(commit) {
		if err := t.fetchCommit(ctx, commit); err != nil {
			return err
		}
		// An annotated tag's id would pass for its commit almost everywhere.
		if kind, _ := t.Git.Run(ctx, "cat-file", "-t", commit); kind == "commit" || ctx.Err() != nil {
			return ctx.Err()
		}
	}
	remedy := "commit it there, or push it there under any ref"
	if t.Remote() {
		remedy = "push it there under any ref"
	}
	return fmt.Errorf("commit %s %w %s: %s, and cite it again", commit, ErrNotInRepository, gitrepo.Shown(t.source()), remedy)
}

// fetchCommit fails only if the repository cannot be asked.
func (t *Target) fetchCommit(ctx context.Context, commit string) error {
	t.fetching.Lock()
	defer t.fetching.Unlock()
	if !t.Remote() {
		// Asking by id finds a commit that no ref reaches, such as a detached worktree's.
		if has, err := t.own.Test(ctx, "rev-parse", "--quiet", "--verify", commit+"^{object}"); !has {
			return err
		}
		return t.fetch(ctx, "--no-prune", commit)
	}
	if t.fetch(ctx, "--no-prune", commit) == nil {
		return nil
	}
	// Not every server gives out a commit by its id.
	return t.fetch(ctx, "--prune", "+refs/*:refs/cited/*")
}
