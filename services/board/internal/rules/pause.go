package rules

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// How a usage limit is waited out. With no stated reset, the waits add up to about ten hours before a person is told.
const (
	firstBackoff = time.Minute
	maxBackoff   = 30 * time.Minute
	maxStrikes   = 24
	// statedStrikes is what one limit with a stated reset counts for, so that the fifth in a row is the last.
	statedStrikes = 5
)

// pauseOf returns what keeps an agent from starting runs on a board at a time, or nil.
func pauseOf(b *v1.Board, agent string, now time.Time) *v1.AgentPause {
	pause := b.GetRunner().GetPausedAgents()[agent]
	if pause.GetUntil() != nil && !pause.GetUntil().AsTime().After(now) {
		return nil
	}
	return pause
}

// pauseAgent reports whether the agent was not paused already. The first cause stands, so a person hears of it once.
func (ch *Change) pauseAgent(name string, pause *v1.AgentPause) bool {
	if pauseOf(ch.Board, name, ch.Now.AsTime()) != nil {
		return false
	}
	runner := ch.Board.GetRunner()
	if runner.PausedAgents == nil {
		runner.PausedAgents = map[string]*v1.AgentPause{}
	}
	pause.Message = fmt.Sprintf("agent %q is paused: %s", name, pause.GetMessage())
	runner.PausedAgents[name] = pause
	ch.Emit("agent.paused", nil, "%s", pause.GetMessage())
	return true
}

// blameAgent pauses a run's agent if the fault was its own and not the card's, and reports whether it was.
// A scout has no card.
func (ch *Change) blameAgent(c *v1.Card, run *v1.Run) bool {
	name, outcome := run.GetAgent(), run.GetOutcome()
	switch cause := outcome.GetMessage(); outcome.GetCause() {
	case v1.Cause_CAUSE_PROGRAM_MISSING:
		ch.pauseAgent(name, &v1.AgentPause{Message: cause + "; fix its command, then run `drainboard apply` and `drainboard drain`"})
	case v1.Cause_CAUSE_USAGE_LIMIT:
		ch.pauseAgent(name, waitOut(ch.Board.GetRunner().GetPausedAgents()[name].GetStrikes(), outcome, ch.Now.AsTime()))
	case v1.Cause_CAUSE_CREDENTIAL:
		message := cause + "; sign it in, or export its key and restart the lane host (`drainboard down`), then run `drainboard drain`"
		if ch.pauseAgent(name, &v1.AgentPause{Message: message, Card: c.GetKey()}) && c != nil {
			ch.park(c, v1.WaitReason_WAIT_REASON_AUTH_REQUIRED, "%s", message)
			c.State = AuthRequired
		}
	default:
		return false
	}
	return true
}

// waitOut returns the pause for a usage limit that follows the given strikes.
func waitOut(strikes int32, outcome *v1.Outcome, now time.Time) *v1.AgentPause {
	pause, until := &v1.AgentPause{Limited: true, Strikes: strikes + statedStrikes}, outcome.GetResetTime().AsTime()
	if outcome.GetResetTime() == nil {
		pause.Strikes, until = strikes+1, now.Add(min(firstBackoff<<strikes, maxBackoff))
	} else if !until.After(now) {
		until = now.Add(firstBackoff)
	}
	if pause.GetStrikes() >= maxStrikes {
		pause.Message = outcome.GetMessage() + "; the limit has not lifted: check the account, then run `drainboard drain`"
		return pause
	}
	pause.Until, pause.Message = timestamppb.New(until), outcome.GetMessage()+"; it goes on by itself at "+until.UTC().Format("2006-01-02 15:04:05 MST")
	return pause
}

// absolve forgets the strikes of an agent whose pause is over, once it has got some work done.
func (ch *Change) absolve(run *v1.Run) {
	if run.GetOutcome().GetCause() != v1.Cause_CAUSE_USAGE_LIMIT && pauseOf(ch.Board, run.GetAgent(), ch.Now.AsTime()) == nil {
		delete(ch.Board.GetRunner().GetPausedAgents(), run.GetAgent())
	}
}

// lift ends the pause of any agent for whose credential a card was parked.
func (ch *Change) lift(c *v1.Card) {
	maps.DeleteFunc(ch.Board.GetRunner().GetPausedAgents(), func(_ string, pause *v1.AgentPause) bool { return pause.GetCard() == c.GetKey() })
}

// disown leaves a pause to speak for itself, when the card that was parked for it is given up.
func (ch *Change) disown(c *v1.Card) {
	for _, pause := range ch.Board.GetRunner().GetPausedAgents() {
		if pause.GetCard() == c.GetKey() {
			pause.Card = ""
		}
	}
}

// AwaitCredentials returns the keys of the cards that were parked for the credentials of paused agents.
func AwaitCredentials(b *v1.Board) []string {
	var keys []string
	for _, pause := range b.GetRunner().GetPausedAgents() {
		if pause.GetCard() != "" {
			keys = append(keys, pause.GetCard())
		}
	}
	slices.Sort(keys)
	return keys
}

// TryCredential lets a card that was parked for its agent's credential run again.
func (ch *Change) TryCredential(c *v1.Card) {
	if c.GetState() == AuthRequired && !awaitsWords(c) {
		setState(c, Submitted)
		ch.Emit("card.retried", c, "reopened in %s", c.GetColumn())
	}
}
