// Package rules decides every change of a card's state. Its functions are pure: they read and change the
// messages that they are given, and do no input or output.
package rules

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
)

// The states of a card.
const (
	Submitted     = v1.CardState_CARD_STATE_SUBMITTED
	Working       = v1.CardState_CARD_STATE_WORKING
	InputRequired = v1.CardState_CARD_STATE_INPUT_REQUIRED
	Completed     = v1.CardState_CARD_STATE_COMPLETED
	Failed        = v1.CardState_CARD_STATE_FAILED
	Canceled      = v1.CardState_CARD_STATE_CANCELED
)

// TerminalStates lists the states that no run leaves.
func TerminalStates() []v1.CardState { return []v1.CardState{Completed, Failed, Canceled} }

// Terminal reports whether a state is one that no run leaves.
func Terminal(state v1.CardState) bool { return slices.Contains(TerminalStates(), state) }

// Change is one command's effect on a board: the board as the command leaves it, and the events that
// say what happened. A rule that returns an error may have changed its arguments, which are then dropped.
type Change struct {
	Board  *v1.Board
	Actor  string
	Now    *timestamppb.Timestamp
	Events []*v1.Event
}

// Emit records an event, about a card unless c is nil.
func (ch *Change) Emit(kind string, c *v1.Card, format string, args ...any) {
	ch.Events = append(ch.Events, &v1.Event{
		Type: kind, Actor: ch.Actor, CreateTime: ch.Now, Message: fmt.Sprintf(format, args...),
		Card: c.GetKey(), Run: cmp.Or(c.GetRun(), c.GetOutcome().GetRun()),
	})
}

// park stops a card until a person acts.
func (ch *Change) park(c *v1.Card, reason v1.WaitReason, format string, args ...any) {
	c.State, c.Waiting = InputRequired, wait(reason, format, args...)
	ch.Emit("card.parked", c, "%s", c.GetWaiting().GetMessage())
}

// setState gives a card any state but a parked one, and drops what was queued for it in the last.
func setState(c *v1.Card, state v1.CardState) {
	c.State, c.Waiting, c.RecheckQueued = state, nil, false
}

func wait(reason v1.WaitReason, format string, args ...any) *v1.Wait {
	return &v1.Wait{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func stateWord(state v1.CardState) string { return rpc.Word(state, "CARD_STATE_") }
