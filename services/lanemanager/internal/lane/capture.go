package lane

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// Handover is what a lane was like when its agent got it.
type Handover struct {
	Start Start
	// Private are the `copy` and `cache` paths, which no commit may add.
	Private   Paths
	Leftovers Leftovers
	// Run is the run's id, and Message that of the commit which takes what the agent left uncommitted.
	Run, Message string
}

// Captured is all that an agent left, as commits in the mirror.
type Captured struct {
	Work mirror.Work
	// Sides are the commits that Work does not reach, by a name that is valid in a ref.
	Sides map[string]string
	// Unmerged are the paths that the agent's index has as conflicts.
	Unmerged []string
	// Unresolved are conflicts that nobody has dealt with. One in a binary or a deleted file has no markers to show it.
	Unresolved []string
	// Notes tell of anything unusual that had to be done.
	Notes []string
}

type capture struct {
	*Lane
	Handover
	Captured
	target *mirror.Target
	// parents are the candidate's, and parentTree is the first one's.
	parents    []string
	parentTree string
	scrubbed   bool
}

// Capture makes commits of what is in a lane, once nothing runs there. It can be repeated after a crash.
func (l *Lane) Capture(ctx context.Context, target *mirror.Target, handover Handover) (Captured, error) {
	if stat, err := os.Lstat(l.Dir()); err != nil || !stat.IsDir() {
		return Captured{}, fmt.Errorf("the lane's directory %s was removed or replaced", l.Dir())
	}
	if err := removeIfAny(l.index() + ".lock"); err != nil {
		return Captured{}, err
	}
	c := &capture{Lane: l, Handover: handover, target: target}
	var tree string
	var both errgroup.Group
	both.Go(func() (err error) {
		tree, err = c.snapshot(ctx)
		return err
	})
	both.Go(func() error { return c.takeHistory(ctx) })
	err := both.Wait()
	if err != nil {
		return Captured{}, err
	}
	if c.scrubbed {
		c.note("the agent committed `copy` or `cache` paths, so its commits were rewritten without them")
	}
	if c.Work.Commit = c.parents[0]; tree != c.parentTree || len(c.parents) > 1 {
		if c.Work.Commit, err = target.Draft(ctx, tree, c.Message, c.parents...); err != nil {
			return Captured{}, err
		}
	}
	l.at = c.Work.Commit
	if c.Unresolved, err = c.untouchedConflicts(ctx, tree); err != nil {
		return Captured{}, err
	}
	return c.Captured, c.dropReachedSides(ctx)
}

// untouchedConflicts lists the conflicts that the lane was given, and that the agent neither changed nor staged.
func (c *capture) untouchedConflicts(ctx context.Context, tree string) ([]string, error) {
	if c.Start.Tree == "" || len(c.Unmerged) == 0 {
		return nil, nil
	}
	changed, err := c.mirror.Git.List(ctx, "diff-tree", "-r", "-z", "--name-only", c.Start.Tree, tree)
	return slices.DeleteFunc(slices.Clone(c.Unmerged), func(name string) bool { return slices.Contains(changed, name) }), err
}

func (c *capture) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// takeHistory brings the agent's commits into the mirror, and finds the candidate's parents and base.
func (c *capture) takeHistory(ctx context.Context) (err error) {
	given := []string{c.Start.Head}
	if c.Start.Merging {
		given = append(given, c.Start.Tip)
	}
	h := readHistory(c.gitDir(), readPackedRefs(c.givenTags()))
	known := []string{c.Start.Head, c.Start.Tip}
	maps.DeleteFunc(h.sides, func(_, object string) bool { return slices.Contains(known, object) })
	if tips := slices.Concat(h.parents, slices.Collect(maps.Values(h.sides))); len(h.sides) > 0 || len(tips) > 0 && !slices.Equal(h.parents, given) {
		if err := c.mirror.Import(ctx, filepath.Join(c.gitDir(), "objects"), tips, known); err != nil {
			return err
		}
		if err := c.mirror.ImportLFS(ctx, c.gitDir(), tips, known); err != nil {
			return err
		}
		if c.scrubbed, err = c.scrub(ctx, h, tips, known); err != nil {
			return err
		}
	}
	c.parents, c.Sides, c.Work.Base = h.parents, h.sides, c.Start.Tip
	if len(h.parents) > 0 && !slices.Equal(h.parents, given) {
		// The agent may have gone back past the tip, or aborted its merge. Then the work builds on something older.
		if c.Work.Base, err = c.mirror.MergeBase(ctx, c.Start.Tip, h.parents...); err != nil {
			return err
		}
	}
	if len(h.parents) == 0 || c.Work.Base == "" {
		// HEAD has nothing to do with the target, so only its files count.
		if len(h.parents) > 0 {
			h.add("heads/HEAD", h.parents[0])
		}
		c.parents, c.Work.Base = given, c.Start.Tip
	}
	c.parentTree, err = c.mirror.Git.Run(ctx, "rev-parse", c.parents[0]+"^{tree}")
	return err
}

// scrub points h at commits that add no private path, and reports whether any had to be rewritten.
func (c *capture) scrub(ctx context.Context, h history, tips, known []string) (bool, error) {
	if len(c.Private) == 0 {
		return false, nil
	}
	rewritten, err := c.mirror.Scrub(ctx, mirror.Scrubbing{Tips: tips, Known: known, Private: c.Private.Contain, Tracked: c.Start.Files()})
	if len(rewritten) == 0 {
		return false, err
	}
	for i, parent := range h.parents {
		h.parents[i] = rewritten.Of(parent)
	}
	for name, object := range h.sides {
		// An annotated tag would keep the old commit.
		commit, err := c.mirror.Git.Run(ctx, "rev-parse", object+"^{}")
		if err != nil {
			return false, err
		}
		h.sides[name] = rewritten.Of(commit)
	}
	return true, nil
}

func (c *capture) dropReachedSides(ctx context.Context) error {
	maps.DeleteFunc(c.Sides, func(_, object string) bool {
		return slices.Contains(c.parents, object) || c.mirror.Reaches(ctx, c.Work.Commit, []string{object})
	})
	return ctx.Err()
}
