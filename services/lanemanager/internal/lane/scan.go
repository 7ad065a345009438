package lane

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/drainboard/drainboard/pkg/gitrepo"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// scan is how the lane's files differ from the lane-manager's index.
type scan struct {
	// written may include files that were only touched.
	written, deleted []string
	// nested are directories with a repository of their own, whose files git did not list.
	nested []string
}

// scan does the looking of `git add -A` in two halves at once. It starts nothing in a nested repository,
// and leaves out the private paths whatever .gitignore says.
func (l *Lane) scan(ctx context.Context, private Paths) (scan, error) {
	return scanWith(ctx, l.git(), private)
}

func scanWith(ctx context.Context, git gitrepo.Git, private Paths) (scan, error) {
	var changes []mirror.Change
	var untracked []string
	var both errgroup.Group
	both.Go(func() (err error) {
		changes, err = mirror.ParseChanges(git.List(ctx, "diff-files", "-z", "--raw", "--ignore-submodules=all"))
		return err
	})
	both.Go(func() (err error) {
		args := []string{"ls-files", "-z", "--others", "--exclude-standard"}
		for _, rule := range private.ignoreRules() {
			args = append(args, "--exclude="+rule)
		}
		untracked, err = git.List(ctx, args...)
		return err
	})
	var found scan
	if err := both.Wait(); err != nil {
		return found, err
	}
	for _, change := range changes {
		if change.Status == 'D' {
			found.deleted = append(found.deleted, change.Path)
		} else {
			found.written = append(found.written, change.Path)
		}
	}
	for _, name := range untracked {
		switch dir, isDir := strings.CutSuffix(name, "/"); {
		case private.Contain(dir):
		case isDir:
			found.nested = append(found.nested, dir)
		default:
			found.written = append(found.written, name)
		}
	}
	return found, nil
}

// Leftovers are the changes that set-up made. One is not the card's work unless it is changed again.
type Leftovers map[string]Stamp

// Stamp tells one state of a file from another. It is zero for a file that is not there.
type Stamp struct {
	Size, Modified int64
	Mode           fs.FileMode
}

func (l *Lane) stamp(name string) Stamp {
	stat, err := os.Lstat(filepath.Join(l.Dir(), name))
	switch {
	case err != nil:
		return Stamp{}
	case stat.IsDir():
		return Stamp{Mode: fs.ModeDir}
	}
	return Stamp{Size: stat.Size(), Modified: stat.ModTime().UnixNano(), Mode: stat.Mode()}
}

// NoteLeftovers notes what has changed since the lane was furnished, and has the lane's own git ignore it.
func (l *Lane) NoteLeftovers(ctx context.Context, private Paths) (Leftovers, error) {
	// Git tries each rule on each file. The rules are a courtesy: capture does not depend on them.
	const mostRules = 1000
	found, err := l.scan(ctx, private)
	if err != nil {
		return nil, err
	}
	leftovers, ignored := Leftovers{}, slices.Clone(private)
	for _, name := range slices.Concat(found.nested, found.written, found.deleted) {
		if leftovers[name] = l.stamp(name); len(ignored) < mostRules {
			ignored = append(ignored, literally(name))
		}
	}
	err = os.WriteFile(filepath.Join(l.gitDir(), "info", "exclude"), []byte(strings.Join(ignored.ignoreRules(), "\n")+"\n"), 0o644)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return leftovers, err
}

// without drops the names that are still as set-up left them.
func (l *Lane) without(leftovers Leftovers, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		stamp, left := leftovers[name]
		return left && stamp == l.stamp(name)
	})
}
