package cli

import (
	"context"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func (a *app) cardApproveCommand() *cobra.Command {
	request := &v1.ApproveCardRequest{}
	c := a.onCard("approve KEY", "Approve a card's gate, at it or ahead of it", func(ctx context.Context, args []string) (*v1.Card, error) {
		request.Board, request.Card, request.RequestId = a.board, args[0], uuid.NewString()
		return a.api().ApproveCard(ctx, request)
	})
	return decisionFlags(c, request, "`WORDS` for the record")
}

func (a *app) cardRequestChangesCommand() *cobra.Command {
	request := &v1.RequestChangesRequest{}
	c := a.onCard("request-changes KEY", "Send a card back to the column that made its work", func(ctx context.Context, args []string) (*v1.Card, error) {
		request.Board, request.Card, request.RequestId = a.board, args[0], uuid.NewString()
		return a.api().RequestChanges(ctx, request)
	})
	require(decisionFlags(c, request, "what to change, in `WORDS` that its next run is given"), "comment")
	return c
}

func (a *app) cardRejectCommand() *cobra.Command {
	request := &v1.RejectCardRequest{}
	c := a.onCard("reject KEY", "End a card that waits at a gate, or for its merge", func(ctx context.Context, args []string) (*v1.Card, error) {
		request.Board, request.Card, request.RequestId = a.board, args[0], uuid.NewString()
		return a.api().RejectCard(ctx, request)
	})
	return decisionFlags(c, request, "`WORDS` for the record")
}

func decisionFlags(c *cobra.Command, request proto.Message, comment string) *cobra.Command {
	flags := bind(c, request)
	flags.flag("comment", "comment", comment)
	flags.flag("gate", "gate", "the gate's `NAME`, or COLUMN/NAME (default: the one at which it waits, else the next on its way)")
	flags.flag("candidate", "candidate", "decide only if its candidate is still the commit that starts with `SHA`")
	return c
}
