package rules

import (
	"math"
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
)

// advance moves a card on from a column that it has passed: through the column's gates, and then into the
// next column or onto the way to the target. It leaves the card waiting if it cannot go yet.
func (ch *Change) advance(c *v1.Card) {
	gates := exitGates(ch.Board, c, c.GetColumn())
	if closed := unapproved(c, gates); len(closed) > 0 {
		if automatic(ch.Board, closed[0]) != nil {
			ch.queueTrial(c, closed[0])
		} else {
			ch.hold(c, closed[0].name)
		}
		return
	}
	next, last := nextColumn(ch.Board, c.GetColumn()), lastColumn(ch.Board)
	lands := next == last && (c.GetColumn() == last || !Column(ch.Board, last).GetApproval())
	if lands && ch.Unmet[c.GetKey()] > 0 || ch.Room(next) < 1 {
		if !c.GetAdvancing() {
			setState(c, Working)
			c.Advancing = true
			ch.Emit("card.held", c, "it has passed %s, and waits to go on to %s", c.GetColumn(), next)
		}
		return
	}
	spend(c, gates)
	if lands {
		c.Unapproved = false
		ch.beginLanding(c, false)
		return
	}
	ch.Emit("card.advanced", c, "advanced from %s to %s", c.GetColumn(), next)
	ch.enter(c, next)
	ch.proceed(c)
}

// Promote takes on a card that waited for room or for a blocker, and reports whether it could go.
func (ch *Change) Promote(c *v1.Card) bool {
	from := c.GetColumn()
	ch.advance(c)
	return !c.GetAdvancing() || c.GetColumn() != from
}

// ColumnsWithWayOut returns the columns from which a card that has passed could go on now.
func (ch *Change) ColumnsWithWayOut() []string {
	var keys []string
	for _, column := range ch.Board.GetColumns() {
		if ch.Room(nextColumn(ch.Board, column.GetKey())) > 0 {
			keys = append(keys, column.GetKey())
		}
	}
	return keys
}

// enter puts a card in a column that it was not in.
func (ch *Change) enter(c *v1.Card, key string) {
	c.Column, c.Unapproved, c.Fallback = key, Column(ch.Board, key).GetApproval(), ""
	ch.Occupied[key]++
}

// settle gives a card with nothing under way the state that its column calls for.
func (ch *Change) settle(c *v1.Card) {
	if arrival := []gate{{c.GetColumn(), gateApproval}}; c.GetUnapproved() && passGates(ch.Board, c, arrival) != nil {
		ch.hold(c, gateApproval)
		return
	}
	c.Unapproved = false
	if len(ch.Board.GetColumns()) > 1 && c.GetColumn() == lastColumn(ch.Board) {
		setState(c, Completed)
	} else {
		setState(c, Submitted)
	}
}

// proceed settles a card that has advanced or been approved. In a column where people only decide, it goes on.
func (ch *Change) proceed(c *v1.Card) {
	ch.settle(c)
	ch.resume()
	column := Column(ch.Board, c.GetColumn())
	onlyDecides := !isAgentColumn(ch.Board, column.GetKey()) && (column.GetApproval() || len(column.GetGates()) > 0)
	blindAlley := nextColumn(ch.Board, column.GetKey()) == lastColumn(ch.Board) && whyUnfit(ch.Board, c) != ""
	if onlyDecides && !blindAlley && !c.GetUnapproved() {
		ch.advance(c)
	}
}

// jump puts a card in a column at a person's word. Forward, every gate on the way must have been approved.
func (ch *Change) jump(c *v1.Card, key string) error {
	if key == c.GetColumn() {
		return nil
	}
	if columnIndex(ch.Board, key) < columnIndex(ch.Board, c.GetColumn()) {
		voidApprovals(c)
		unskip(ch.Board, c, key)
	} else if c.GetDelivery() == nil && !Watched(c) {
		if err := passGates(ch.Board, c, gatesBefore(ch.Board, c, key)); err != nil {
			return err
		}
		skip(ch.Board, c, key)
	}
	ch.enter(c, key)
	c.Unapproved = c.GetUnapproved() && c.GetDelivery() == nil
	return nil
}

// skip notes the agent columns that a card has yet to pass on the way to one that it is moved to. Planning may be done without.
func skip(b *v1.Board, c *v1.Card, to string) {
	var skipped []string
	key := c.GetColumn()
	for ; columnIndex(b, key) < columnIndex(b, to); key = nextColumn(b, key) {
		passed := c.GetHandoff().GetPassed() && c.GetHandoff().GetColumn() == key
		if plans := !writes(b, key) && precedesWork(b, key) && c.GetHandoff().GetMadeIn() == ""; isAgentColumn(b, key) && !passed && !plans {
			skipped = append(skipped, key)
		}
	}
	// A column off that way is another route, and skips nothing.
	if key == to {
		c.SkippedColumns = unique(append(c.SkippedColumns, skipped...))
	}
}

// unskip forgets the skipped columns that a card comes to again, when it goes back to a column.
func unskip(b *v1.Board, c *v1.Card, to string) {
	c.SkippedColumns = slices.DeleteFunc(c.GetSkippedColumns(), func(key string) bool { return columnIndex(b, key) >= columnIndex(b, to) })
}

// goBack puts a card in the column that made its work. It always gets in, and what it had passed no longer counts.
func goBack(b *v1.Board, c *v1.Card) {
	if key := madeIn(b, c); key != c.GetColumn() {
		unskip(b, c, key)
		// Only a column that the card has been worked in has let it in before.
		c.Column, c.Unapproved, c.Fallback = key, Column(b, key).GetApproval() && c.GetHandoff() == nil, ""
	}
	if c.GetHandoff() != nil {
		c.Handoff.Passed = false
	}
}

// sendBack returns a card to its agent with feedback, and reports true, until it has had its returns. Then it parks it.
func (ch *Change) sendBack(c *v1.Card, cause, feedback string) bool {
	voidApprovals(c)
	goBack(ch.Board, c)
	c.Feedback = feedback
	if c.GetReturns() >= ch.Board.GetMaxReturns() {
		ch.park(c, v1.WaitReason_WAIT_REASON_REPEATED_RETURN, "%s; see `drainboard logs %s`, then run `drainboard card retry %[2]s` or recheck it", cause, c.GetKey())
		return false
	}
	c.Returns++
	wantRetry(c)
	ch.Emit("card.returned", c, "%s", cause)
	ch.settle(c)
	ch.resume()
	return true
}

// Room returns how many more open cards a column takes.
func (ch *Change) Room(key string) int {
	if limit := Column(ch.Board, key).GetWipLimit(); limit > 0 {
		return int(limit) - ch.Occupied[key]
	}
	return math.MaxInt
}

// RequireRoom refuses to put a card in a full column.
func (ch *Change) RequireRoom(key string) error {
	if ch.Room(key) < 1 {
		return rpc.Refuse("COLUMN_FULL", "column %q is full (limit %d): move a card out, or raise wip_limit", key, Column(ch.Board, key).GetWipLimit())
	}
	return nil
}

// Counted reports whether a card counts against a WIP limit.
func Counted(b *v1.Board, c *v1.Card) bool {
	return !Terminal(c.GetState()) && Column(b, c.GetColumn()).GetWipLimit() > 0
}
