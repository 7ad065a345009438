package lane

import (
	"context"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/drainboard/drainboard/pkg/gitrepo"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// snapshot brings the lane-manager's index up to date with the agent's files, and returns its tree.
func (c *capture) snapshot(ctx context.Context) (string, error) {
	var staged []mirror.Change
	var found scan
	var both errgroup.Group
	both.Go(func() error {
		staged = c.staged(ctx)
		return nil
	})
	both.Go(func() (err error) {
		found, err = c.scan(ctx, c.Private)
		return err
	})
	if err := both.Wait(); err != nil {
		return "", err
	}
	forced, amendments := c.sortStaged(staged)
	amendments = c.withMovedPins(amendments)
	for {
		nested := slices.DeleteFunc(c.without(c.Leftovers, found.nested), func(dir string) bool {
			return slices.ContainsFunc(amendments, func(a mirror.Change) bool { return a.Path == dir && a.Status != 'D' })
		})
		if len(nested)+len(amendments) == 0 {
			break
		}
		err := c.amend(ctx, amendments, nested)
		if amendments = nil; err == nil {
			found, err = c.scan(ctx, c.Private)
		}
		if err != nil {
			return "", err
		}
	}
	if err := updateIndex(ctx, c.git(), c.without(c.Leftovers, found.deleted), "--force-remove"); err != nil {
		return "", err
	}
	if err := updateIndex(ctx, c.git(), c.without(c.Leftovers, append(found.written, forced...)), "--add", "--replace"); err != nil {
		return "", err
	}
	return c.git().Run(ctx, "write-tree")
}

// staged returns how the agent's index differs from the start, or nothing if it has none that can be read.
func (c *capture) staged(ctx context.Context) []mirror.Change {
	if index := mirror.ReadText(c.agentIndex()); index == "" || index == mirror.ReadText(c.index()) {
		return nil
	}
	changes, _ := mirror.ParseChanges(c.git().With("GIT_INDEX_FILE="+c.agentIndex()).
		List(ctx, "diff-index", "--cached", "-z", "--raw", "--ignore-submodules=none", c.Start.Files()))
	return changes
}

// sortStaged picks out what the files alone do not show: ignored files that the agent added by force,
// and as amendments to the index, files that it stopped tracking and submodules that it moved.
func (c *capture) sortStaged(staged []mirror.Change) (forced []string, amendments []mirror.Change) {
	for _, change := range staged {
		stamp := c.stamp(change.Path)
		switch {
		case change.Status == 'U':
			c.Unmerged = append(c.Unmerged, change.Path)
		case change.Status == 'A' && c.Private.Contain(change.Path):
		case change.Mode == mirror.GitlinkMode:
			if change.Status == 'M' || strings.Contains(mirror.ReadText(c.Dir(), ".gitmodules")+"\n", "path = "+change.Path+"\n") {
				amendments = append(amendments, change)
			}
		case change.Status == 'D' && (stamp != Stamp{} || change.OldMode == mirror.GitlinkMode):
			amendments = append(amendments, change)
		case change.Status == 'A' && stamp != Stamp{} && stamp.Mode != fs.ModeDir:
			forced = append(forced, change.Path)
		}
	}
	return forced, amendments
}

// amend applies amendments, and moves the history out of nested repositories so that their files are captured.
func (c *capture) amend(ctx context.Context, amendments []mirror.Change, nested []string) error {
	for _, dir := range nested {
		kept := filepath.Join(filepath.Dir(c.mirror.Dir), "nested", c.Run, rand.Text()+".git")
		if err := os.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(c.Dir(), dir, ".git"), kept); err != nil {
			return err
		}
		c.note("%s was a repository of its own: its files are captured, and its history is kept in %s", dir, kept)
	}
	return c.git().Input(mirror.IndexEntries(amendments)).Do(ctx, "update-index", "-z", "--replace", "--index-info")
}

func updateIndex(ctx context.Context, git gitrepo.Git, names []string, how ...string) error {
	if len(names) == 0 {
		return nil
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	return git.Input(strings.Join(names, "\x00")+"\x00").Do(ctx, slices.Concat([]string{"update-index"}, how, []string{"-z", "--stdin"})...)
}
