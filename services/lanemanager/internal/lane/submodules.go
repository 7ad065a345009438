package lane

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/drainboard/drainboard/pkg/gitrepo"
	"github.com/drainboard/drainboard/services/lanemanager/internal/durable"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// Fetch makes an empty directory into a bare repository that has a commit, from the first of sources that has it.
// An agent can write the sources, so it must be able to read and run no more than a command in the lane can.
type Fetch func(ctx context.Context, dir, commit string, sources []string) error

// Submodules looks after a lane's submodules. As with the lane, git is never run with the .git of one.
// For a lane with none, no method runs git.
type Submodules struct {
	Lane   *Lane
	Target *mirror.Target
	Fetch  Fetch
}

// pins maps the submodules that a lane was given, by their paths from its top, to their commits.
type pins map[string]string

// submoduleState is the directory, outside the lane, with its pins and an index for each submodule.
func (l *Lane) submoduleState() string { return filepath.Join(l.home, "submodules") }

func (l *Lane) pinsFile() string { return filepath.Join(l.submoduleState(), "pins") }

func (l *Lane) givenPins() pins {
	given := pins{}
	// A lane with no submodules has no such file.
	_ = durable.Load(l.pinsFile(), &given)
	return given
}

// mayHaveGitlinks looks in the index for the four bytes of a gitlink's mode. Other fields seldom have them.
func (l *Lane) mayHaveGitlinks() bool {
	return strings.Contains(mirror.ReadText(l.index()), "\x00\x00\xe0\x00")
}

func (l *Lane) submoduleIndex(dir string) string {
	return filepath.Join(l.submoduleState(), fmt.Sprintf("%x", sha256.Sum256([]byte(dir))))
}

func (l *Lane) submoduleGit(dir string) gitrepo.Git {
	git := l.mirror.PinGit().With("GIT_WORK_TREE="+l.path(dir), "GIT_INDEX_FILE="+l.submoduleIndex(dir))
	git.Dir = l.path(dir)
	return git
}

// isDirectory reports whether a path of the lane is a directory, with no link on the way to it.
func (l *Lane) isDirectory(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if !filepath.IsLocal(name) || !l.stamp(name).Mode.IsDir() {
			return false
		}
	}
	return true
}

// CheckOut fills the submodules of a lane that was just furnished, and theirs in turn, with the commits that are pinned.
func (s Submodules) CheckOut(ctx context.Context, start Start) error {
	if err := os.RemoveAll(s.Lane.submoduleState()); err != nil || !s.Lane.mayHaveGitlinks() {
		return err
	}
	if err := os.Mkdir(s.Lane.submoduleState(), 0o700); err != nil {
		return err
	}
	given := pins{}
	if err := s.checkOutAll(ctx, s.Target.Git, mirror.Submodule{Path: ".", Commit: start.Files(), URL: s.Target.Origin(ctx)}, given); err != nil {
		return err
	}
	return durable.Save(s.Lane.pinsFile(), given)
}

// within lists a parent's submodules, with their paths from the top of the lane.
func within(ctx context.Context, git gitrepo.Git, parent mirror.Submodule) ([]mirror.Submodule, error) {
	found, err := mirror.Submodules(ctx, git, parent.Commit, parent.URL)
	for i := range found {
		found[i].Path = path.Join(parent.Path, found[i].Path)
	}
	return found, err
}

func (s Submodules) checkOutAll(ctx context.Context, git gitrepo.Git, parent mirror.Submodule, given pins) error {
	found, err := within(ctx, git, parent)
	if err != nil {
		return err
	}
	for _, sub := range found {
		if sub.URL == "" || sub.Optional {
			continue
		}
		if err := s.checkOut(ctx, parent, sub); err != nil {
			return fmt.Errorf("check out submodule %s: %w", sub.Path, err)
		}
		given[sub.Path] = sub.Commit
		if err := s.checkOutAll(ctx, s.Target.PinGit(), sub, given); err != nil {
			return err
		}
	}
	return nil
}

// checkOut leaves a submodule as `git submodule update --init --depth=1` would.
func (s Submodules) checkOut(ctx context.Context, parent, sub mirror.Submodule) error {
	l := s.Lane
	if !l.isDirectory(sub.Path) {
		return errors.New("its path is not a directory")
	}
	if err := s.obtain(ctx, sub); err != nil {
		return err
	}
	// A `cache` path may have kept the last one.
	gitDir := l.path(path.Join(sub.Path, ".git"))
	if err := os.RemoveAll(gitDir); err != nil {
		return err
	}
	if err := l.submoduleGit(sub.Path).Do(ctx, "read-tree", "--reset", "-u", sub.Commit); err != nil {
		return err
	}
	remote := fmt.Sprintf("\n[remote \"origin\"]\n\turl = %s\n\tfetch = +refs/heads/*:refs/remotes/origin/*", quoted(sub.URL))
	err := writeGitDir(gitDir, l.submoduleIndex(sub.Path), map[string]string{
		"HEAD":                    sub.Commit,
		"shallow":                 sub.Commit,
		"config":                  l.mirror.SharedSettings + settings(s.Target.Identity) + remote,
		"objects/info/alternates": l.mirror.PinObjects(),
	})
	if err != nil {
		return err
	}
	config := l.path(path.Join(parent.Path, ".git", "config"))
	section := fmt.Sprintf("[submodule %s]\n\tactive = true\n\turl = %s\n", quoted(sub.Name), quoted(sub.URL))
	return os.WriteFile(config, []byte(mirror.ReadText(config)+section), 0o644)
}

// obtain has a submodule's commit in the mirror. The user's own copy of the submodule is asked before its URL.
func (s Submodules) obtain(ctx context.Context, sub mirror.Submodule) error {
	if s.Target.HasPin(sub.Commit) {
		return nil
	}
	sources := []string{sub.URL}
	own := filepath.Join(s.Target.Info.Root, sub.Path, ".git")
	if _, err := os.Stat(own); err == nil && s.Target.Info.Root != "" {
		sources = []string{own, sub.URL}
	}
	dir, err := os.MkdirTemp(s.Lane.submoduleState(), "fetch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := s.Fetch(ctx, dir, sub.Commit, sources); err != nil {
		return err
	}
	return s.Target.ImportPin(ctx, filepath.Join(dir, "objects"), sub.Commit)
}
