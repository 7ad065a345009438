package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/drainboard/drainboard/pkg/client"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func (a *app) runCommand() *cobra.Command {
	return group("run", "Read the attempts that agents have made", a.runListCommand(), a.runShowCommand(), a.runActivitiesCommand())
}

func (a *app) runListCommand() *cobra.Command {
	var card string
	c := a.onBoard("list", "List runs, oldest first", func(ctx context.Context, _ []string) error {
		list, err := a.listRuns(ctx, card)
		if err != nil {
			return err
		}
		return a.show(a.screen().Runs(list.GetRuns(), time.Now()), list)
	})
	c.Flags().StringVar(&card, "card", "", "only the runs of the card with this `KEY`")
	completeFlag(c, "card", a.cardKeys)
	return c
}

func (a *app) listRuns(ctx context.Context, card string) (*v1.ListRunsResponse, error) {
	return client.AllPages(ctx, a.api().ListRuns, &v1.ListRunsRequest{Board: a.board, Card: card})
}

func (a *app) getRun(ctx context.Context, id string) (*v1.Run, error) {
	return a.api().GetRun(ctx, &v1.GetRunRequest{Board: a.board, Run: id})
}

func (a *app) runShowCommand() *cobra.Command {
	return a.onBoard("show ID", "Show a run, with what it was judged on and its outcome", func(ctx context.Context, args []string) error {
		run, err := a.getRun(ctx, args[0])
		if err != nil {
			return err
		}
		if run.Outcome, err = a.wholeOutcome(ctx, run.GetOutcome()); err != nil {
			return err
		}
		var said *v1.ListActivitiesResponse
		if !a.json {
			if said, err = a.listActivities(ctx, run.GetId(), 0); unlessDenied(err) != nil {
				return err
			}
		}
		return a.show(a.screen().Run(run, said.GetActivities(), time.Now()), run)
	})
}

func (a *app) eventsCommand() *cobra.Command {
	var follow bool
	var after int64
	c := a.onBoard("events", "Print the board's history", func(ctx context.Context, _ []string) error {
		screen := a.screen()
		if follow {
			return untilInterrupted(ctx, func(ctx context.Context) error {
				return a.connection.Events(ctx, a.stderr, a.board, after, func(event *v1.Event) error {
					return a.showInStream(screen.Event(event), event)
				})
			})
		}
		list, err := client.AllPages(ctx, a.api().ListEvents, &v1.ListEventsRequest{Board: a.board, After: after})
		if err != nil {
			return err
		}
		return a.show(screen.Events(list.GetEvents()), list)
	})
	c.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing events as they happen")
	c.Flags().Int64Var(&after, "after", 0, "only events with a number above `N`")
	return c
}

// untilInterrupted runs something for which Ctrl-C is a normal end.
func untilInterrupted(ctx context.Context, run func(context.Context) error) error {
	ctx, release := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer release()
	if err := run(ctx); ctx.Err() == nil {
		return err
	}
	return nil
}
