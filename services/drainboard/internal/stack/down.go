package stack

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/drainboard/drainboard/pkg/client"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/drainboard/internal/local"
)

// countLimit keeps a server that does not answer from holding up its own end.
const countLimit = 2 * time.Second

// DownCommand returns `drainboard down`.
func DownCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "down",
		Short: "Stop the local server",
		Long: `Stop the server of DRAINBOARD_HOME. Its data is kept. Agents that are running go on, and their work is
recorded when the server next starts; to stop them, cancel their cards first.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			sentence, err := down(command.Context())
			if err != nil {
				return err
			}
			out := command.OutOrStdout()
			if wantsJSON(command) {
				out = command.ErrOrStderr()
			}
			_, err = fmt.Fprintln(out, sentence)
			return err
		},
	}
}

func down(ctx context.Context) (string, error) {
	home, err := local.Home()
	if err != nil {
		return "", err
	}
	running, unknown := liveRuns(ctx, home)
	switch err := local.Stop(ctx, home); {
	case errors.Is(err, local.ErrNotRunning):
		return "No server is running in " + home + ".", nil
	case err != nil:
		return "", err
	case unknown != nil:
		return "Stopped the server. Any running agents go on; their work is recorded when it next starts.", nil
	case running == 1:
		return "Stopped the server. 1 running agent goes on; its work is recorded when the server next starts.", nil
	case running > 1:
		return fmt.Sprintf("Stopped the server. %d running agents go on; their work is recorded when it next starts.", running), nil
	}
	return "Stopped the server.", nil
}

// liveRuns counts the runs on the owner's boards.
func liveRuns(ctx context.Context, home string) (running int32, err error) {
	ctx, cancel := context.WithTimeout(ctx, countLimit)
	defer cancel()
	server, err := local.Running(ctx, home)
	if err != nil {
		return 0, err
	}
	c, err := server.Dial(home, "")
	if err != nil {
		return 0, err
	}
	defer c.Close()
	boards, err := client.AllPages(ctx, c.ListBoards, &v1.ListBoardsRequest{})
	if err != nil {
		return 0, err
	}
	for _, board := range boards.GetBoards() {
		status, err := c.GetBoardStatus(ctx, &v1.GetBoardStatusRequest{Board: board.GetKey()})
		if err != nil {
			return 0, err
		}
		running += status.GetRunning()
	}
	return running, nil
}
