package lanemanager_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

const landed = fleetv1.LandingResult_LANDING_RESULT_LANDED

func (s *server) work() *fleetv1.RunObservation {
	s.t.Helper()
	return s.do(s.run("touch a"))
}

func TestUnsettledPermitIsAskedOfGitFirst(t *testing.T) {
	t.Parallel()
	for _, moved := range []bool{true, false} {
		s := newServer(t)
		work := s.work()
		if moved {
			s.repo.Git("merge", work.GetCommit())
		}
		landing := s.land(work)
		landing.GetLand().GetWorkspace().Check = "false"
		landing.GetLand().Permit = &v1.Permit{OldCommit: work.GetBaseCommit(), NewCommit: work.GetCommit(), Cards: []string{"c"}}

		s.order(landing)

		seen := s.landed(1)
		permits := s.until("the landing to be let go", idle).permits
		if seen.GetResult() != landed || s.repo.Git("rev-parse", "main") != work.GetCommit() || moved != (len(permits) == 0) {
			t.Errorf("moved %v: got %v after permits %v", moved, seen, permits)
		}
	}
}

func TestTargetStaysWithoutAPermit(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	work := s.work()
	s.change(func(state *state) { state.refusal = status.Error(codes.NotFound, "canceled") })

	s.order(s.land(work))

	s.until("the request", func(state state) bool { return len(state.permits) == 1 })
	s.order(s.run("true"))
	s.observed(2)
	if end := s.until("the landing to be let go", idle); s.repo.Has("main", "a") || len(end.landings) > 0 {
		t.Errorf("main is at %s; reported %v", s.repo.Git("rev-parse", "main"), end.landings)
	}
}

func TestPushWithNoAnswerIsSettledByAskingAgain(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.repo.Git("switch", "--detach")
	work := s.work()
	// The remote takes the push, and goes away before it can say so.
	away := filepath.Join(drainboardtest.Dir(t), "away")
	s.repo.Write(".git/hooks/update", "#!/bin/sh\ngit update-ref $1 $3; mv "+drainboardtest.Quote(s.repo.Dir)+" "+drainboardtest.Quote(away)+"; kill -KILL $PPID")
	landing := s.land(work)
	landing.GetLand().Workspace = &v1.Workspace{Repository: "file://" + s.repo.Dir, Target: "main"}

	s.order(landing)

	doubt := s.until("the doubt", func(state state) bool { return strings.Contains(string(state.log), "not known whether") })
	if err := os.Rename(away, s.repo.Dir); err != nil || len(doubt.landings) > 0 {
		t.Fatalf("%v; reported in doubt: %v", err, doubt.landings)
	}
	if seen := s.landed(1); seen.GetResult() != landed || seen.GetCommit() != work.GetCommit() {
		t.Errorf("got %v", seen)
	}
}
