package rules

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
)

const (
	stageQueued     = v1.LandingStage_LANDING_STAGE_QUEUED
	stageActive     = v1.LandingStage_LANDING_STAGE_ACTIVE
	stageHeld       = v1.LandingStage_LANDING_STAGE_HELD
	stageObstructed = v1.LandingStage_LANDING_STAGE_OBSTRUCTED
	stageReturned   = v1.LandingStage_LANDING_STAGE_RETURNED
	stageLanded     = v1.LandingStage_LANDING_STAGE_LANDED
)

// Watched reports whether a lane host should be watching the target for a card.
func Watched(c *v1.Card) bool { return c.GetLanding().GetStage() == stageHeld || Obstructed(c) }

// Obstructed reports whether a card's landing waits for the way to clear.
func Obstructed(c *v1.Card) bool { return c.GetLanding().GetStage() == stageObstructed }

// Merges reports whether a card's landing is to move the target.
func Merges(b *v1.Board, c *v1.Card) bool {
	return c.GetLanding().GetRequested() || c.GetLanding().GetPermit() != nil ||
		b.GetWorkspace().GetLanding() == v1.LandingMode_LANDING_MODE_MERGE
}

// Land queues the merge of a candidate that has passed, at a person's request.
func (ch *Change) Land(c *v1.Card) error {
	stage := c.GetLanding().GetStage()
	switch {
	case c.GetDelivery() != nil:
	case stage == stageQueued || stage == stageActive:
		c.Landing.Requested = true
	case c.GetState() == Working || c.GetStopping():
		return wrongState(c, "wait for its run to end")
	case c.GetState() == Canceled || c.GetState() == Failed:
		return wrongState(c, "retry it first")
	case !c.GetHandoff().GetPassed():
		return rpc.Refuse("NO_CANDIDATE", "card %q has no work that has passed its checks: retry or recheck it first", c.GetKey())
	case nextAgentColumn(ch.Board, c.GetHandoff().GetColumn()) != "":
		return rpc.Refuse("NO_CANDIDATE", "card %q has yet to pass the column %s: move it there and drain the board", c.GetKey(), nextAgentColumn(ch.Board, c.GetHandoff().GetColumn()))
	default:
		ch.beginLanding(c, c.GetReadOnly(), true)
	}
	return nil
}

// nextAgentColumn returns the first agent column on the way from a column to the last, or "".
func nextAgentColumn(b *v1.Board, key string) string {
	for key != lastColumn(b) {
		if key = nextColumn(b, key); isAgentColumn(b, key) {
			return key
		}
	}
	return ""
}

// beginLanding takes a card that has passed onto the edge into the last column.
func (ch *Change) beginLanding(c *v1.Card, readOnly, requested bool) {
	switch {
	case readOnly || c.GetOutcome().GetDeclared():
		ch.deliver(c, "")
	case c.GetHandoff().GetCommit() == "":
		ch.park(c, v1.WaitReason_WAIT_REASON_NO_CHANGE,
			"its run succeeded and changed nothing; run `drainboard card retry %s --note TEXT`, or waive it if nothing needed changing", c.GetKey())
	default:
		setState(c, Working)
		c.Landing = &v1.Landing{Stage: stageQueued, Requested: requested}
		ch.Emit("landing.queued", c, "queued to land")
	}
}

// OpenLanding gives a queued landing to a host.
func (ch *Change) OpenLanding(c *v1.Card, assignment, host string) {
	landing := c.GetLanding()
	landing.Stage, landing.Assignment, landing.Log, landing.Host = stageActive, assignment, assignment, host
	ch.Emit("landing.started", c, "merging with %s", ch.Board.GetWorkspace().GetTarget())
}

// Permit lets a card's landing move the target, unless the card has gained a blocker since it was queued.
// Then the landing goes back to the queue, and Permit returns false.
func (ch *Change) Permit(c *v1.Card, permit *v1.Permit, unmet int) bool {
	if proto.Equal(c.GetLanding().GetPermit(), permit) {
		return true
	}
	if unmet > 0 {
		c.Landing.Permit = nil
		ch.Requeue(c, "it has gained a blocker")
		return false
	}
	c.Landing.Permit = permit
	ch.Emit("landing.permitted", c, "%s may move from %.12s to %.12s", ch.Board.GetWorkspace().GetTarget(), permit.GetOldCommit(), permit.GetNewCommit())
	return true
}

// Requeue takes a landing from its host. Its permit, if it has one, stays.
func (ch *Change) Requeue(c *v1.Card, why string) {
	setState(c, Working)
	c.Landing.Stage, c.Landing.Assignment, c.Landing.Looking = stageQueued, "", false
	ch.Emit("landing.queued", c, "queued again: %s", why)
}

