package lanemanager_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// cite is a run with no agent.
func (s *server) cite(commit string, criteria ...*v1.Criterion) *fleetv1.Assignment {
	order := s.run("", criteria...)
	order.GetRun().Agent, order.GetRun().CitedCommit = nil, commit
	return order
}

// commitOn adds a file in a detached worktree, so that no ref reaches the commit.
func (s *server) commitOn(parent, file, content string) string {
	s.t.Helper()
	tree := drainboardtest.RepoAt(s.t, drainboardtest.Dir(s.t))
	s.repo.Git("worktree", "add", "--detach", tree.Dir, parent)
	tree.Write(file, content)
	return tree.Commit("Write " + file)
}

func (s *server) advance(file, content string) string {
	s.t.Helper()
	s.repo.Write(file, content)
	return s.repo.Commit("Write " + file)
}

func command(script string) *v1.Criterion {
	return &v1.Criterion{Handle: &v1.Criterion_Command{Command: script}}
}

// wantChecked checks that a run had no fault, changed just the given paths, and passed its one handle.
func wantChecked(t *testing.T, seen *fleetv1.RunObservation, writeSet string) {
	t.Helper()
	if seen.GetFault() != nil || string(bytes.Join(seen.GetWriteSet(), []byte(" "))) != writeSet || (seen.GetCommit() == "") != (writeSet == "") ||
		len(seen.GetHandles()) != 1 || seen.GetHandles()[0].GetCommand().GetExitStatus() != 0 {
		t.Fatalf("want %q changed and the handle passed, got %v", writeSet, seen)
	}
}

func TestCitedCommitIsKeptAndCheckedOnItsOwnBase(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	base, cited := s.repo.Git("rev-parse", "main"), s.commitOn("main", "a", "")
	s.advance("later", "")

	seen := s.do(s.cite(cited, command("test -e a -a ! -e later")))

	if wantChecked(t, seen, "a"); seen.GetBaseCommit() != base || s.repo.Git("rev-parse", seen.GetRef()) != cited || len(seen.GetDiff().GetPatch()) == 0 {
		t.Errorf("got %v", seen)
	}
}

func TestCitedCommitIsFoundOnAServerThatGivesOutOnlyRefs(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	cited := s.commitOn("main", "a", "")
	s.repo.Git("update-ref", "refs/changes/1", s.commitOn(cited, "b", ""))
	s.stop()
	s.config.Environ = append(s.config.Environ, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=protocol.version", "GIT_CONFIG_VALUE_0=0")
	s.start()
	order := s.cite(cited, command("test -e a"))
	order.GetRun().GetContract().GetWorkspace().Repository = "file://" + s.repo.Dir

	wantChecked(t, s.do(order), "a")
}

func TestCitedCommitThatIsNotOfThisRepositoryIsMissing(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.repo.Git("tag", "--message=Tag", "tag", s.commitOn("main", "a", ""))
	for name, commit := range map[string]string{
		"absent":       strings.Repeat("1", 40),
		"a SHA-256 id": strings.Repeat("1", 64),
		"unrelated":    s.repo.Git("commit-tree", "-m", "Unrelated", "main^{tree}"),
		"a tree":       s.repo.Git("rev-parse", "main^{tree}"),
		"a tag":        s.repo.Git("rev-parse", "tag"),
	} {
		for _, repository := range []string{s.repo.Dir, "file://" + s.repo.Dir} {
			order := s.cite(commit)
			order.GetRun().GetContract().GetWorkspace().Repository = repository
			if fault := s.do(order).GetFault(); fault.GetKind() != fleetv1.FaultKind_FAULT_KIND_COMMIT_MISSING || !strings.Contains(fault.GetMessage(), commit) {
				t.Errorf("%s, in %s: got %v", name, repository, fault)
			}
		}
	}
}

func TestCitingWhatTheTargetHasIsNoChange(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	squashed := s.commitOn("main", "squashed", "x")
	older := s.advance("squashed", "x")
	tip := s.advance("later", "")

	for _, commit := range []string{"", tip, older, squashed} {
		seen := s.do(s.cite(commit, command("test -e later")))
		if wantChecked(t, seen, ""); seen.GetBaseCommit() != tip {
			t.Errorf("citing %q: got %v", commit, seen)
		}
	}
}

func TestCitedCommitDoesNotBringBackWhatWasDropped(t *testing.T) {
	t.Parallel()
	for _, source := range []string{"the reflog", "a sighting", "the earlier work"} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			s := newServer(t)
			dropped := s.advance("secret", "")
			cited := s.commitOn(dropped, "a", "")
			s.advance("above", "")
			order := s.cite("", command("test -e a -a -e later -a ! -e secret"))
			if source != "the reflog" {
				order.GetRun().GetContract().GetWorkspace().Repository = "file://" + s.repo.Dir
			}
			switch source {
			case "a sighting":
				look := s.cite("")
				look.GetRun().GetContract().Workspace = order.GetRun().GetContract().GetWorkspace()
				s.do(look)
				s.stop()
				s.start()
			case "the earlier work":
				order.GetRun().Handoff = &v1.Handoff{BaseCommit: dropped, Commit: cited, Ref: "refs/drainboard/runs/1/candidate"}
				s.repo.Git("update-ref", order.GetRun().GetHandoff().GetRef(), cited)
			}
			s.repo.Git("reset", "--hard", dropped+"~")
			tip := s.advance("later", "")
			// Its author has pulled since.
			s.repo.Git("switch", "-c", "pushed", cited)
			s.repo.Git("merge", "main")
			s.repo.Git("switch", "main")
			order.GetRun().CitedCommit = s.repo.Git("rev-parse", "pushed")

			seen := s.do(order)

			if wantChecked(t, seen, "a"); s.repo.Git("rev-parse", seen.GetRef()+"^@") != tip || len(seen.GetExtraRefs()) != 1 {
				t.Errorf("got %v", seen)
			}
		})
	}
}

