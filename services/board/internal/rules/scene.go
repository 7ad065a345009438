package rules

import (
	"cmp"
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
)

// Scene is what decides whether a ready card can start: the board, its active cards, and the tenant's
// agents and lane hosts.
type Scene struct {
	Board  *v1.Board
	Agents []Worker
	Hosts  []*v1.LaneHost
	// Active lists the cards that are being run or landed, or are queued for a recheck or a landing.
	Active []Claim
}

// Worker is an agent with the slots that its live runs hold, on any board.
type Worker struct {
	*v1.Agent
	Slots []int32
}

// Claim is a card's hold on its areas.
type Claim struct {
	Card  string
	Step  Step
	Areas []string
}

// Running returns how many runs the board has.
func (s *Scene) Running() int { return len(s.InStep(StepRunning)) }

// InStep returns the keys of the active cards that are at any of the steps, in order.
func (s *Scene) InStep(steps ...Step) []string {
	var keys []string
	for _, claim := range s.Active {
		if slices.Contains(steps, claim.Step) {
			keys = append(keys, claim.Card)
		}
	}
	return keys
}

// FreeLanes returns how many more runs the board may have.
func (s *Scene) FreeLanes() int { return max(Lanes(s.Board)-s.Running(), 0) }

// StaffedColumns returns the agent columns that an agent which is not paused may work.
func (s *Scene) StaffedColumns() []string {
	return slices.DeleteFunc(AgentColumns(s.Board), func(column string) bool { return s.whyUnstaffed(column) != nil })
}

// FreeColumns returns the agent columns for which an agent has room now.
func (s *Scene) FreeColumns() []string {
	return slices.DeleteFunc(AgentColumns(s.Board), func(column string) bool { return s.freeWorker(column) == nil })
}

// Take gives a ready card to the least busy agent that may work its column, and notes that in the scene.
// It returns the agent with the slot that the run holds, or why the card cannot start now.
func (s *Scene) Take(card, column string, areas []string) (*v1.Agent, int32, *v1.Wait) {
	if why := cmp.Or(s.whyUnstaffed(column), s.whyAreaBusy(card, areas), s.whyFull(column)); why != nil {
		return nil, 0, why
	}
	worker, slot := s.freeWorker(column), int32(0)
	if worker.GetConcurrency() > 0 {
		for slot = 1; slices.Contains(worker.Slots, slot); {
			slot++
		}
	}
	worker.Slots = append(worker.Slots, slot)
	s.Active = append(s.Active, Claim{Card: card, Step: StepRunning, Areas: areas})
	return worker.Agent, slot, nil
}

// TakeLane gives a queued recheck a lane, if one is free.
func (s *Scene) TakeLane(card string) bool {
	i := slices.IndexFunc(s.Active, func(claim Claim) bool { return claim.Card == card && claim.Step == StepRecheck })
	if i < 0 || s.FreeLanes() == 0 {
		return false
	}
	s.Active[i].Step = StepRunning
	return true
}

// AreaBusy reports whether a working card claims an area that overlaps the given ones.
func (s *Scene) AreaBusy(card string, areas []string) bool { return s.whyAreaBusy(card, areas) != nil }

func (s *Scene) freeWorker(column string) *Worker {
	var best *Worker
	for i := range s.Agents {
		worker := &s.Agents[i]
		_, paused := s.Board.GetRunner().GetPausedAgents()[worker.GetName()]
		full := worker.GetConcurrency() > 0 && len(worker.Slots) >= int(worker.GetConcurrency())
		if !paused && !full && mayWork(s.Board, worker.Agent, column) && (best == nil || len(worker.Slots) < len(best.Slots)) {
			best = worker
		}
	}
	return best
}

func mayWork(b *v1.Board, agent *v1.Agent, key string) bool {
	column := Column(b, key)
	holds := func(capability string) bool { return slices.Contains(agent.GetCapabilities(), capability) }
	lacks := func(capability string) bool { return !holds(capability) }
	switch {
	case column.GetAgent() != "":
		return column.GetAgent() == agent.GetName()
	case len(b.GetAgents()) > 0 && !slices.Contains(b.GetAgents(), agent.GetName()):
		return false
	}
	anyOf := column.GetRequires().GetAny()
	return !slices.ContainsFunc(column.GetRequires().GetAll(), lacks) && (len(anyOf) == 0 || slices.ContainsFunc(anyOf, holds))
}

// Claim is the last word on whether a card may start now. It returns the agent, which is nil for a recheck,
// and its slot. A manual tick does not need the runner.
func (s *Scene) Claim(c *v1.Card, unmet int, manual bool) (*v1.Agent, int32, error) {
	switch step := StepOf(s.Board, c); {
	case unmet > 0:
	case step == StepRecheck && s.TakeLane(c.GetKey()):
		return nil, 0, nil
	case step == StepRun && (manual || Starting(s.Board)):
		agent, slot, why := s.Take(c.GetKey(), c.GetColumn(), c.GetAreas())
		if why != nil {
			return nil, 0, rpc.Refuse("NOT_READY", "card %q cannot start: %s", c.GetKey(), why.GetMessage())
		}
		return agent, slot, nil
	}
	return nil, 0, rpc.Refuse("NOT_READY", "card %q cannot start now", c.GetKey())
}