// Look asks for a fresh look at the target for a watched card, from another host if its own has gone.
func Look(c *v1.Card, hosts []*v1.LaneHost) {
	if !Watched(c) {
		return
	}
	c.Landing.Looking, c.Landing.Assignment = true, ""
	own := func(host *v1.LaneHost) bool { return host.GetName() == c.GetLanding().GetHost() }
	if len(hosts) > 0 && !slices.ContainsFunc(hosts, own) {
		c.Landing.Host = hosts[0].GetName()
	}
}

// Settle ends a card's landing or watch with what its host saw.
func (ch *Change) Settle(c *v1.Card, request *fleetv1.SettleLandingRequest) {
	seen, landing, key := request.GetObservation(), c.GetLanding(), c.GetKey()
	landing.Assignment, landing.Permit, landing.Looking = "", nil, false
	landing.Branch = cmp.Or(seen.GetBranch(), landing.GetBranch())
	switch result := seen.GetResult(); {
	case result == fleetv1.LandingResult_LANDING_RESULT_LANDED:
		landing.Stage = stageLanded
		ch.deliver(c, seen.GetCommit())
	case Obstructed(c) && result == fleetv1.LandingResult_LANDING_RESULT_CLEAR:
		ch.Requeue(c, "the way is clear")
	case Watched(c):
	case result == fleetv1.LandingResult_LANDING_RESULT_LEFT && Merges(ch.Board, c):
		ch.Requeue(c, "its merge was asked for")
	case result == fleetv1.LandingResult_LANDING_RESULT_LEFT:
		landing.Stage, ch.Board.Runner.Streak = stageHeld, nil
		ch.park(c, v1.WaitReason_WAIT_REASON_AWAITING_LANDING, "%s; run `drainboard card land %s`, or merge that branch yourself", request.GetMessage(), key)
	case result == fleetv1.LandingResult_LANDING_RESULT_OBSTRUCTED:
		landing.Stage = stageObstructed
		ch.park(c, v1.WaitReason_WAIT_REASON_TARGET_OBSTRUCTED, "%s; it lands by itself once the way is clear", request.GetMessage())
	case result == fleetv1.LandingResult_LANDING_RESULT_CONFLICT || result == fleetv1.LandingResult_LANDING_RESULT_CHECK_FAILED:
		ch.sendBack(c, request)
	default:
		landing.Stage = stageHeld
		ch.park(c, v1.WaitReason_WAIT_REASON_LANDING_REFUSED, "%s; its work is kept at %s: remove the cause, then run `drainboard card land %s`",
			request.GetMessage(), c.GetHandoff().GetRef(), key)
	}
}

// sendBack returns a card to its agent with a conflict or a red check, until it has had its returns.
func (ch *Change) sendBack(c *v1.Card, request *fleetv1.SettleLandingRequest) {
	c.Landing.Stage, c.Feedback, c.Column = stageReturned, request.GetFeedback(), workColumn(ch.Board, c)
	if c.GetReturns() < ch.Board.GetMaxReturns() {
		setState(c, Submitted)
		c.Returns++
		c.Handoff.Passed = false
		ch.Emit("card.returned", c, "%s", request.GetMessage())
		ch.resume()
		return
	}
	// A person may resolve a conflict by hand, and that merge counts. A red check has not been passed.
	if request.GetObservation().GetResult() == fleetv1.LandingResult_LANDING_RESULT_CONFLICT {
		c.Landing.Stage = stageHeld
	}
	ch.park(c, v1.WaitReason_WAIT_REASON_REPEATED_RETURN, "%s; see `drainboard logs %s`, then run `drainboard card retry %[2]s` or recheck it", request.GetMessage(), c.GetKey())
	ch.noteStreak(c, request.GetSignature(), request.GetMessage())
}

// deliver is the only rule that releases a card's dependents without a person. An empty commit says
// that the card lands nothing.
func (ch *Change) deliver(c *v1.Card, commit string) {
	setState(c, Completed)
	c.Column = lastColumn(ch.Board)
	c.Delivery = &v1.Delivery{Run: c.GetHandoff().GetRun(), DeliverTime: ch.Now}
	if commit == "" {
		ch.Emit("card.delivered", c, "delivered, with nothing to land")
	} else {
		c.Delivery.Commit, c.Delivery.Candidate, c.Delivery.Target = commit, c.GetHandoff().GetCommit(), ch.Board.GetWorkspace().GetTarget()
		ch.Board.Runner.Streak = nil
		ch.Emit("card.delivered", c, "landed on %s at %.12s", c.GetDelivery().GetTarget(), commit)
	}
	ch.resume()
}
