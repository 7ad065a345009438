package drainboardtest

import (
	"context"
	"sync"
	"time"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// lookInterval catches what changes without an event, such as a lane host connecting.
const lookInterval = 250 * time.Millisecond

// Delivered says whether a card has a delivery.
func Delivered(c *v1.Card) bool { return c.GetDelivery() != nil }

// Parked says whether a card waits for a person.
func Parked(c *v1.Card) bool { return c.GetState() == v1.CardState_CARD_STATE_INPUT_REQUIRED }

// Running says whether a card has a live run.
func Running(c *v1.Card) bool { return c.GetRun() != "" }

// Ended says whether a card has an outcome and no live run.
func Ended(c *v1.Card) bool { return c.GetOutcome() != nil && !Running(c) }

// Waiting returns a predicate that says whether a card waits for the reason.
func Waiting(reason v1.WaitReason) func(*v1.Card) bool {
	return func(c *v1.Card) bool { return c.GetWaiting().GetReason() == reason }
}

// AtGate says whether a card waits for a person's decision.
func AtGate(c *v1.Card) bool { return c.GetGate() != "" }

// WaitFor returns a card once the predicate holds of it.
func (b *Board) WaitFor(card string, predicate func(*v1.Card) bool) (c *v1.Card) {
	b.t.Helper()
	b.Until("a change of "+card, func() bool { c = b.Card(card); return predicate(c) })
	return c
}

// WaitIdle returns the board's status once it is idle.
func (b *Board) WaitIdle() (status *v1.BoardStatus) {
	b.t.Helper()
	b.Until("the board to be idle", func() bool { status = b.Status(); return status.GetIdle() })
	return status
}

// Until asks after each event whether something has happened. It gives up when the board has been
// silent for Patience, or busy for several times that.
func (b *Board) Until(what string, happened func() bool) {
	b.t.Helper()
	var watcher sync.WaitGroup
	defer watcher.Wait()
	ctx, cancel := context.WithTimeout(b.t.Context(), 5*Patience)
	defer cancel()
	changed, after := make(chan struct{}, 1), b.Status().GetSequence()
	watcher.Go(func() { b.watch(ctx, after, changed) })
	for last := time.Now(); !happened(); {
		select {
		case <-changed:
			last = time.Now()
		case <-time.After(lookInterval):
		}
		if ctx.Err() != nil || time.Since(last) > Patience {
			b.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (b *Board) watch(ctx context.Context, after int64, changed chan<- struct{}) {
	events, err := b.Server.WatchEvents(ctx, &v1.WatchEventsRequest{Board: b.Key, After: after})
	for err == nil {
		_, err = events.Recv()
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}
