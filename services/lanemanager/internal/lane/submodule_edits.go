package lane

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drainboard/drainboard/pkg/gitrepo"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// NoteLeftovers adds what set-up changed inside submodules to a handover's leftovers.
func (s Submodules) NoteLeftovers(ctx context.Context, handover Handover) error {
	edits, err := s.edits(ctx, handover.Start.Files(), handover.Private)
	for _, name := range edits {
		handover.Leftovers[name] = s.Lane.stamp(name)
	}
	return err
}

// Verify fails unless the commit that was just captured holds all that the agent did in submodules. It can hold
// only their pins, and a pin is of use only if others can fetch it.
func (s Submodules) Verify(ctx context.Context, handover Handover, commit string) error {
	const mostNamed = 10
	edits, err := s.edits(ctx, commit, handover.Private)
	if edits = s.Lane.without(handover.Leftovers, edits); err != nil || len(edits) == 0 {
		return err
	}
	return fmt.Errorf("it has changes inside a submodule (%s), and a card can change only which commit is pinned: make them in the submodule's own repository first",
		strings.Join(edits[:min(len(edits), mostNamed)], ", "))
}

// edits lists the files, git's own among them, in which the lane's submodules differ from what a tree pins.
func (s Submodules) edits(ctx context.Context, tree string, private Paths) ([]string, error) {
	if !s.Lane.mayHaveGitlinks() {
		return nil, nil
	}
	if err := os.MkdirAll(s.Lane.submoduleState(), 0o700); err != nil {
		return nil, err
	}
	edits, err := s.editsWithin(ctx, s.Target.Git, mirror.Submodule{Path: ".", Commit: tree, URL: s.Target.Origin(ctx)}, s.Lane.givenPins())
	return slices.DeleteFunc(edits, private.Contain), err
}

func (s Submodules) editsWithin(ctx context.Context, git gitrepo.Git, parent mirror.Submodule, given pins) ([]string, error) {
	found, err := within(ctx, git, parent)
	if err != nil {
		return nil, err
	}
	var all []string
	for _, sub := range found {
		edits, err := s.editsOf(ctx, sub, given)
		if err != nil {
			return nil, fmt.Errorf("submodule %s: %w", sub.Path, err)
		}
		all = append(all, edits...)
	}
	return all, nil
}

func (s Submodules) editsOf(ctx context.Context, sub mirror.Submodule, given pins) ([]string, error) {
	l := s.Lane
	if sub.URL != "" && !sub.Optional {
		if err := s.obtain(ctx, sub); err != nil {
			return nil, err
		}
	}
	if !l.isDirectory(sub.Path) && l.stamp(sub.Path) != (Stamp{}) {
		return []string{sub.Path}, nil
	}
	if entries, _ := os.ReadDir(l.path(sub.Path)); len(entries) == 0 {
		return nil, nil
	}
	if sub.URL == "" {
		return l.filesUnder(sub.Path)
	}
	head, edits := l.submoduleRefs(sub.Path, sub.Commit, given[sub.Path])
	if head != "" {
		sub.Commit = head
	}
	if err := s.obtain(ctx, sub); err != nil {
		return nil, err
	}
	files, err := l.changedFiles(ctx, sub)
	if err != nil {
		return nil, err
	}
	nested, err := s.editsWithin(ctx, s.Target.PinGit(), sub, given)
	return slices.Concat(edits, files, nested), err
}

// filesUnder lists all that is in the place of a gitlink which has no URL, and so no files of its own.
func (l *Lane) filesUnder(dir string) (names []string, err error) {
	err = filepath.WalkDir(l.path(dir), func(name string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, dir+strings.TrimPrefix(name, l.path(dir)))
		}
		return err
	})
	return names, err
}

// changedFiles lists the files of a submodule that differ from its commit, apart from those that it ignores.
func (l *Lane) changedFiles(ctx context.Context, sub mirror.Submodule) ([]string, error) {
	git := l.submoduleGit(sub.Path)
	if err := removeIfAny(l.submoduleIndex(sub.Path) + ".lock"); err != nil {
		return nil, err
	}
	if err := git.Do(ctx, "read-tree", "--reset", sub.Commit); err != nil {
		return nil, err
	}
	if err := git.Do(ctx, "update-index", "-q", "--ignore-submodules", "--refresh"); err != nil {
		return nil, err
	}
	found, err := scanWith(ctx, git, nil)
	names := slices.Concat(found.written, found.deleted, found.nested)
	for i := range names {
		names[i] = path.Join(sub.Path, names[i])
	}
	return names, err
}

// submoduleRefs returns a submodule's HEAD, if it has one. It also lists the files of HEAD, the branches and the
// stash where those are at none of the expected commits, nor at one that was fetched.
func (l *Lane) submoduleRefs(dir string, expected ...string) (head string, moved []string) {
	gitDir := path.Join(dir, ".git")
	if link, ok := strings.CutPrefix(mirror.ReadLine(l.path(gitDir)), "gitdir: "); ok {
		gitDir = path.Join(dir, link)
	}
	if !l.isDirectory(gitDir) {
		return "", nil
	}
	if parents := readHistory(l.path(gitDir), nil).parents; len(parents) > 0 {
		if head = parents[0]; !slices.Contains(expected, head) {
			moved = append(moved, path.Join(gitDir, "HEAD"))
		}
	}
	refs := readRefs(l.path(gitDir))
	for ref, object := range refs {
		if strings.HasPrefix(ref, "refs/remotes/") {
			expected = append(expected, object)
		}
	}
	for ref, object := range refs {
		if (ref == "refs/stash" || strings.HasPrefix(ref, "refs/heads/")) && object != head && !slices.Contains(expected, object) {
			moved = append(moved, path.Join(gitDir, ref))
		}
	}
	return head, moved
}

// withMovedPins adds to amendments the submodules in which the agent checked out another commit, as `git add` would.
func (c *capture) withMovedPins(amendments []mirror.Change) []mirror.Change {
	given := c.givenPins()
	for dir, commit := range given {
		removed := slices.ContainsFunc(amendments, func(a mirror.Change) bool { return a.Path == dir && a.Status == 'D' })
		if removed || given.enclose(dir) {
			continue
		}
		head, moved := c.submoduleRefs(dir, commit)
		if head != "" && head != commit && len(c.without(c.Leftovers, moved[:1])) > 0 {
			amendments = append(amendments, mirror.Change{Status: 'M', Path: dir, Mode: mirror.GitlinkMode, Object: head})
		}
	}
	return amendments
}

// enclose reports whether a path is inside one of the submodules.
func (p pins) enclose(name string) bool {
	for name = path.Dir(name); name != "."; name = path.Dir(name) {
		if p[name] != "" {
			return true
		}
	}
	return false
}
