package mirror

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/durable"
)

// journal is a move of a checked-out target. Files and ref cannot move as one, so it is written first
// and erased once the move is whole. One that is found says that some files may have moved.
type journal struct {
	Worktree worktree
	Old, New string
}

func (t *Target) journalFile() string {
	return filepath.Join(t.Dir, fmt.Sprintf("move-%x", sha256.Sum256([]byte(t.Name()))))
}

func (t *Target) writeJournal(entry journal) error { return durable.Save(t.journalFile(), entry) }

// eraseJournal may fail: a journal that matches no permit is harmless.
func (t *Target) eraseJournal() { _ = os.Remove(t.journalFile()) }

func (t *Target) readJournal() (entry journal, found bool) {
	found = durable.Load(t.journalFile(), &entry) == nil
	return entry, found
}

// Interrupted reports whether this very move was begun and cut short, so that some files may have moved.
func (t *Target) Interrupted(permit *v1.Permit) bool {
	entry, found := t.readJournal()
	return found && entry.Old == permit.GetOldCommit() && entry.New == permit.GetNewCommit()
}

// ReleaseLocks removes the locks that an interrupted move left in the user's repository, and no one else's.
func (t *Target) ReleaseLocks() {
	t.moving.Lock()
	defer t.moving.Unlock()
	entry, found := t.readJournal()
	if !found || !t.holdsIndex(entry.Worktree) {
		return
	}
	// Git writes the new value into a branch's lock, and locks the HEAD that points at it in the same transaction.
	if branchLock := filepath.Join(t.Info.GitDir, t.ref()+".lock"); ReadLine(branchLock) == entry.New {
		_ = os.Remove(entry.Worktree.file("HEAD.lock"))
		_ = os.Remove(branchLock)
	}
	t.unlockIndex(entry.Worktree)
}

// adoptArrived stages, in the draft index, the files that an interrupted move had already updated.
// It returns the changes that are still to be made.
func (t *Target) adoptArrived(ctx context.Context, w worktree, changes []Change) ([]Change, error) {
	probeFile := t.journalFile() + ".index"
	defer os.Remove(probeFile)
	probe := w.git(t.host).With("GIT_INDEX_FILE=" + probeFile)
	if err := probe.Input(IndexEntries(changes)).Do(ctx, "update-index", "-z", "--index-info"); err != nil {
		return nil, err
	}
	differing, err := probe.List(ctx, "ls-files", "-z", "--modified")
	if err != nil {
		return nil, err
	}
	slices.Sort(differing)
	var arrived, pending []Change
	for _, change := range changes {
		_, differs := slices.BinarySearch(differing, change.Path)
		if differs || change.Status == 'D' && slices.Contains(w.occupants(change.Path), change.Path) {
			pending = append(pending, change)
		} else {
			arrived = append(arrived, change)
		}
	}
	draft := w.git(t.host).With("GIT_INDEX_FILE=" + w.file(draftIndex))
	return pending, draft.Input(IndexEntries(arrived)).Do(ctx, "update-index", "-z", "--index-info")
}
