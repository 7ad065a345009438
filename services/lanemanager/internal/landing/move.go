package landing

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// A push that gets no answer from a remote which can still be read is tried this often, a little later each time.
const (
	mostUnheard  = 3
	unheardPause = time.Second
)

// move gets a permit and uses it.
func (l *landing) move(ctx, stoppable context.Context, move *v1.Permit) error {
	target := l.workspace.Target
	if err := l.permit(stoppable, move); err != nil {
		return err
	}
	l.refusal = target.Move(ctx, move, l.candidates[0].GetHandoff().GetRef(), "drainboard: land "+strings.Join(move.GetCards(), ", "))
	if l.refusal == nil {
		l.landed(move.GetNewCommit(), move.GetCards()...)
		return nil
	}
	l.unsettled = move
	return errLookAgain
}

func (l *landing) permit(ctx context.Context, move *v1.Permit) error {
	l.workspace.Pool.Warm(move.GetNewCommit())
	_, err := assignment.Insist(ctx, l.Assignment, l.Host.Fleet.RequestPermit,
		&fleetv1.RequestPermitRequest{Assignment: l.GetId(), Host: l.Host.Name, Permit: move})
	if status.Code(err) == codes.NotFound {
		return errOver
	} else if err != nil {
		return fmt.Errorf("ask for a permit to move %s: %w", l.workspace.Target.Name(), err)
	}
	return nil
}

// retry follows a permit that did not land, and whose target has not moved. Its commit was checked before it was granted.
func (l *landing) retry(ctx, stoppable context.Context, permit *v1.Permit) error {
	switch {
	case l.refusal == nil:
		return l.move(ctx, stoppable, permit)
	case errors.Is(l.refusal, mirror.ErrUnheard) && l.unheard < mostUnheard:
		l.unheard++
		l.Log.Note("%v", l.refusal)
		l.unsettled, l.refusal = permit, nil
		select {
		case <-time.After(time.Duration(l.unheard) * unheardPause):
		case <-stoppable.Done():
		}
		return errLookAgain
	}
	// Git names only the first file in the way, and in its own words.
	if err := l.workspace.Target.Way(stoppable, permit); err != nil {
		return err
	}
	return l.refusal
}
