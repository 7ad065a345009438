package lanemanager_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager"
)

func idle(state state) bool { return len(state.status.GetAssignments()) == 0 }

func TestObservationIsResentUnchangedAfterARestart(t *testing.T) {
	t.Parallel()
	s, latch := newServer(t), drainboardtest.NewLatch(t)
	s.change(func(state *state) { state.refusal = status.Error(codes.Unavailable, "down") })
	s.order(s.run(latch.Arrive() + `; echo "$DRAINBOARD_TOKEN"; touch a`))
	first := s.observed(2)

	s.stop()
	err := filepath.WalkDir(s.config.Dir, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "the-run's-token") {
			return errors.New("the token is in " + path)
		}
		return err
	})
	s.change(func(state *state) { state.refusal, state.runs = nil, nil })
	s.start()

	if again := s.observed(1); err != nil || !proto.Equal(first, again) || first.GetCommit() == "" || len(latch.Arrivals()) != 1 {
		t.Errorf("%d starts, %v\nfirst %v\nthen %v", len(latch.Arrivals()), err, first, again)
	}
}

func TestFinishedRunIsNeverStartedAgain(t *testing.T) {
	t.Parallel()
	s, latch := newServer(t), drainboardtest.NewLatch(t)
	s.change(func(state *state) { state.refusal = status.Error(codes.InvalidArgument, "no") })
	stale := s.run(latch.Arrive() + "; touch a")
	s.order(stale)
	refused := s.observed(1)
	s.until("the run to be let go", idle)

	s.order(stale, s.run("true"))
	s.observed(2)
	s.until("the run to be let go", idle)
	s.stop()
	s.start()
	s.order(stale, s.run("true"))
	s.observed(3)

	if s.until("the run to be let go", idle); len(latch.Arrivals()) != 1 || !s.repo.Has(refused.GetRef(), "a") {
		t.Errorf("%d starts of %v", len(latch.Arrivals()), refused)
	}
}

func TestRestartDuringHandlesKeepsTheCandidate(t *testing.T) {
	t.Parallel()
	s, latch := newServer(t), drainboardtest.NewLatch(t)
	s.order(s.run("touch a", &v1.Criterion{Handle: &v1.Criterion_Command{Command: "test ! -e junk && touch junk && " + latch.Hold()}}))
	latch.Await()

	s.stop()
	s.start()
	latch.Await()
	latch.Release()

	if seen := s.observed(1); len(seen.GetWriteSet()) != 1 || len(seen.GetHandles()) != 1 || seen.GetHandles()[0].GetCommand().GetExitStatus() != 0 {
		t.Errorf("got %v", seen)
	}
}

func TestUnlistedRunIsStoppedAndReported(t *testing.T) {
	t.Parallel()
	s, latch := newServer(t), drainboardtest.NewLatch(t)
	s.order(s.run("touch a; " + latch.Hold()))
	latch.Await()

	s.order()

	if seen := s.observed(1); !seen.GetStopped() || seen.GetAgent().GetExitStatus() != 143 || !s.repo.Has(seen.GetRef(), "a") {
		t.Errorf("got %v", seen)
	}
}

func TestLostSupervisorStillYieldsTheWork(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.order(unconfined(s.run("touch a; kill -KILL $PPID; sleep 60")))

	if seen := s.observed(1); seen.GetFault().GetKind() != fleetv1.FaultKind_FAULT_KIND_LOST || !s.repo.Has(seen.GetRef(), "a") {
		t.Errorf("got %v", seen)
	}
}

func TestLaneThatCannotBeCapturedIsKept(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.order(s.run("touch precious; rm README.md; mkfifo README.md"))
	seen := s.observed(1)
	s.until("the run to be let go", idle)
	s.stop()
	s.start()
	s.order(s.run("true"), s.run("true"))
	s.observed(3)

	_, err := os.Stat(filepath.Join(seen.GetLane(), "precious"))
	if fault := seen.GetFault(); err != nil || fault.GetKind() != fleetv1.FaultKind_FAULT_KIND_CAPTURE || !strings.Contains(fault.GetMessage(), seen.GetLane()) {
		t.Errorf("got %v; the file: %v", seen, err)
	}
}

func TestHostProblemClearsByItself(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	if err := os.WriteFile(filepath.Join(s.config.Dir, "assignments"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	s.order(s.run("true"))

	if seen := s.observed(1); seen.GetFault().GetKind() != fleetv1.FaultKind_FAULT_KIND_HOST {
		t.Errorf("got %v", seen)
	}
	s.until("the problem", func(state state) bool { return state.status.GetProblem() != "" })
	s.until("its end", func(state state) bool { return state.status.GetProblem() == "" })
}

func TestDirectoryServesOneLaneManager(t *testing.T) {
	t.Parallel()
	if err := lanemanager.Run(t.Context(), newServer(t).config); err == nil || !strings.Contains(err.Error(), "another lane-manager") {
		t.Errorf("got %v", err)
	}
}

func TestAnotherHostTakesUpEarlierWork(t *testing.T) {
	t.Parallel()
	first, second := newServer(t), newServer(t)
	second.repo = first.repo
	first.order(first.run("touch a"))
	next := second.run("touch b")
	next.GetRun().Handoff = handoff(first.observed(1))

	second.order(next)

	if seen := second.observed(1); len(seen.GetWriteSet()) != 2 {
		t.Errorf("got %v", seen)
	}
}

func TestConflictWithNoMarkersStandsUntilTheAgentDealsWithIt(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	earlier := s.do(s.run(`printf 'mine\0' > image; echo edited > README.md`))
	s.repo.Git("rm", "README.md")
	s.advance("image", "theirs\x00")

	for script, want := range map[string]string{
		"true":                                "README.md image",
		"git add image":                       "README.md",
		`rm README.md; printf 'new\0' >image`: "",
	} {
		order := s.run(script)
		order.GetRun().Handoff = handoff(earlier)
		if got := strings.Join(s.do(order).GetConflictedPaths(), " "); got != want {
			t.Errorf("after %q: conflicts %q, want %q", script, got, want)
		}
	}
}
