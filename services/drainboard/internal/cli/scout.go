package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/drainboard/drainboard/pkg/client"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/drainboard/internal/view"
)

// cancelTimeout keeps a server that hangs from making Ctrl-C hang.
const cancelTimeout = 10 * time.Second

func (a *app) scoutCommand() *cobra.Command {
	request := &v1.StartScoutRequest{}
	c := a.onBoard("scout QUESTION...", "Have an agent read the repository and answer a question; nothing that it writes is kept", func(ctx context.Context, words []string) error {
		request.Board, request.Question, request.RequestId = a.board, strings.Join(words, " "), uuid.NewString()
		scout, err := a.scout(ctx, request)
		if err != nil {
			return err
		}
		if err := a.show(view.ScoutReport(scout), scout); err != nil {
			return err
		}
		if scout.GetFailure() != "" {
			return fmt.Errorf("the scout has no report: %s: see `drainboard logs --run %s`", scout.GetFailure(), scout.GetId())
		}
		a.note("%s", view.ScoutSource(scout))
		return nil
	})
	c.Flags().StringVar(&request.Agent, "agent", "", "the agent's `NAME` (default: any of the board's that is free)")
	completeFlag(c, "agent", a.agentNames)
	return c
}

// scout starts a scout and waits for its end. Ctrl-C cancels it, so that nobody pays for a report that has no reader.
func (a *app) scout(ctx context.Context, request *v1.StartScoutRequest) (scout *v1.Scout, err error) {
	var id string
	err = untilInterrupted(ctx, func(waiting context.Context) error {
		// A start that was cut short would leave no id to cancel.
		starting, cancel := context.WithTimeout(ctx, cancelTimeout)
		defer cancel()
		if scout, err = a.api().StartScout(starting, request); err != nil {
			return err
		}
		id = scout.GetId()
		a.note("%s is scouting: `drainboard run activities -f %s` shows it at work.", scout.GetAgent(), id)
		return a.connection.Persist(waiting, a.stderr, func(api *client.Client) (err error) {
			for err == nil && !scout.GetDone() {
				scout, err = api.GetScout(waiting, &v1.GetScoutRequest{Board: a.board, Scout: id, Wait: durationpb.New(longestPoll)})
			}
			return err
		})
	})
	if err != nil || scout.GetDone() {
		return scout, err
	}
	ctx, cancel := context.WithTimeout(ctx, cancelTimeout)
	defer cancel()
	if _, err := a.api().CancelScout(ctx, &v1.CancelScoutRequest{Board: a.board, Scout: id}); err != nil {
		return nil, fmt.Errorf("interrupted, and the scout could not be canceled, so it may go on until its time is up: %w", err)
	}
	return nil, errors.New("interrupted: the scout is canceled")
}
