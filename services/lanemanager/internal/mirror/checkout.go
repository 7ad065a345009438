package mirror

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/gitrepo"
	"github.com/drainboard/drainboard/services/lanemanager/internal/durable"
)

// draftIndex is the copy of the user's index that is worked on, beside it so that it can be renamed into place.
const draftIndex = "index.drainboard"

// moveCheckout moves a branch together with the index and files of the worktree that has it checked out.
// It holds git's own locks on the index, HEAD and the branch throughout, so no command of the user's comes between.
func (t *Target) moveCheckout(ctx context.Context, w worktree, permit *v1.Permit, reason string) error {
	changes, err := t.changesOf(ctx, permit)
	if err != nil {
		return err
	}
	resumed := t.Interrupted(permit)
	entry := journal{Worktree: w, Old: permit.GetOldCommit(), New: permit.GetNewCommit()}
	if err := t.writeJournal(entry); err != nil {
		return err
	}
	if err := t.lockIndex(w); err != nil {
		return err
	}
	git := w.git(t.host)
	var syncing errgroup.Group
	syncing.Go(func() error { return durable.Sync(t.journalFile()) })
	err = transact(ctx, git, fmt.Sprintf("update %s %s %s", t.ref(), entry.New, entry.Old), reason, func() error {
		if !w.isOn(ctx, t.host, t.ref()) {
			return obstructed([]string{w.file("HEAD")}, "%s was switched to another branch during the landing", w.Root)
		}
		if err := errors.Join(t.draft(ctx, w, changes, resumed), syncing.Wait()); err != nil {
			return err
		}
		return w.switchFiles(ctx, git, entry)
	})
	t.unlockIndex(w)
	if err = cmp.Or(err, syncing.Wait()); err == nil {
		t.eraseJournal()
	}
	return err
}

// draft copies the index, and looks for what git would overwrite without a word: an ignored file, or a deletion.
func (t *Target) draft(ctx context.Context, w worktree, changes []Change, resumed bool) error {
	if err := CopyIndex(w.file("index"), w.file(draftIndex)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if resumed {
		var err error
		if changes, err = t.adoptArrived(ctx, w, changes); err != nil {
			return err
		}
	} else if slices.ContainsFunc(changes, func(c Change) bool { return c.Status == 'M' && !exists(w.Root, c.Path) }) {
		return t.wayOf(ctx, w, changes)
	}
	return w.inTheWay(w.occupied(changes))
}

// switchFiles updates the files and then the index. Git refuses, before it writes any, if one has been edited.
func (w worktree) switchFiles(ctx context.Context, git gitrepo.Git, entry journal) error {
	git = git.With("GIT_INDEX_FILE=" + w.file(draftIndex))
	readTree := []string{"read-tree", "-m", "-u", "--no-recurse-submodules", entry.Old, entry.New}
	if git.Do(ctx, readTree...) != nil {
		// A file that was only touched looks edited until the index is refreshed. Real edits fail again below.
		_ = git.Do(ctx, "update-index", "-q", "--ignore-submodules", "--refresh")
		if err := git.Do(ctx, readTree...); err != nil {
			return err
		}
	}
	return os.Rename(w.file(draftIndex), w.file("index"))
}

// transact has git verify and lock a ref update, calls during, and commits the update unless that fails.
func transact(ctx context.Context, git gitrepo.Git, update, reason string, during func() error) error {
	stdin, commands, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	replies, stdout := io.Pipe()
	var gitErr error
	var running sync.WaitGroup
	running.Go(func() {
		defer stdout.Close()
		gitErr = git.Reading(stdin).Stream(ctx, stdout, durably("update-ref", "-m", reason, "--stdin")...)
	})
	// Should a write fail, git sees its input end and aborts.
	_, _ = fmt.Fprintf(commands, "start\n%s\nprepare\n", update)
	committed := false
	for lines := bufio.NewScanner(replies); lines.Scan(); {
		if lines.Text() == "prepare: ok" {
			if err = during(); err == nil {
				_, _ = io.WriteString(commands, "commit\n")
			}
			_ = commands.Close()
		}
		committed = committed || lines.Text() == "commit: ok"
	}
	_ = commands.Close()
	running.Wait()
	if err = errors.Join(err, gitErr); err == nil && !committed {
		return errors.New("git update-ref ended without committing")
	}
	return err
}

// lockIndex takes git's lock on the index, with content by which it can be told from anyone else's.
func (t *Target) lockIndex(w worktree) error {
	var lock *os.File
	var err error
	if busy := w.whenUnlocked(func() bool {
		lock, err = os.OpenFile(w.file("index.lock"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return !errors.Is(err, fs.ErrExist)
	}); busy != nil {
		return busy
	} else if err != nil {
		return err
	}
	_, err = lock.WriteString(t.lockMark())
	if err = errors.Join(err, lock.Close()); err != nil {
		_ = os.Remove(lock.Name())
	}
	return err
}

func (t *Target) lockMark() string { return "locked by Drainboard: " + t.journalFile() }

func (t *Target) holdsIndex(w worktree) bool {
	return strings.TrimSpace(ReadText(w.file("index.lock"))) == t.lockMark()
}

func (t *Target) unlockIndex(w worktree) {
	for _, name := range []string{draftIndex, draftIndex + ".lock", "index.lock"} {
		_ = os.Remove(w.file(name))
	}
}

// CopyIndex copies an index with its time, without which git can miss an edit that keeps a file's size.
func CopyIndex(from, to string) error {
	stat, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, stat.Mode().Perm()), os.Chtimes(to, time.Time{}, stat.ModTime()))
}
