package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/drainboard/drainboard/pkg/client"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/drainboard/internal/connection"
	"github.com/drainboard/drainboard/services/drainboard/internal/local"
	"github.com/drainboard/drainboard/services/drainboard/internal/planfile"
	"github.com/drainboard/drainboard/services/drainboard/internal/view"
)

// app is one invocation of the CLI.
type app struct {
	stdin, stdout, stderr *os.File
	boardFlag             string
	json                  bool

	// connection is set by connect.
	connection *connection.Connection
	// board is set by chooseBoard, and planPath too if the key came from a plan.
	board, planPath string
}

// action is the body of a command.
type action func(ctx context.Context, args []string) error

// noBoardError says that the user has to name a board, or make one.
type noBoardError struct{ boards []*v1.Board }

func (e noBoardError) Error() string {
	if len(e.boards) == 0 {
		return "there is no board yet: in a repository, run `drainboard init` and then `drainboard apply`"
	}
	return "there are several boards: choose one of " + strings.Join(keysOf(e.boards), ", ") + " with --board"
}

// command makes a command that takes the arguments which use shows.
func command(use, short string, run action) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: argsOfUse, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error { return run(command.Context(), args) },
	}
}

// onServer makes a command that needs the server.
func (a *app) onServer(use, short string, run action) *cobra.Command {
	return command(use, short, func(ctx context.Context, args []string) error {
		if err := a.connect(ctx); err != nil {
			return err
		}
		return run(ctx, args)
	})
}

// onBoard makes a command that needs a board.
func (a *app) onBoard(use, short string, run action) *cobra.Command {
	return a.onServer(use, short, func(ctx context.Context, args []string) error {
		if err := a.chooseBoard(ctx); err != nil {
			return err
		}
		err := run(ctx, args)
		if a.unapplied(ctx, err) {
			return errors.New(a.applyFirst())
		}
		return err
	})
}

func (a *app) connect(ctx context.Context) error {
	c, server, err := local.Connect(ctx, a.stderr)
	if err == nil {
		a.connection = connection.New(c, server)
	}
	return err
}

func (a *app) api() *client.Client { return a.connection.API() }

// serverIsLocal reports whether lanes run on this machine, so that what is true here is true for them.
func (a *app) serverIsLocal() bool { return a.connection.Server().PID != 0 }

func (a *app) close() {
	if a.connection != nil {
		_ = a.connection.Close() // Every call has had its answer.
	}
}

// chooseBoard takes the board of --board, else that of DRAINBOARD_BOARD, else that of the nearest plan, else the only one.
func (a *app) chooseBoard(ctx context.Context) (err error) {
	if a.board = a.namedBoard(); a.board != "" {
		return nil
	}
	if a.planPath = planfile.Nearest(); a.planPath != "" {
		a.board, err = planfile.BoardKeyAt(a.planPath)
		return err
	}
	all, err := client.AllPages(ctx, a.api().ListBoards, &v1.ListBoardsRequest{})
	if err != nil {
		return err
	}
	if len(all.GetBoards()) != 1 {
		return noBoardError{all.GetBoards()}
	}
	a.board = all.GetBoards()[0].GetKey()
	return nil
}

func (a *app) namedBoard() string { return cmp.Or(a.boardFlag, os.Getenv("DRAINBOARD_BOARD")) }

func (a *app) getBoard(ctx context.Context) (*v1.Board, error) {
	return a.api().GetBoard(ctx, &v1.GetBoardRequest{Board: a.board})
}

// unapplied reports whether a call failed because the nearest plan's board has not been made.
func (a *app) unapplied(ctx context.Context, err error) bool {
	if a.planPath == "" || status.Code(err) != codes.NotFound {
		return false
	}
	_, err = a.getBoard(ctx)
	return status.Code(err) == codes.NotFound
}

func (a *app) applyFirst() string {
	return fmt.Sprintf("board %q of %s does not exist yet: run `drainboard apply`", a.board, a.planPath)
}

func (a *app) screen() view.Screen { return view.ScreenOf(a.stdout) }

// show prints text, or with --json the messages as one object.
func (a *app) show(text string, messages ...proto.Message) (err error) {
	if a.json {
		if text, err = view.JSON(messages...); err != nil {
			return err
		}
	}
	_, err = a.stdout.WriteString(text)
	return err
}

// showInStream prints text, or with --json the message on one line.
func (a *app) showInStream(text string, message proto.Message) (err error) {
	if a.json {
		if text, err = view.JSONLine(message); err != nil {
			return err
		}
	}
	_, err = a.stdout.WriteString(text)
	return err
}

// note tells the user something that is not the command's result.
func (a *app) note(format string, args ...any) {
	fmt.Fprintln(a.stderr, view.Screen{}.Paint(view.Plain, fmt.Sprintf(format, args...)))
}
