package drain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc/status"

	"github.com/drainboard/drainboard/pkg/client"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/drainboard/internal/harmless"
)

// answerTimeout keeps a server that hangs from making Ctrl-C hang.
const answerTimeout = 10 * time.Second

// interrupt goes one step further with each Ctrl-C: pause, cancel, leave.
func (d *drain) interrupt(ctx context.Context, signal os.Signal) error {
	if signal != os.Interrupt {
		return d.leave(ctx, signal.String())
	}
	d.interrupts++
	switch d.interrupts {
	case 1:
		if err := d.pause(ctx); err != nil {
			return fmt.Errorf("interrupted, and %w", err)
		}
		fmt.Fprintln(d.display, "Paused: running agents will finish, and no card starts. Ctrl-C again cancels them, keeping their work.")
		return nil
	case 2:
		return d.cancelRunning(ctx)
	}
	return errors.Join(errors.New("left without waiting for the board: `drainboard status` shows what still runs"), d.canceledError())
}

// leave pauses the board and ends the drain without waiting for its runs.
func (d *drain) leave(ctx context.Context, why string) error {
	if err := d.pause(ctx); err != nil {
		return fmt.Errorf("%s, and %w", why, err)
	}
	return fmt.Errorf("%s: the board is paused, and running agents will finish; `drainboard drain` goes on from here", why)
}

func (d *drain) pause(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if _, err := d.Connection.API().PauseBoard(ctx, &v1.PauseBoardRequest{Board: d.Request.GetBoard()}); err != nil {
		return fmt.Errorf("the board could not be paused, so it may go on starting cards until `drainboard pause`: %w", err)
	}
	paused, err := d.askStatus(ctx)
	if err != nil {
		return fmt.Errorf("the board is paused, but its status could not be read: %w", err)
	}
	d.update(paused)
	return nil
}

// cancelRunning leaves alone a card that is being landed: it has no agent to stop.
func (d *drain) cancelRunning(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	api, board := d.Connection.API(), d.Request.GetBoard()
	var cards []*v1.Card
	// A card whose agent waits for an answer is parked, and its run is still live.
	for _, state := range []v1.CardState{v1.CardState_CARD_STATE_WORKING, v1.CardState_CARD_STATE_INPUT_REQUIRED} {
		list, err := client.AllPages(ctx, api.ListCards, &v1.ListCardsRequest{Board: board, State: state})
		if err != nil {
			return fmt.Errorf("find the running cards: %w", err)
		}
		cards = append(cards, list.GetCards()...)
	}
	for _, card := range cards {
		if card.GetRun() == "" || card.GetStopping() {
			continue
		}
		if _, err := api.CancelCard(ctx, &v1.CancelCardRequest{Board: board, Card: card.GetKey(), RequestId: uuid.NewString()}); err != nil {
			fmt.Fprintf(d.display, "Could not cancel %s: %s\n", card.GetKey(), harmless.Line(status.Convert(err).Message()))
			continue
		}
		d.canceled = append(d.canceled, card.GetKey())
	}
	fmt.Fprintln(d.display, "Stopping the agents and keeping their work. Ctrl-C again leaves without waiting for that.")
	return nil
}

func (d *drain) canceledError() error {
	if len(d.canceled) == 0 {
		return nil
	}
	return fmt.Errorf("interrupted; the canceled cards keep their work, and go on from it after:\n  drainboard card retry %s --board %s",
		strings.Join(d.canceled, " "), d.Request.GetBoard())
}
