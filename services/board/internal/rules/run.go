package rules

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// Pin returns the contract of a run that opens now.
func Pin(b *v1.Board, c *v1.Card) *v1.Contract {
	contract := proto.CloneOf(&v1.Contract{
		Title: c.GetTitle(), Prompt: c.GetPrompt(), Criteria: c.GetCriteria(), Areas: c.GetAreas(),
		Priority: c.GetPriority(), ReadOnly: c.GetReadOnly(), Instructions: Column(b, c.GetColumn()).GetInstructions(),
		Workspace: b.GetWorkspace(), MaxRuntime: b.GetMaxRuntime(),
	})
	for _, criterion := range contract.GetCriteria() {
		criterion.Waived = waived(c, criterion)
	}
	return contract
}

// Feedback returns what a card's next run is told: what people have said, then how the last attempt went.
func Feedback(c *v1.Card) string {
	return strings.TrimSpace(strings.Join(append(slices.Clone(c.GetNotes()), c.GetFeedback()), "\n\n"))
}

// Open gives a card a live run. A run without an agent is a recheck.
func (ch *Change) Open(c *v1.Card, id, agent, host string) *v1.Run {
	setState(c, Working)
	c.Run = id
	ch.Emit("run.opened", c, "claimed for %s in %s", cmp.Or(agent, "a recheck"), c.GetColumn())
	return &v1.Run{Id: id, Card: c.GetKey(), Column: c.GetColumn(), Agent: agent, Host: host, Contract: Pin(ch.Board, c), CreateTime: ch.Now}
}

// Start notes that a run's lane is made and its agent has started.
func (ch *Change) Start(c *v1.Card, run *v1.Run, start *fleetv1.Start) {
	if run.GetStartTime() == nil {
		run.Lane, run.BaseCommit, run.StartTime = start.GetLane(), start.GetBaseCommit(), ch.Now
		ch.Emit("run.started", c, "%s started in %s", cmp.Or(run.GetAgent(), "the recheck"), run.GetLane())
	}
	ch.pinTarget(run, start.GetTarget())
}

// pinTarget keeps the default branch that a run found, so that the target does not follow the user's checkout.
func (ch *Change) pinTarget(run *v1.Run, target string) {
	w := ch.Board.GetWorkspace()
	if w != nil && w.GetTarget() == "" && w.GetRepository() == run.GetContract().GetWorkspace().GetRepository() {
		w.Target = target
	}
}

// Conclude ends a card's live run with its outcome, and moves the card on.
func (ch *Change) Conclude(c *v1.Card, run *v1.Run, request *fleetv1.Judgement) {
	outcome, previous, stopped := request.GetOutcome(), c.GetOutcome(), c.GetStopping()
	ch.pinTarget(run, request.GetTarget())
	run.Outcome, run.EndTime, run.Ending = brief(outcome), ch.Now, ending(outcome, stopped)
	run.Lane, run.BaseCommit = cmp.Or(outcome.GetLane(), run.GetLane()), cmp.Or(outcome.GetBaseCommit(), run.GetBaseCommit())
	c.Run, c.Stopping, c.Outcome = "", false, run.GetOutcome()
	keepWork(c, run, outcome.GetSucceeded() && !stopped)
	switch {
	case stopped:
		ch.Emit("run.stopped", c, "stopped; its work is kept")
	case outcome.GetSucceeded():
		ch.Emit("run.succeeded", c, "%s", outcome.GetMessage())
		c.Failures, c.Feedback = 0, ""
		ch.advance(c, run.GetContract().GetReadOnly())
	default:
		ch.Emit("run.failed", c, "%s", outcome.GetMessage())
		c.Feedback = cmp.Or(outcome.GetFeedback(), c.GetFeedback())
		ch.recover(c, run, previous, request.GetSignature())
	}
}

func ending(outcome *v1.Outcome, stopped bool) v1.RunEnding {
	switch {
	case outcome.GetCause() == v1.Cause_CAUSE_LOST:
		return v1.RunEnding_RUN_ENDING_LOST
	case stopped:
		return v1.RunEnding_RUN_ENDING_STOPPED
	}
	return v1.RunEnding_RUN_ENDING_FINISHED
}

