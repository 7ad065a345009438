package lane

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// revisions are the commits that tips reach and known does not.
type revisions struct{ tips, known []string }

// scrub rewrites the agent's commits, if any of them adds a private path, so that none does.
// It points h at the new commits, and reports whether there are any.
func (c *capture) scrub(ctx context.Context, h history, own revisions) (bool, error) {
	if len(c.Private) == 0 {
		return false, nil
	}
	commits, err := c.mirror.Git.Run(ctx, slices.Concat([]string{"rev-list", "--topo-order", "--reverse"}, own.tips, []string{"--not"}, own.known)...)
	if err != nil || commits == "" {
		return false, err
	}
	leaked, err := c.leaked(ctx, commits)
	if err != nil || len(leaked) == 0 {
		return false, err
	}
	rewritten := map[string]string{}
	for commit := range strings.FieldsSeq(commits) {
		if rewritten[commit], err = c.rewrite(ctx, commit, leaked, rewritten); err != nil {
			return false, err
		}
	}
	for i, parent := range h.parents {
		h.parents[i] = replaced(rewritten, parent)
	}
	for name, object := range h.sides {
		// An annotated tag would keep the old commit.
		commit, err := c.mirror.Git.Run(ctx, "rev-parse", object+"^{}")
		if err != nil {
			return false, err
		}
		h.sides[name] = replaced(rewritten, commit)
	}
	return true, nil
}

func replaced(rewritten map[string]string, commit string) string {
	if replacement, ok := rewritten[commit]; ok {
		return replacement
	}
	return commit
}

// leaked lists the private paths that commits add, apart from those that were tracked at the start.
func (c *capture) leaked(ctx context.Context, commits string) ([]string, error) {
	added, err := c.mirror.Git.Input(commits+"\n").List(ctx,
		"diff-tree", "--stdin", "-r", "-m", "--root", "-z", "--name-only", "--no-commit-id", "--diff-filter=A")
	if added = slices.DeleteFunc(added, func(name string) bool { return !c.Private.Contain(name) }); len(added) == 0 {
		return nil, err
	}
	tracked, err := c.mirror.Git.List(ctx, "ls-tree", "-r", "-z", "--name-only", c.Start.Files())
	slices.Sort(tracked)
	return slices.DeleteFunc(added, func(name string) bool {
		_, found := slices.BinarySearch(tracked, name)
		return found
	}), err
}

// rewrite returns a commit like the given one, without the leaked paths and with rewritten parents.
func (c *capture) rewrite(ctx context.Context, commit string, leaked []string, rewritten map[string]string) (string, error) {
	tree, err := c.treeWithout(ctx, commit, leaked)
	if err != nil {
		return "", err
	}
	var original strings.Builder
	if err := c.mirror.Git.Stream(ctx, &original, "cat-file", "commit", commit); err != nil {
		return "", err
	}
	header, message, _ := strings.Cut(original.String(), "\n\n")
	lines := []string{"tree " + tree}
	for line := range strings.SplitSeq(header, "\n") {
		// A signature is dropped, since it would no longer hold.
		switch key, value, _ := strings.Cut(line, " "); key {
		case "parent":
			lines = append(lines, "parent "+replaced(rewritten, value))
		case "author", "committer", "encoding":
			lines = append(lines, line)
		}
	}
	return c.mirror.Git.Input(strings.Join(lines, "\n")+"\n\n"+message).Run(ctx, "hash-object", "-t", "commit", "-w", "--stdin")
}

func (c *capture) treeWithout(ctx context.Context, commit string, names []string) (string, error) {
	index := filepath.Join(c.home, "scrub-index")
	defer os.Remove(index)
	git := c.git().With("GIT_INDEX_FILE=" + index)
	if err := git.Do(ctx, "read-tree", commit); err != nil {
		return "", err
	}
	if err := updateIndex(ctx, git, names, "--force-remove"); err != nil {
		return "", err
	}
	return git.Run(ctx, "write-tree")
}
