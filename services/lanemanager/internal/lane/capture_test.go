package lane_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestCaptureTakesAllOfTheWork(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ script, changes, sides string }{
		"nothing":                    {"touch README.md", "", ""},
		"an edit of the same size":   {"echo two > dir/file", "M dir/file", ""},
		"a deletion and a mode":      {"rm README.md; chmod +x dir/file", "D README.md M dir/file", ""},
		"a file become a directory":  {"rm README.md; mkdir README.md; touch README.md/a", "D README.md A README.md/a", ""},
		"a directory become a link":  {"rm -r dir; ln -s /etc dir", "A dir D dir/file", ""},
		"no ignored file":            {"touch a.log", "", ""},
		"one committed by force":     {"touch a.log; git add -f a.log; git commit -qm a", "A a.log", ""},
		"one only staged by force":   {"touch a.log; git add -f a.log", "A a.log", ""},
		"one no longer tracked":      {"git rm -q --cached kept.log", "D kept.log", ""},
		"an edit hidden from git":    {"git update-index --assume-unchanged dir/file; echo x > dir/file", "M dir/file", ""},
		"a detached HEAD":            {"git switch -q --detach; touch a; git add a; git commit -qm a; touch b", "A a A b", ""},
		"packed refs and objects":    {"touch a; git add a; git commit -qm a; git gc -q", "A a", ""},
		"a nested repository":        {"git init -q n; git init -q n/m; touch n/a n/m/b", "A n/a A n/m/b", ""},
		"one added as a gitlink":     {"git init -q n; touch n/a; git -C n add a; git -C n -c user.name=a -c user.email=a@b commit -qm a; git add -A; git commit -qm n", "A n/a", ""},
		"no .git":                    {"rm -rf .git; touch a", "A a", ""},
		"a new history":              {"git switch -q --orphan o; git checkout -q main -- .; touch a; git add a; git commit -qm a", "A a", "heads/HEAD heads/o"},
		"a branch that was left":     {"git switch -qc x/y; touch a; git add a; git commit -qm a; git switch -q -; touch b", "A b", "heads/x-y"},
		"a branch that was merged":   {"git switch -qc x; touch a; git add a; git commit -qm a; git switch -qc y; git commit -q --allow-empty -m b", "A a", ""},
		"two stashes":                {"echo x > dir/file; git stash -q; touch a; git stash -qu", "", "stash/0 stash/1"},
		"no private path":            {": > .gitignore; mkdir -p a/deps; touch .env a/deps/x", "M .gitignore", ""},
		"work on an older commit":    {"git reset -q --hard HEAD~; touch a", "A a", ""},
		"a name that is not UTF-8":   {`touch "$(printf 'a\377')"`, `A "a\377"`, ""},
		"a name that is a pathspec":  {"touch ':(exclude)*' ./-a", "A -a A :(exclude)*", ""},
		"a worktree in the lane too": {"git worktree add -q --detach w; git -C w commit -q --allow-empty -m w; rm -r w", "", "worktrees/w"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			b.sh(test.script)
			// The second is what a restart does.
			for range 2 {
				got := b.capture()
				if changes := b.git("diff-tree", "-r", "--name-status", got.Work.Base, got.Work.Commit); changes != test.changes {
					t.Errorf("changes %q, want %q", changes, test.changes)
				}
				if sides := strings.Join(slices.Sorted(maps.Keys(got.Sides)), " "); sides != test.sides {
					t.Errorf("sides %q, want %q", sides, test.sides)
				}
				b.git("merge-base", "--is-ancestor", got.Work.Base, got.Work.Commit)
				b.git(append([]string{"rev-list", "--objects", "--quiet", got.Work.Commit}, slices.Collect(maps.Values(got.Sides))...)...)
			}
		})
	}
}

func TestCaptureRunsNothingThatTheAgentConfigured(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	ran := filepath.Join(t.TempDir(), "ran")
	b.sh(`git init -q nested; touch a nested/b; git add a; git commit -qm a; echo '* filter=x diff=x' > .gitattributes
		for repo in . nested; do for key in filter.x.clean filter.x.smudge diff.x.textconv core.fsmonitor; do
			git -C $repo config $key 'touch ` + ran + `'
		done; done
		printf '#!/bin/sh\ntouch ` + ran + `' > .git/hooks/post-index-change; chmod +x .git/hooks/*`)

	must(0, b.lane.Reset(t.Context(), b.capture().Work.Commit, nil))(t)

	if _, err := os.Stat(ran); err == nil {
		t.Error("it ran")
	}
}

func TestCommittedPrivatePathsAreRewrittenAway(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.sh(`echo secret > .env; touch a; git add -f a .env; git commit -qm first; git tag -am t t
		git rm -q --cached .env; touch b; git add b; git commit -qm second
		git switch -qc side; git add -f .env; git commit -qm side; git switch -q -
		echo secret > .env; git stash -qa`)

	got := b.capture()

	if subjects := b.git("log", "--format=%s", got.Work.Base+".."+got.Work.Commit); subjects != "second first" {
		t.Errorf("commits %q", subjects)
	}
	objects := b.git(append([]string{"rev-list", "--objects", got.Work.Commit}, slices.Collect(maps.Values(got.Sides))...)...)
	if strings.Contains(objects, ".env") || len(got.Sides) != 2 || len(got.Notes) != 1 {
		t.Errorf("sides %v, notes %q, objects %s", got.Sides, got.Notes, objects)
	}
}

func TestLeftoversOfSetupAreWorkOnlyIfChangedAgain(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.sh("echo setup > dir/file; rm README.md; mkdir out; touch out/a out/b; git init -q vendored")
	b.handover.Leftovers = must(b.lane.NoteLeftovers(t.Context(), b.Private()))(t)
	b.sh("echo agent > out/b; touch out/c; git add -A; git commit -qm all")

	got := b.capture()

	if changes := b.git("diff-tree", "-r", "--name-status", got.Work.Base, got.Work.Commit); changes != "A out/b A out/c" {
		t.Errorf("changes %q", changes)
	}
}
