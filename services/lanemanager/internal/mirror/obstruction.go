package mirror

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// lockPatience outlasts the short locks that editors and shell prompts take on the index.
const lockPatience = 2 * time.Second

// ObstructedError reports that a person's files or git operation are in the way of a move.
type ObstructedError struct {
	Message string
	// Signs are files. The obstruction stays until one of them changes.
	Signs []string
}

func (e *ObstructedError) Error() string { return e.Message }

func obstructed(signs []string, format string, args ...any) error {
	return &ObstructedError{Message: fmt.Sprintf(format, args...), Signs: signs}
}

// Signs are the files that change when a local target moves. The first is its loose ref.
func (t *Target) Signs() []string {
	var signs []string
	for _, name := range []string{t.ref(), "packed-refs", "reftable/tables.list"} {
		signs = append(signs, filepath.Join(t.Info.GitDir, name))
	}
	return signs
}

// Way returns an *ObstructedError if the move could not be made now. It changes nothing.
func (t *Target) Way(ctx context.Context, move *v1.Permit) error {
	w, err := t.checkout(ctx)
	if err != nil || w == nil {
		return err
	}
	if err := w.whenUnlocked(func() bool { return !exists(w.file("index.lock")) }); err != nil {
		return err
	}
	changes, err := t.changesOf(ctx, move)
	if err != nil {
		return err
	}
	return t.wayOf(ctx, *w, changes)
}

func (t *Target) wayOf(ctx context.Context, w worktree, changes []Change) error {
	edited, err := t.edited(ctx, w, changes)
	if err != nil {
		return err
	}
	return w.inTheWay(append(edited, w.occupied(changes)...))
}

// whenUnlocked repeats try until it succeeds, or the index has been locked for too long.
func (w worktree) whenUnlocked(try func() bool) error {
	for deadline := time.Now().Add(lockPatience); !try(); time.Sleep(10 * time.Millisecond) {
		if lock := w.file("index.lock"); time.Now().After(deadline) {
			return obstructed([]string{lock, w.file("HEAD")}, "git is busy in %s: let it finish or, if none is running, remove %s", w.Root, lock)
		}
	}
	return nil
}

// edited lists the incoming paths that have staged or unstaged edits, and any unresolved conflict.
func (t *Target) edited(ctx context.Context, w worktree, changes []Change) ([]string, error) {
	incoming := map[string]bool{}
	for _, change := range changes {
		incoming[change.Path] = true
	}
	entries, err := w.git(t.host).List(ctx,
		"--no-optional-locks", "status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=all")
	var edited []string
	for _, entry := range entries {
		if len(entry) > 3 && (incoming[entry[3:]] || strings.Contains(entry[:2], "U")) {
			edited = append(edited, entry[3:])
		}
	}
	return edited, err
}

// occupied lists the files that are where new ones must go. Git would overwrite those that are ignored.
func (w worktree) occupied(changes []Change) []string {
	leaving := map[string]bool{}
	for _, change := range changes {
		leaving[change.Path] = change.Status == 'D'
	}
	var occupied []string
	for _, change := range changes {
		if change.Status == 'A' || change.Status == 'T' {
			occupied = append(occupied, slices.DeleteFunc(w.occupants(change.Path), func(name string) bool {
				return leaving[name] || change.Status == 'T' && name == change.Path
			})...)
		}
	}
	return occupied
}

// occupants lists the files at or under name, or the one that stands where a parent directory must.
func (w worktree) occupants(name string) []string {
	parent := ""
	for part := range strings.SplitSeq(name, "/") {
		parent = path.Join(parent, part)
		if stat, err := os.Lstat(filepath.Join(w.Root, parent)); err != nil {
			return nil
		} else if !stat.IsDir() {
			return []string{parent}
		}
	}
	var files []string
	_ = fs.WalkDir(os.DirFS(w.Root), name, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			files = append(files, file)
		}
		return nil
	})
	return files
}

func (w worktree) inTheWay(names []string) error {
	const named = 10
	if len(names) == 0 {
		return nil
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	signs := []string{w.file("index"), w.file("HEAD")}
	for _, name := range names[:min(len(names), named)] {
		signs = append(signs, filepath.Join(w.Root, name))
	}
	list := strings.Join(names[:min(len(names), named)], ", ")
	if len(names) > named {
		list += fmt.Sprintf(" and %d more", len(names)-named)
	}
	return obstructed(signs, "landing would overwrite %s in %s: commit, stash or move what is in the way", list, w.Root)
}
