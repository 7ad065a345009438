package rules

import (
	"cmp"
	"fmt"
	"slices"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/words"
)

// judgeInstructions take the place of the column's own, which are about doing the work.
const judgeInstructions = "Another agent has done this card, and you are its judge. Change nothing. Read the diff, and decide whether it does " +
	"what the card and its criteria ask, soundly and without weakening a test. Give the verdict `pass` or `changes`, and your reasons as the summary."

// listedGates returns the gates that a column lists, each with its name.
func listedGates(column *v1.Column) []gate {
	var gates []gate
	count := map[string]int{}
	for _, each := range column.GetGates() {
		name := each.GetHuman()
		if name == "" {
			message := each.ProtoReflect()
			if kind := message.WhichOneof(message.Descriptor().Oneofs().Get(0)); kind != nil {
				name = string(kind.Name())
			}
			if count[name]++; count[name] > 1 {
				name = fmt.Sprintf("%s-%d", name, count[name])
			}
		}
		gates = append(gates, gate{column.GetKey(), name})
	}
	return gates
}

// automatic returns what decides a gate, or nil if a person does.
func automatic(b *v1.Board, g gate) *v1.Gate {
	column := Column(b, g.column)
	if i := slices.Index(listedGates(column), g); i >= 0 && column.GetGates()[i].GetHuman() == "" {
		return column.GetGates()[i]
	}
	return nil
}

// moot reports whether an automatic gate has nothing of a card's to try.
func moot(c *v1.Card, kind *v1.Gate) bool {
	h := c.GetHandoff()
	lands := h.GetCommit() != "" && !h.GetReadOnly()
	return kind != nil && !lands && (kind.GetJudge() == "" || !h.GetPassed())
}

// Judges returns the names of the agents that judge at a board's gates.
func Judges(b *v1.Board) []string {
	var names []string
	for _, column := range b.GetColumns() {
		for _, each := range column.GetGates() {
			if each.GetJudge() != "" {
				names = append(names, each.GetJudge())
			}
		}
	}
	return names
}

// queueTrial has a lane try a card at an automatic gate.
func (ch *Change) queueTrial(c *v1.Card, g gate) {
	setState(c, Working)
	c.RecheckQueued, c.Trial = true, &v1.Trial{Name: g.name, Gate: automatic(ch.Board, g), Candidate: c.GetHandoff().GetCommit()}
	ch.Emit("gate.queued", c, "queued for the gate %s", g.name)
}

// forTrial turns the contract of a card's work into that of a try at a gate.
func forTrial(contract *v1.Contract, trial *v1.Trial) {
	kind := trial.GetGate()
	contract.ReadOnly, contract.Completion = true, nil
	if contract.Judge = kind.GetJudge() != ""; contract.GetJudge() {
		contract.Instructions, contract.ReadOnlyColumn, contract.SkipHandles = judgeInstructions, true, true
		return
	}
	contract.Evidence, contract.SkipHandles = kind.GetEvidence() != "", false
	contract.Criteria = []*v1.Criterion{{Text: "the gate " + trial.GetName(), Handle: &v1.Criterion_Command{Command: cmp.Or(kind.GetCheck(), kind.GetEvidence())}}}
}

// concludeTrial moves a card on from a try at a gate. Only a success on the present candidate is a pass.
func (ch *Change) concludeTrial(c *v1.Card, run *v1.Run, judged *fleetv1.Judgement) {
	trial, outcome := run.GetTrial(), judged.GetOutcome()
	if outcome.GetSucceeded() && outcome.GetCommit() == trial.GetCandidate() || outcome.GetSucceeded() && trial.GetCandidate() == "" {
		ch.Emit("gate.passed", c, "passed the gate %s", trial.GetName())
		c.Failures, c.Decisions = 0, latest(append(c.Decisions, &v1.Decision{
			Column: run.GetColumn(), Gate: trial.GetName(), Verdict: v1.Verdict_VERDICT_APPROVED, Candidate: trial.GetCandidate(),
			Actor: cmp.Or(run.GetAgent(), "drainboard"), Run: run.GetId(), CreateTime: ch.Now,
			Comment: words.Excerpt(cmp.Or(outcome.GetDeclaration().GetSummary(), outcome.GetMessage())),
		}), maxDecisions)
		ch.advance(c)
		return
	}
	cause := fmt.Sprintf("at the gate %s, %s", trial.GetName(), outcome.GetMessage())
	if outcome.GetSucceeded() {
		cause = fmt.Sprintf("the gate %s was tried on another commit", trial.GetName())
	}
	ch.Emit("gate.failed", c, "%s", cause)
	faultsWork := slices.Contains([]v1.Cause{v1.Cause_CAUSE_CHANGES_REQUESTED, v1.Cause_CAUSE_CRITERION_FAILED, v1.Cause_CAUSE_NO_EVIDENCE}, outcome.GetCause())
	switch {
	case ch.blameAgent(nil, run):
		ch.advance(c)
	case faultsWork && c.GetReturns() < ch.Board.GetMaxReturns():
		c.Failures = 0
		ch.sendBack(c, cause, outcome.GetFeedback())
	case !faultsWork && c.GetFailures()+1 < ch.Board.GetMaxFailures():
		c.Failures++
		ch.advance(c)
	default:
		c.Feedback = cmp.Or(outcome.GetFeedback(), c.GetFeedback())
		ch.park(c, v1.WaitReason_WAIT_REASON_APPROVAL,
			"%s; run `drainboard card request-changes %s`, recheck or reject it, or overrule the gate with `drainboard card approve %[2]s --gate %s`", cause, c.GetKey(), trial.GetName())
		c.Gate = trial.GetName()
	}
}

// whyUnjudged says what keeps the named agent from judging now.
func (s *Scene) whyUnjudged(name string) *v1.Wait {
	w := s.worker(name)
	switch {
	case w == nil || w.Outside():
		return wait(v1.WaitReason_WAIT_REASON_NO_AGENT, "its judge %q is no agent that runs in lanes: add it under `agents` in the plan, and apply it", name)
	case s.pause(w) != nil:
		return pausedWait(s.pause(w))
	case w.full():
		return wait(v1.WaitReason_WAIT_REASON_AT_CAPACITY, "it waits for its judge %s, which is busy", name)
	}
	return WhyDaySpent(s.Board, s.Now)
}

// Busy reports whether anything that is active will go on with no person's help.
func (s *Scene) Busy() bool {
	return s.following() || slices.ContainsFunc(s.Active, func(claim Claim) bool {
		why := s.whyUnjudged(claim.Agent)
		return claim.Step != StepJudge || why == nil || why.GetReason() == v1.WaitReason_WAIT_REASON_USAGE_LIMIT || why.GetReason() == v1.WaitReason_WAIT_REASON_AT_CAPACITY
	})
}

// Named returns the agent that a card's next run must have, or "" if that is its column's to say.
func Named(c *v1.Card) string { return cmp.Or(c.GetTrial().GetGate().GetJudge(), c.GetFallback()) }
