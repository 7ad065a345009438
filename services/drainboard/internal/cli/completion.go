package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/drainboard/drainboard/pkg/client"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/drainboard/internal/connection"
	"github.com/drainboard/drainboard/services/drainboard/internal/harmless"
	"github.com/drainboard/drainboard/services/drainboard/internal/local"
)

// completionTimeout keeps a slow server from freezing the user's shell.
const completionTimeout = 2 * time.Second

func (a *app) boardKeys(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.complete(command, typed, func(ctx context.Context) ([]string, error) {
		all, err := client.AllPages(ctx, a.api().ListBoards, &v1.ListBoardsRequest{})
		return keysOf(all.GetBoards()), err
	})
}

func (a *app) columnKeys(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.complete(command, typed, func(ctx context.Context) ([]string, error) {
		if err := a.chooseBoard(ctx); err != nil {
			return nil, err
		}
		board, err := a.getBoard(ctx)
		return keysOf(board.GetColumns()), err
	})
}

func (a *app) cardKeys(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.complete(command, typed, func(ctx context.Context) (keys []string, err error) {
		if err := a.chooseBoard(ctx); err != nil {
			return nil, err
		}
		all, err := client.AllPages(ctx, a.api().ListCards, &v1.ListCardsRequest{Board: a.board})
		for _, card := range all.GetCards() {
			keys = append(keys, cobra.CompletionWithDesc(card.GetKey(), harmless.Line(card.GetTitle())))
		}
		return keys, err
	})
}

// complete never starts a server, and offers nothing if anything goes wrong.
func (a *app) complete(command *cobra.Command, typed string, list func(context.Context) ([]string, error)) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(command.Context(), completionTimeout)
	defer cancel()
	c, server, err := local.Find(ctx)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	a.connection = connection.New(c, server)
	choices, err := list(ctx)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, typed) }), cobra.ShellCompDirectiveNoFileComp
}

// completeArgs completes each argument with the function at its position.
func completeArgs(command *cobra.Command, each ...cobra.CompletionFunc) *cobra.Command {
	command.ValidArgsFunction = func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(each) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return each[len(args)](command, args, typed)
	}
	return command
}

func completeFlag(command *cobra.Command, name string, complete cobra.CompletionFunc) {
	must(command.RegisterFlagCompletionFunc(name, complete))
}

func keysOf[T interface{ GetKey() string }](things []T) []string {
	keys := make([]string, len(things))
	for i, thing := range things {
		keys[i] = thing.GetKey()
	}
	return keys
}
