package rules

import (
	"fmt"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
)

// Move puts a card in a column. It stops the card's run and keeps its work, and it never lands anything.
func (ch *Change) Move(c *v1.Card, column string) error {
	if err := RequireColumn(ch.Board, "column", column); err != nil {
		return err
	}
	shownThere := c.GetState() == Working && Column(ch.Board, c.GetColumn()).GetShowRunningIn() == column
	if column == c.GetColumn() || shownThere {
		return nil
	}
	if err := refuseUnderPermit(c); err != nil {
		return err
	}
	ch.Emit("card.moved", c, "moved from %s to %s", c.GetColumn(), column)
	c.Column = column
	switch {
	case c.GetDelivery() != nil || c.GetState() == Canceled || c.GetState() == Failed:
	case column == lastColumn(ch.Board):
		// A person who merges by hand and then drags the card here still gets its delivery.
		watched, landing := Watched(c), c.GetLanding()
		interrupt(c, Completed)
		if watched {
			c.Landing = &v1.Landing{Stage: stageHeld, Host: landing.GetHost(), Log: landing.GetLog(), Branch: landing.GetBranch()}
		}
	default:
		reopen(c)
	}
	return nil
}

// Cancel ends a card. It stops the card's run and keeps its work.
func (ch *Change) Cancel(c *v1.Card) error {
	if c.GetState() == Canceled {
		return nil
	}
	if Terminal(c.GetState()) {
		return wrongState(c, "only an open card can be canceled")
	}
	if err := refuseUnderPermit(c); err != nil {
		return err
	}
	interrupt(c, Canceled)
	ch.Emit("card.canceled", c, "canceled")
	if c.GetParent() != "" {
		ch.resume()
	}
	return nil
}

// Fail confirms that no agent can finish a parked card.
func (ch *Change) Fail(c *v1.Card) error {
	if c.GetState() == Failed {
		return nil
	}
	if c.GetState() != InputRequired {
		return wrongState(c, "only a parked card can be failed; cancel it instead")
	}
	interrupt(c, Failed)
	ch.Emit("card.failed", c, "confirmed as failed")
	return nil
}

// Retry reopens a parked card, or a terminal one that has no delivery.
func (ch *Change) Retry(c *v1.Card, note string, fresh bool) error {
	switch {
	case c.GetDelivery() != nil:
		return rpc.Refuse("DELIVERED", "card %q is delivered: add a new card for more work", c.GetKey())
	case c.GetState() == Submitted || c.GetState() == Working:
		return wrongState(c, "only a parked or ended card can be retried")
	case fresh && c.GetStopping():
		return rpc.Refuse("STOPPING", "the run of card %q is still being stopped: try again in a moment", c.GetKey())
	}
	if c.GetColumn() == lastColumn(ch.Board) || c.GetHandoff().GetPassed() {
		c.Column = workColumn(ch.Board, c)
	}
	if fresh {
		c.Handoff, c.Feedback = nil, ""
	}
	if note != "" {
		c.Notes = append(c.Notes, note)
	}
	reopen(c)
	ch.Emit("card.retried", c, "reopened in %s", c.GetColumn())
	ch.resume()
	return nil
}

// Answer gives a parked card's agent the answer to its question.
func (ch *Change) Answer(c *v1.Card, answer string) error {
	if c.GetWaiting().GetReason() != v1.WaitReason_WAIT_REASON_QUESTION {
		return wrongState(c, "it has no open question")
	}
	c.Notes = append(c.Notes, fmt.Sprintf("You asked: %s\nThe answer: %s", c.GetOutcome().GetDeclaration().GetQuestion(), answer))
	setState(c, Submitted)
	ch.Emit("card.answered", c, "answered")
	ch.resume()
	return nil
}

// Waive records a decision to go without a card, or without its criterion with the given number.
func (ch *Change) Waive(c *v1.Card, number int, reason string) error {
	if strings.TrimSpace(reason) == "" {
		return rpc.Invalid("reason", "a waiver needs a reason")
	}
	if number > len(c.GetCriteria()) {
		return rpc.Invalid("criterion", "card %q has %d criteria, so there is no number %d", c.GetKey(), len(c.GetCriteria()), number)
	}
	waiver, what := &v1.Waiver{Reason: reason, Actor: ch.Actor, CreateTime: ch.Now}, "the card"
	if number > 0 {
		waiver.Criterion, what = c.GetCriteria()[number-1], fmt.Sprintf("criterion %d", number)
	}
	if !waived(c, waiver.GetCriterion()) {
		c.Waivers = append(c.Waivers, waiver)
		ch.Emit("card.waived", c, "waived %s: %s", what, reason)
		ch.resume()
	}
	return nil
}

// Recheck queues a check of a card's last candidate under today's criteria and commands.
func (ch *Change) Recheck(c *v1.Card) error {
	switch reason := c.GetWaiting().GetReason(); {
	case c.GetRecheckQueued():
		return nil
	case c.GetState() == Working || c.GetStopping():
		return wrongState(c, "wait for its run or landing to end")
	case Terminal(c.GetState()):
		return wrongState(c, "only an open card can be rechecked")
	case c.GetHandoff() == nil:
		return rpc.Refuse("NO_CANDIDATE", "no agent has worked on card %q, so there is nothing to check: run `drainboard card retry %[1]s`, or drain the board", c.GetKey())
	case reason == v1.WaitReason_WAIT_REASON_QUESTION || reason == v1.WaitReason_WAIT_REASON_REVIEW:
		return rpc.Refuse("WRONG_STATE", "a recheck does not settle what card %q waits for: %s", c.GetKey(), c.GetWaiting().GetMessage())
	}
	interrupt(c, Working)
	c.Column, c.RecheckQueued = workColumn(ch.Board, c), true
	ch.Emit("card.recheck_queued", c, "queued for a recheck")
	return nil
}

// interrupt takes a card out of whatever it was doing. A live run stays the card's until its outcome comes.
func interrupt(c *v1.Card, state v1.CardState) {
	setState(c, state)
	c.Stopping, c.Landing = c.GetRun() != "", nil
}

func reopen(c *v1.Card) {
	interrupt(c, Submitted)
	c.Failures, c.Returns = 0, 0
}

func refuseUnderPermit(c *v1.Card) error {
	if c.GetLanding().GetPermit() != nil {
		return rpc.Refuse("LANDING", "card %q is being moved onto the target: wait until git has settled that", c.GetKey())
	}
	return nil
}

func wrongState(c *v1.Card, remedy string) error {
	return rpc.Refuse("WRONG_STATE", "card %q is %s: %s", c.GetKey(), stateWord(c.GetState()), remedy)
}

// PlaceBefore notes that a card was dragged before another, whose priority it takes.
func (ch *Change) PlaceBefore(c, other *v1.Card) {
	c.Priority = other.GetPriority()
	ch.Emit("card.moved", c, "moved before %s", other.GetKey())
}

// RequireUnblocked refuses to check or land a card that still waits for others.
func RequireUnblocked(c *v1.Card, unmet int) error {
	if unmet > 0 && c.GetDelivery() == nil {
		return rpc.Refuse("BLOCKED", "card %q still waits for other cards: deliver, waive or unlink them first", c.GetKey())
	}
	return nil
}
