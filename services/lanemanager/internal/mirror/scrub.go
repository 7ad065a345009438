package mirror

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Scrubbing says which commits to rewrite, and what to leave out of them.
type Scrubbing struct {
	// The commits are those that Tips reach and Known does not.
	Tips, Known []string
	// Private says whether a path is one that no commit may add, unless the commit or tree Tracked has it.
	Private func(path string) bool
	Tracked string
}

// Rewritten maps commits to their replacements.
type Rewritten map[string]string

// Of returns a commit's replacement, or the commit itself if it has none.
func (r Rewritten) Of(commit string) string {
	if replacement, ok := r[commit]; ok {
		return replacement
	}
	return commit
}

// Scrub rewrites commits, if any of them adds a private path, so that none does.
func (m *Mirror) Scrub(ctx context.Context, s Scrubbing) (Rewritten, error) {
	commits, err := m.Git.Input(revisions(s.Tips, s.Known)).Run(ctx, "rev-list", "--topo-order", "--reverse", "--stdin")
	if err != nil || commits == "" {
		return nil, err
	}
	leaked, err := m.leaked(ctx, commits, s)
	if err != nil || len(leaked) == 0 {
		return nil, err
	}
	rewritten := Rewritten{}
	for commit := range strings.FieldsSeq(commits) {
		if rewritten[commit], err = m.rewrite(ctx, commit, leaked, rewritten); err != nil {
			return nil, err
		}
	}
	return rewritten, nil
}

// leaked lists the private paths that commits add.
func (m *Mirror) leaked(ctx context.Context, commits string, s Scrubbing) ([]string, error) {
	added, err := m.Git.Input(commits+"\n").List(ctx,
		"diff-tree", "--stdin", "-r", "-m", "--root", "-z", "--name-only", "--no-commit-id", "--diff-filter=A")
	if added = slices.DeleteFunc(added, func(name string) bool { return !s.Private(name) }); err != nil || len(added) == 0 {
		return nil, err
	}
	tracked, err := m.Git.List(ctx, "ls-tree", "-r", "-z", "--name-only", s.Tracked)
	slices.Sort(tracked)
	return slices.DeleteFunc(added, func(name string) bool {
		_, found := slices.BinarySearch(tracked, name)
		return found
	}), err
}

// rewrite returns a commit like the given one, without the leaked paths and with rewritten parents.
func (m *Mirror) rewrite(ctx context.Context, commit string, leaked []string, rewritten Rewritten) (string, error) {
	tree, err := m.treeWithout(ctx, commit, leaked)
	if err != nil {
		return "", err
	}
	var original strings.Builder
	if err := m.Git.Stream(ctx, &original, "cat-file", "commit", commit); err != nil {
		return "", err
	}
	header, message, _ := strings.Cut(original.String(), "\n\n")
	lines := []string{"tree " + tree}
	for line := range strings.SplitSeq(header, "\n") {
		// A signature is dropped, since it would no longer hold.
		switch key, value, _ := strings.Cut(line, " "); key {
		case "parent":
			lines = append(lines, "parent "+rewritten.Of(value))
		case "author", "committer", "encoding":
			lines = append(lines, line)
		}
	}
	return m.Git.Input(strings.Join(lines, "\n")+"\n\n"+message).Run(ctx, "hash-object", "-t", "commit", "-w", "--stdin")
}

func (m *Mirror) treeWithout(ctx context.Context, commit string, names []string) (string, error) {
	index := filepath.Join(m.Dir, "scrub-"+rand.Text())
	defer os.Remove(index)
	git := m.Git.With("GIT_INDEX_FILE=" + index)
	if err := git.Do(ctx, "read-tree", commit); err != nil {
		return "", err
	}
	var removals []Change
	for _, name := range names {
		removals = append(removals, Change{Path: name, Mode: "0", Object: strings.Repeat("0", len(commit))})
	}
	if err := git.Input(IndexEntries(removals)).Do(ctx, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return git.Run(ctx, "write-tree")
}
