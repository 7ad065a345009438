package lanemanager_test

import (
	"testing"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func reviewing(order *fleetv1.Assignment, earlier *fleetv1.RunObservation) *fleetv1.Assignment {
	task := order.GetRun()
	task.Handoff, task.Contract.ReadOnly, task.Contract.ReadOnlyColumn = handoff(earlier), true, true
	return order
}

func TestReviewersWritingIsKeptAndNeverChecked(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	earlier := s.work()
	s.advance("later", "")
	untouched := command("test -e a -a ! -e notes -a ! -e later")

	for name, order := range map[string]*fleetv1.Assignment{
		"in a lane": s.run("test $(git diff --name-only main) = a && rm a && touch notes", untouched),
		"outside":   s.cite(s.commitOn(earlier.GetCommit(), "notes", ""), untouched),
	} {
		seen := s.do(reviewing(order, earlier))

		if wantChecked(t, seen, "a"); seen.GetCommit() != earlier.GetCommit() || len(seen.GetExtraRefs()) != 1 || !s.repo.Has(seen.GetExtraRefs()[0], "notes") {
			t.Errorf("%s: got %v", name, seen)
		}
	}
}

func TestReviewersWithNoRepositoryEachGetACopyOfTheWork(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	order := s.run("touch a")
	order.GetRun().GetContract().Workspace = nil
	seen := s.do(order)

	for range 2 {
		order = reviewing(s.run("rm a", command("test -e a")), seen)
		order.GetRun().GetContract().Workspace = nil
		seen = s.do(order)
		wantChecked(t, seen, "")
	}
}

func TestPlannerRunsNoHandleAndMakesNoCandidate(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	order := reviewing(s.run(`echo "$DRAINBOARD_BOARD" > plan`, command("false"), &v1.Criterion{Handle: &v1.Criterion_Artifact{Artifact: "a"}}), nil)
	order.GetRun().GetContract().SkipHandles = true

	if seen := s.do(order); len(seen.GetHandles()) > 0 || seen.GetCommit() != "" || len(seen.GetExtraRefs()) != 1 || s.repo.Show(seen.GetExtraRefs()[0], "plan") != "b" {
		t.Errorf("got %v", seen)
	}
}
