package assignment

import (
	"context"
	"time"
)

// bulk is the size from which a piece of output is a backlog, and no longer what a person is following.
const bulk = 32 << 10

// Freight keeps a host's backlog of output from crowding out the server's other work. It sends one piece at a
// time, and rests for three times as long as that took, so its pace follows what the server has to spare.
type Freight struct{ turn chan struct{} }

// NewFreight returns one for a host.
func NewFreight() *Freight { return &Freight{turn: make(chan struct{}, 1)} }

// Await waits until a piece of the given size may be sent, or ctx ends. The caller calls sent once it has been.
func (f *Freight) Await(ctx context.Context, size int64) (sent func()) {
	if size < bulk {
		return func() {}
	}
	select {
	case <-ctx.Done():
		return func() {}
	case f.turn <- struct{}{}:
	}
	start := time.Now()
	// The rest is bounded, since a call may have waited out an outage.
	return func() { time.AfterFunc(min(3*time.Since(start), time.Second), func() { <-f.turn }) }
}
