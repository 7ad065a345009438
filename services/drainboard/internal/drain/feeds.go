package drain

import (
	"context"
	"time"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/drainboard/internal/connection"
)

const (
	// quietInterval is how often the status is read with no event: lane hosts come and go without one.
	quietInterval = 2 * time.Second
	// leastRest is the shortest gap between two reads of the status, so that a burst of events costs one.
	leastRest = 25 * time.Millisecond
	// restFactor stretches that gap when the status is slow, so that watching takes little from the work.
	restFactor = 10
	// longestRest keeps one slow answer from delaying the end of the drain.
	longestRest = 500 * time.Millisecond
)

func (d *drain) followEvents(ctx context.Context, after int64, events chan<- *v1.Event) error {
	return d.Connection.Events(ctx, d.display, d.Request.GetBoard(), after, func(event *v1.Event) error {
		select {
		case d.changed <- struct{}{}:
		default:
		}
		return send(ctx, events, event)
	})
}

// followStatus leaves it to followEvents to report an outage and to find the server again.
func (d *drain) followStatus(ctx context.Context, statuses chan<- *v1.BoardStatus) error {
	for ctx.Err() == nil {
		asked := time.Now()
		status, err := d.askStatus(ctx)
		rest := min(max(leastRest, restFactor*time.Since(asked)), longestRest)
		if err == nil {
			err = send(ctx, statuses, status)
		}
		if err != nil && !connection.IsOutage(err) {
			return err
		}
		wait(ctx, rest, nil)
		wait(ctx, quietInterval, d.changed)
	}
	return ctx.Err()
}

func (d *drain) askStatus(ctx context.Context) (*v1.BoardStatus, error) {
	return d.Connection.API().GetBoardStatus(ctx, &v1.GetBoardStatusRequest{Board: d.Request.GetBoard()})
}

func send[T any](ctx context.Context, to chan<- T, value T) error {
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func wait(ctx context.Context, longest time.Duration, wake <-chan struct{}) {
	select {
	case <-time.After(longest):
	case <-wake:
	case <-ctx.Done():
	}
}