// brief returns an outcome without the evidence that only the recorder keeps.
func brief(outcome *v1.Outcome) *v1.Outcome {
	short := proto.CloneOf(outcome)
	short.WriteSet, short.Feedback = nil, ""
	for _, result := range short.GetCriteria() {
		result.Output = ""
	}
	return short
}

// keepWork makes what a run left the start of the next. A run that left nothing keeps the work before it.
func keepWork(c *v1.Card, run *v1.Run, passed bool) {
	outcome := run.GetOutcome()
	agentWorked := outcome.ExitStatus != nil && outcome.GetCause() != v1.Cause_CAUSE_PROGRAM_MISSING
	if !passed && outcome.GetCommit() == "" && (c.GetHandoff() != nil || !agentWorked) {
		if c.GetHandoff() != nil {
			c.Handoff.Passed = false
		}
		return
	}
	c.Handoff = &v1.Handoff{
		Run: run.GetId(), Column: run.GetColumn(), Passed: passed, BaseCommit: outcome.GetBaseCommit(),
		ConflictedPaths: outcome.GetConflictedPaths(), Declaration: cmp.Or(outcome.GetDeclaration(), c.GetHandoff().GetDeclaration()),
	}
	if outcome.GetChangedFiles() > 0 {
		c.Handoff.Commit, c.Handoff.Ref = outcome.GetCommit(), outcome.GetRef()
	}
}

// advance moves a card on from a column whose work it has passed.
func (ch *Change) advance(c *v1.Card, readOnly bool) {
	next := nextColumn(ch.Board, c.GetColumn())
	if next == lastColumn(ch.Board) {
		ch.beginLanding(c, readOnly, false)
		return
	}
	ch.Emit("card.advanced", c, "advanced from %s to %s", c.GetColumn(), next)
	setState(c, Submitted)
	c.Column = next
	ch.resume()
}

// recover decides what becomes of a card whose run did not succeed, and whose fault that was.
func (ch *Change) recover(c *v1.Card, run *v1.Run, previous *v1.Outcome, signature string) {
	key, cause := c.GetKey(), c.GetOutcome().GetMessage()
	setState(c, Submitted)
	switch c.GetOutcome().GetCause() {
	case v1.Cause_CAUSE_QUESTION:
		ch.park(c, v1.WaitReason_WAIT_REASON_QUESTION, "%s; reply with `drainboard card answer %s TEXT`", cause, key)
	case v1.Cause_CAUSE_CHANGES_REQUESTED:
		ch.park(c, v1.WaitReason_WAIT_REASON_REVIEW, "%s; once they are made run `drainboard card retry %s`, or waive it", cause, key)
	case v1.Cause_CAUSE_BLOCKER_MISSING:
		ch.park(c, v1.WaitReason_WAIT_REASON_BLOCKER_MISSING, "%s; restore that work or waive the blocker, then run `drainboard card retry %s`", cause, key)
	case v1.Cause_CAUSE_PROGRAM_MISSING:
		ch.pauseAgent(run.GetAgent(), cause)
	case v1.Cause_CAUSE_WORKSPACE_UNUSABLE:
		ch.Pause(cause)
	case v1.Cause_CAUSE_HOST_FAULT:
		// A host pauses itself after a fault. One that comes back and fails again is not healing.
		if previous.GetCause() == v1.Cause_CAUSE_HOST_FAULT {
			ch.Pause(cause)
		}
	default:
		c.Failures++
	}
	if c.GetState() == Submitted && (run.GetAgent() == "" || c.GetFailures() >= ch.Board.GetMaxFailures()) {
		ch.park(c, v1.WaitReason_WAIT_REASON_REPEATED_FAILURE, "%s; see `drainboard logs %s`, then run `drainboard card retry %[2]s`, recheck it or fail it", cause, key)
		ch.noteStreak(c, signature, cause)
	}
}
