package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
)

// Worker is an agent with the slots that its live runs hold, on any board.
type Worker struct {
	*v1.Agent
	Slots []int32
}

// Outside reports whether the agent pulls its work from elsewhere.
func (w *Worker) Outside() bool { return w.GetKind() == v1.AgentKind_AGENT_KIND_EXTERNAL }

func (w *Worker) full() bool {
	return w.GetConcurrency() > 0 && len(w.Slots) >= int(w.GetConcurrency())
}

// takeSlot returns the slot of one more run: the lowest free one, or 0 if the agent has no ceiling.
func (w *Worker) takeSlot() (slot int32) {
	if w.GetConcurrency() > 0 {
		for slot = 1; slices.Contains(w.Slots, slot); {
			slot++
		}
	}
	w.Slots = append(w.Slots, slot)
	return slot
}

// CheckAgent fills in an agent's kind, and adds what is wrong with it among the tenant's other agents.
func CheckAgent(agent *v1.Agent, others []*v1.Agent, path string, problems *rpc.Violations) {
	agent.Kind = cmp.Or(agent.GetKind(), v1.AgentKind_AGENT_KIND_COMMAND)
	switch outside := agent.GetKind() == v1.AgentKind_AGENT_KIND_EXTERNAL; {
	case outside && (agent.GetCommand() != "" || len(agent.GetEnv()) > 0):
		problems.Add(path+".command", "an external agent runs elsewhere, so it has no `command` or `env`")
	case !outside && strings.TrimSpace(agent.GetCommand()) == "":
		problems.Add(path+".command", "an agent needs a command, or `kind: external` if it pulls work from elsewhere")
	case !outside && agent.GetPrincipal() != nil:
		problems.Add(path+".principal", "only an agent of `kind: external` has a principal")
	}
	for _, other := range others {
		if agent.GetPrincipal() != nil && other.GetName() != agent.GetName() && proto.Equal(other.GetPrincipal(), agent.GetPrincipal()) {
			problems.Add(path+".principal", "the agent %q has this principal already: give each agent its own", other.GetName())
		}
	}
}

func mayWork(b *v1.Board, agent *v1.Agent, key string) bool {
	column := Column(b, key)
	holds := func(capability string) bool { return slices.Contains(agent.GetCapabilities(), capability) }
	lacks := func(capability string) bool { return !holds(capability) }
	switch {
	case column.GetAgent() != "":
		return column.GetAgent() == agent.GetName()
	case !onBoard(b, agent):
		return false
	}
	anyOf := column.GetRequires().GetAny()
	return !slices.ContainsFunc(column.GetRequires().GetAll(), lacks) && (len(anyOf) == 0 || slices.ContainsFunc(anyOf, holds))
}

func onBoard(b *v1.Board, agent *v1.Agent) bool {
	return len(b.GetAgents()) == 0 || slices.Contains(b.GetAgents(), agent.GetName())
}

// Bidder returns an outside agent with the columns from which it may claim now, or why it can claim nothing.
func (s *Scene) Bidder(name string) (*Worker, []string, *v1.NoClaim) {
	i := slices.IndexFunc(s.Agents, func(w Worker) bool { return w.GetName() == name && w.Outside() })
	if i < 0 {
		return nil, nil, noClaim(v1.NoClaimReason_NO_CLAIM_REASON_NOT_QUALIFIED, "there is no longer an external agent %q: ask an admin to add it", name)
	}
	worker := &s.Agents[i]
	columns := slices.DeleteFunc(AgentColumns(s.Board), func(column string) bool { return !mayWork(s.Board, worker.Agent, column) })
	switch {
	case len(columns) == 0:
		return nil, nil, noClaim(v1.NoClaimReason_NO_CLAIM_REASON_NOT_QUALIFIED,
			"the agent %q may work no column of the board %s: it must be among the board's agents, and hold what a column requires", name, s.Board.GetKey())
	case s.Board.GetRunner().GetPaused():
		return nil, nil, noClaim(v1.NoClaimReason_NO_CLAIM_REASON_PAUSED, "%s", s.whyNotStarting().GetMessage())
	case worker.full():
		return nil, nil, noClaim(v1.NoClaimReason_NO_CLAIM_REASON_AT_CEILING, "the agent %q has %d live runs, which is its concurrency: end one first", name, len(worker.Slots))
	}
	return worker, columns, nil
}

// Give notes that an outside agent has a ready card, and returns the slot of its run.
func (s *Scene) Give(worker *Worker, card string, areas []string) int32 {
	s.Active = append(s.Active, Claim{Card: card, Step: StepOutside, Areas: areas})
	return worker.takeSlot()
}

// ClaimFor is the last word on whether an outside agent may have a card now. It returns the agent and the slot
// of its run, or nil.
func (s *Scene) ClaimFor(name string, c *v1.Card, unmet int) (*v1.Agent, int32) {
	worker, columns, _ := s.Bidder(name)
	if !slices.Contains(columns, c.GetColumn()) || StepOf(s.Board, c) != StepRun || unmet > 0 || s.AreaBusy(c.GetKey(), c.GetAreas()) {
		return nil, 0
	}
	return worker.Agent, s.Give(worker, c.GetKey(), c.GetAreas())
}

// NothingReady is the answer to a claim that finds no card in its columns.
func NothingReady(columns []string) *v1.NoClaim {
	return noClaim(v1.NoClaimReason_NO_CLAIM_REASON_NOTHING_READY, "no card is ready in %s: claim again with a wait", strings.Join(columns, ", "))
}

func noClaim(reason v1.NoClaimReason, format string, args ...any) *v1.NoClaim {
	return &v1.NoClaim{Reason: reason, Message: fmt.Sprintf(format, args...)}
}
