package transcript

import (
	"time"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
)

// Ending is a program's word that its turn is over. Any more work by the model withdraws it.
type Ending struct {
	// Trouble is unspecified if it ended well.
	Trouble fleetv1.Trouble
	Message string
	// Reset is when a usage limit lifts, if that is known.
	Reset time.Time
	// Grace is how long the program has to exit or to go on, before it is ended.
	Grace time.Duration
}

// End sets the ending.
func (t *Transcript) End(ending Ending) {
	t.mu.Lock()
	defer t.mu.Unlock()
	ending.Message = t.fit(ending.Message, detailLimit)
	t.setEnding(&ending)
}

// GoOn withdraws the ending, for a program that shows in some other way that it is at work.
func (t *Transcript) GoOn() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.setEnding(nil)
}

func (t *Transcript) setEnding(ending *Ending) {
	if t.ending == ending {
		return
	}
	t.ending = ending
	select {
	case t.endings <- struct{}{}:
	default:
	}
}

// Ending returns the ending that stands, or nil.
func (t *Transcript) Ending() *Ending {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ending
}

// Endings signals after Ending has changed.
func (t *Transcript) Endings() <-chan struct{} { return t.endings }