func TestEarlierWorkThatAPersonOnlyTriedIsNotDropped(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	earlier := s.work()
	s.repo.Git("merge", earlier.GetCommit())
	s.repo.Git("reset", "--hard", "HEAD~")
	order := s.cite(s.commitOn(earlier.GetCommit(), "b", ""), command("true"))
	order.GetRun().Handoff = handoff(earlier)

	wantChecked(t, s.do(order), "a b")
}

func TestCitedCommitThatLacksABlockersWorkIsMergedWithTheTip(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	clean, conflicting := s.commitOn("main", "a", ""), s.commitOn("main", "schema", "mine\x00")
	blockers := []*v1.Blocker{{Key: "schema", Commit: s.advance("schema", "theirs\x00")}}

	order := s.cite(clean, command("test -e schema"))
	order.GetRun().Blockers = blockers
	wantChecked(t, s.do(order), "a")

	order = s.cite(conflicting)
	order.GetRun().Blockers = blockers
	seen := s.do(order)
	if !slices.Equal(seen.GetConflictedPaths(), []string{"schema"}) {
		t.Errorf("got %v", seen)
	}

	order = s.cite("")
	order.GetRun().Handoff = handoff(seen)
	if again := s.do(order); !slices.Equal(again.GetConflictedPaths(), []string{"schema"}) {
		t.Errorf("a recheck made the conflict go away: %v", again)
	}
}

func TestCrossedMergesHideNothingFromTheWriteSet(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	left, right := s.commitOn("main", "left", ""), s.commitOn("main", "right", "")
	s.repo.Git("merge", "--no-ff", left, right)

	// Each has both sides as parents, and the files of only one.
	for undone, kept := range map[string]string{"left": right, "right": left} {
		cited := s.repo.Git("commit-tree", "-m", "Undo", "-p", left, "-p", right, kept+"^{tree}")
		wantChecked(t, s.do(s.cite(cited, command("true"))), undone)
	}
}

func TestCitedCommitAddsNoPrivatePath(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	order := s.cite(s.commitOn(s.commitOn("main", ".env", "secret"), "a", ""), command("true"))
	order.GetRun().GetContract().GetWorkspace().Copy = []string{".env"}

	seen := s.do(order)

	if wantChecked(t, seen, "a"); strings.Contains(s.repo.Git("rev-list", "--objects", "--glob=refs/drainboard"), ".env") {
		t.Error("a run's ref holds .env")
	}
}

func TestCitedCommitIsReportedWhenSetupFails(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	cited := s.commitOn("main", "a", "")
	order := s.cite(cited, command("true"))
	order.GetRun().GetContract().GetWorkspace().Setup = "false"

	if seen := s.do(order); seen.GetSetup().GetExitStatus() != 1 || seen.GetCommit() != cited || len(seen.GetHandles()) > 0 {
		t.Errorf("got %v", seen)
	}
}

func TestCitedCommitThatCannotBeCheckedOutIsItsCardsFault(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.repo.Git("update-index", "--add", "--cacheinfo", "100644,"+s.repo.Git("rev-parse", "main:README.md")+","+strings.Repeat("long", 100))
	cited := s.repo.Git("commit-tree", "-m", "Long", "-p", "main", s.repo.Git("write-tree"))

	if seen := s.do(s.cite(cited)); seen.GetFault().GetKind() != fleetv1.FaultKind_FAULT_KIND_CAPTURE || seen.GetCommit() != "" {
		t.Errorf("got %v", seen)
	}
}
