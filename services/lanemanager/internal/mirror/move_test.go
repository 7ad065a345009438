package mirror

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func (b *bench) permit() *v1.Permit {
	return &v1.Permit{OldCommit: b.work.Base, NewCommit: b.work.Commit}
}

func (b *bench) move() error { return b.Move(b.t.Context(), b.permit(), "", "land") }

// state is all that a person could see change.
func (b *bench) state() string {
	return strings.Join([]string{b.repo.Git("show-ref", "--head"), b.repo.Git("status", "--short", "--ignored"), b.repo.Git("diff", "HEAD")}, "\n")
}

func (b *bench) wantLanded() {
	b.t.Helper()
	litter := must(filepath.Glob(filepath.Join(b.Info.GitDir, "*.[ld][or]*")))(b.t)
	if tip, status := b.repo.Git("rev-parse", "main"), b.repo.Git("status", "--short"); tip != b.work.Commit || status != "" || len(litter) > 0 {
		b.t.Errorf("main is at %s, want %s; status %q; left behind %v", tip, b.work.Commit, status, litter)
	}
}

func TestMoveChangesNothingThatIsInTheWay(t *testing.T) {
	t.Parallel()
	for commands, want := range map[string]string{
		"write changed mine":                                 "changed",
		"write changed mine; add changed":                    "changed",
		"write changed mine; add changed; write changed old": "changed",
		"write removed mine":                                 "removed",
		"rm changed; reset":                                  "changed",
		"write dir/added.log ignored":                        "dir/added.log",
		"write dir mine":                                     "overwrite dir in",
		"write dir/added.log/inside mine":                    "dir/added.log/inside",
		"bisect start":                                       "bisect",
		"merge --no-ff --no-commit work":                     "merge",
		"write .git/index.lock theirs":                       "index.lock",
	} {
		t.Run(commands, func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			b.run(commands)
			before := b.state()

			way, ok := errors.AsType[*ObstructedError](b.Way(t.Context(), b.permit()))
			if !ok || !strings.Contains(way.Message, want) {
				t.Errorf("the way: %v; want %q", way, want)
			}
			if err := b.move(); err == nil || b.state() != before {
				t.Errorf("the move: %v\nbefore:\n%s\nafter:\n%s", err, before, b.state())
			}
			if theirs := want == "index.lock"; exists(b.Info.GitDir, "index.lock") != theirs {
				t.Errorf("the index's lock should exist only if it is theirs")
			}
		})
	}
}

func TestMoveIsACompareAndSwap(t *testing.T) {
	t.Parallel()
	for _, commands := range []string{"reset --hard HEAD~", "commit --allow-empty -m mine", "reset --hard HEAD~; switch --detach"} {
		b := newBench(t)
		b.run(commands)
		before := b.state()
		if err := b.move(); err == nil || b.state() != before {
			t.Errorf("after %q: %v\n%s", commands, err, b.state())
		}
	}
}

func TestMoveIgnoresAFileThatWasOnlyTouched(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	must(0, os.Chtimes(filepath.Join(b.repo.Dir, "changed"), time.Time{}, time.Now().Add(-time.Hour)))(t)
	must(0, b.move())(t)
	b.wantLanded()
}

func TestInterruptedMoveRollsForward(t *testing.T) {
	t.Parallel()
	for name, commands := range map[string]string{
		"before any file":  "",
		"after some files": "write changed new; write dir/added.log new",
		"after the index":  "read-tree -m -u main work",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			b.run(commands)
			b.crash()

			b.ReleaseLocks()
			must(0, b.move())(t)

			b.wantLanded()
			if b.Interrupted(b.permit()) {
				t.Error("the journal is still there")
			}
		})
	}
}

// crash leaves what a move does when its processes are killed.
func (b *bench) crash() {
	w := *must(b.checkout(b.t.Context()))(b.t)
	must(0, errors.Join(b.writeJournal(journal{Worktree: w, Old: b.work.Base, New: b.work.Commit}), b.lockIndex(w)))(b.t)
	b.run("write .git/refs/heads/main.lock " + b.work.Commit + "; write .git/HEAD.lock x; write .git/" + draftIndex + ".lock x")
}

func TestRollingForwardSparesLaterEditsAndOthersLocks(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("write dir/added.log new; write changed mine")
	b.crash()
	b.ReleaseLocks()
	if err := b.move(); err == nil || b.repo.Read("changed") != "mine\n" {
		t.Errorf("the move: %v; the edit: %q", err, b.repo.Read("changed"))
	}

	b.run("write .git/index.lock theirs")
	b.ReleaseLocks()
	if !exists(b.Info.GitDir, "index.lock") {
		t.Error("someone else's lock was removed")
	}
}
