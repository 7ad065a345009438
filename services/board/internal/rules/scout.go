package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
	"github.com/drainboard/drainboard/pkg/words"
)

// scoutRuntime keeps a scout short-lived.
const scoutRuntime = 15 * time.Minute

// ScoutCrew picks the agent and the lane host of a scout, and returns them with the agent's slot. An empty
// name means any of the board's agents.
func (s *Scene) ScoutCrew(name string) (*v1.Agent, int32, string, error) {
	if why := cmp.Or(WhyDaySpent(s.Board, s.Now), s.whyNoHost()); why != nil {
		return nil, 0, "", rpc.Refuse("NOT_READY", "no scout can start: %s", why.GetMessage())
	}
	hosts := slices.DeleteFunc(slices.Clone(s.Hosts), func(h *v1.LaneHost) bool { return h.GetProblem() != "" || h.GetRunning() >= h.GetCapacity() })
	why := "the board has no such agent that runs in lanes: see `drainboard agent list`"
	for i := range s.Agents {
		switch w := &s.Agents[i]; {
		case w.Outside() || !onBoard(s.Board, w.Agent) || w.GetName() != cmp.Or(name, w.GetName()):
		case s.pause(w) != nil:
			why = s.pause(w).GetMessage()
		case w.full() || len(hosts) == 0:
			why = "the agents or the lane hosts are all busy: try again in a while"
		default:
			return w.Agent, w.takeSlot(), hosts[0].GetName(), nil
		}
	}
	return nil, 0, "", rpc.Refuse("NOT_READY", "no scout can start: %s", why)
}

// OpenScout returns the run of a scout, with its task.
func (ch *Change) OpenScout(id, question string, agent *v1.Agent, host string) (*v1.Run, *fleetv1.RunTask) {
	contract := &v1.Contract{
		Title: "Scout", Prompt: question, ReadOnly: true, Workspace: ch.Board.GetWorkspace(), Complexity: v1.Complexity_COMPLEXITY_LOW,
		MaxRuntime: durationpb.New(min(scoutRuntime, ch.Board.GetMaxRuntime().AsDuration())),
	}
	agent = Equip(agent, contract)
	ch.Emit("scout.started", nil, "%s: %s", agent.GetName(), words.Excerpt(question))
	run := &v1.Run{Id: id, Agent: agent.GetName(), Model: agent.GetModel(), Host: host, Contract: contract, CreateTime: ch.Now}
	return run, &fleetv1.RunTask{Contract: contract, Agent: agent, Scout: true}
}

// Overspent reports whether a live scout has reached a budget. It may spend what a card may.
func (ch *Change) Overspent(run *v1.Run) bool {
	limit := ch.Board.GetBudget().GetCard()
	return limit > 0 && run.GetUsage().GetCost() >= limit || WhyDaySpent(ch.Board, ch.Now.AsTime()) != nil
}

// ConcludeScout ends a scout with its outcome.
func (ch *Change) ConcludeScout(run *v1.Run, judged *fleetv1.Judgement) {
	ch.end(nil, run, judged, false)
	ch.blameAgent(nil, run)
	ch.Emit("scout.ended", nil, "%s", cmp.Or(ScoutOf(run).GetFailure(), "it has reported"))
}

// ScoutOf shows the run of a scout as the API does.
func ScoutOf(run *v1.Run) *v1.Scout {
	scout := &v1.Scout{
		Id: run.GetId(), Question: run.GetContract().GetPrompt(), Agent: run.GetAgent(),
		Done: run.GetEndTime() != nil, Commit: run.GetBaseCommit(), Usage: run.GetUsage(),
	}
	switch outcome := run.GetOutcome(); {
	case outcome == nil:
	case !outcome.GetSucceeded():
		scout.Failure = outcome.GetMessage()
	case strings.TrimSpace(outcome.GetDeclaration().GetSummary()) == "":
		scout.Failure = "the agent said nothing"
	default:
		scout.Report = outcome.GetDeclaration().GetSummary()
	}
	return scout
}
