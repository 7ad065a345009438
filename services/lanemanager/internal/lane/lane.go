// Package lane keeps the clones in which commands run: a pool of them for each mirror, recycled from card to card.
//
// A lane's .git belongs to whatever ran there, so git is never run with it. The lane-manager's own commands use
// the mirror, and an index that is kept outside the lane.
package lane

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/drainboard/drainboard/pkg/gitrepo"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

const (
	workDir = "work"
	// asideFile marks a lane that holds work which could not be captured. It is never used again.
	asideFile = "set-aside"
	// taintFile marks a lane whose cache must not be kept.
	taintFile = "tainted"
)

// Lane is one clone. It is used by one assignment at a time.
type Lane struct {
	home   string
	mirror *mirror.Mirror
	// at is the commit or tree that the index was last given. If clean, the files are just that and the cache.
	at    string
	clean bool
	cache Paths
	// spokenFor says that its last run held a conversation, which may want it again.
	spokenFor bool
}

// Dir is the lane's work tree.
func (l *Lane) Dir() string { return filepath.Join(l.home, workDir) }

func (l *Lane) path(name string) string { return filepath.Join(l.Dir(), name) }

func (l *Lane) index() string { return filepath.Join(l.home, "index") }

func (l *Lane) gitDir() string { return filepath.Join(l.Dir(), ".git") }

func (l *Lane) git() gitrepo.Git {
	git := l.mirror.Git.With("GIT_WORK_TREE="+l.Dir(), "GIT_INDEX_FILE="+l.index())
	git.Dir = l.Dir()
	return git
}

// Reset leaves the lane with the files of a commit or tree, its cache paths, and nothing else.
func (l *Lane) Reset(ctx context.Context, to string, cache Paths) error {
	wasClean := l.clean && slices.Equal(l.cache, cache)
	if wasClean && l.at == to {
		return nil
	}
	l.clean, l.cache = false, cache
	// A clean lane needs only the files that differ, and none of the others is looked at.
	if !wasClean || l.git().Do(ctx, "read-tree", "-m", "-u", to) != nil {
		if err := l.restore(ctx, to); err != nil {
			return err
		}
	}
	l.at, l.clean = to, true
	return nil
}

func (l *Lane) restore(ctx context.Context, to string) error {
	if stat, err := os.Lstat(l.Dir()); err == nil && !stat.IsDir() {
		if err := os.Remove(l.Dir()); err != nil {
			return err
		}
	}
	if err := errors.Join(os.MkdirAll(l.Dir(), 0o755), removeIfAny(l.index()+".lock")); err != nil {
		return err
	}
	tracked, err := l.git().List(ctx, "ls-files", "-z")
	if gitrepo.Status(err) != 0 {
		// The index is damaged. Without it, every file is written again.
		tracked, err = nil, os.Remove(l.index())
	}
	if err != nil {
		return err
	}
	kept := l.cache
	if l.marked(taintFile) {
		kept = nil
	}
	if err := sweep(l.Dir(), tracked, kept); err != nil {
		return err
	}
	if err := removeIfAny(filepath.Join(l.home, taintFile)); err != nil {
		return err
	}
	return l.git().Do(ctx, "read-tree", "--reset", "-u", to)
}

// Taint has the lane's next Reset remove its cache paths too, even if that comes after a restart.
func (l *Lane) Taint() error {
	l.clean = false
	return os.WriteFile(filepath.Join(l.home, taintFile), nil, 0o600)
}

// SetAside takes the lane with the given work tree out of use for good, with all that is in it.
func SetAside(dir string) error {
	l := Lane{home: filepath.Dir(dir)}
	// Renaming a file that is no longer needed works on a full disk too.
	if os.Rename(l.index(), filepath.Join(l.home, asideFile)) == nil {
		return nil
	}
	return os.WriteFile(filepath.Join(l.home, asideFile), nil, 0o600)
}

func (l *Lane) isAside() bool { return l.marked(asideFile) }

func (l *Lane) marked(file string) bool {
	_, err := os.Lstat(filepath.Join(l.home, file))
	return !errors.Is(err, fs.ErrNotExist)
}

func removeIfAny(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
