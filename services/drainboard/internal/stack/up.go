package stack

import (
	"context"
	"encoding/json"
	"fmt"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/drainboard/drainboard/services/drainboard/internal/local"
)

// UpCommand returns `drainboard up`.
func UpCommand() *cobra.Command {
	var detach, background bool
	command := &cobra.Command{
		Use:   "up",
		Short: "Start the local server",
		Long: `Start every service, with PostgreSQL and Redis, on loopback. All state is kept under DRAINBOARD_HOME
(default ~/.drainboard). DRAINBOARD_DATABASE_URL and DRAINBOARD_REDIS_URL replace the embedded stores.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			home, err := local.Home()
			if err != nil {
				return err
			}
			ctx, release := untilSignaled(command.Context())
			defer release()
			switch {
			case background:
				return upInBackground(ctx, command, home)
			case detach:
				return upDetached(ctx, command, home)
			}
			return upInForeground(ctx, command, home)
		},
	}
	command.Flags().BoolVarP(&detach, "detach", "d", false, "run in the background, and return once the server is ready")
	command.Flags().BoolVar(&background, local.BackgroundFlag, false, "be the server that another command started")
	command.Flags().Lookup(local.BackgroundFlag).Hidden = true
	return command
}

func upInForeground(ctx context.Context, command *cobra.Command, home string) error {
	log, err := newLog(command.ErrOrStderr(), wantsJSON(command))
	if err != nil {
		return err
	}
	return runLocal(ctx, home, log, func(notice string) { log.Info(notice) }, func(server local.Server) {
		show(command, server, "Drainboard is up at %s (pid %d). Ctrl-C stops it.\n")
	})
}

func upDetached(ctx context.Context, command *cobra.Command, home string) error {
	server, started, err := local.Start(ctx, home, command.ErrOrStderr())
	if err != nil {
		return err
	}
	if started {
		show(command, server, "Drainboard is up at %s (pid %d). Stop it with `drainboard down`.\n")
	} else {
		show(command, server, "Drainboard is already up at %s (pid %d).\n")
	}
	return nil
}

func upInBackground(ctx context.Context, command *cobra.Command, home string) error {
	report := local.OpenReport()
	log, err := newLog(command.ErrOrStderr(), true)
	if err == nil {
		err = runLocal(ctx, home, log, report.Notice, func(local.Server) { report.End(nil) })
	}
	report.End(err)
	return err
}

// show prints the server as JSON, or in a sentence that takes its URL and pid.
func show(command *cobra.Command, server local.Server, sentence string) {
	if wantsJSON(command) {
		_ = json.NewEncoder(command.OutOrStdout()).Encode(server)
		return
	}
	fmt.Fprintf(command.OutOrStdout(), sentence, server.HTTPURL, server.PID)
}

func wantsJSON(command *cobra.Command) bool {
	asJSON, _ := command.Flags().GetBool("json")
	return asJSON
}

// untilSignaled returns a context that the first request to stop ends. A second one ends the process.
func untilSignaled(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, release := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	context.AfterFunc(ctx, release)
	return ctx, release
}
