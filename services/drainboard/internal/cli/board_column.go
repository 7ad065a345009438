package cli

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
)

func (a *app) boardColumnCommand() *cobra.Command {
	edits := &v1.Column{}
	var flags *fields
	c := a.onBoard("column KEY", "Change a column's settings", func(ctx context.Context, args []string) error {
		if _, err := flags.mask(); err != nil {
			return err
		}
		board, err := a.getBoard(ctx)
		if err != nil {
			return err
		}
		column := named(board.GetColumns(), (*v1.Column).GetKey, args[0])
		if column == nil {
			return invalid("there is no column %q (%s): `drainboard board edit --columns` adds one", args[0], spelling.Suggest(args[0], keysOf(board.GetColumns())))
		}
		flags.copyTo(column)
		mask := &fieldmaskpb.FieldMask{Paths: []string{"columns"}}
		if board, err = a.api().UpdateBoard(ctx, &v1.UpdateBoardRequest{Board: board, UpdateMask: mask, RequestId: uuid.NewString()}); err != nil {
			return err
		}
		return a.show(a.screen().Board(board, time.Now()), board)
	})
	c.Long = c.Short + onlyGivenFields
	flags = a.columnFlags(c, edits)
	return completeArgs(c, a.columnKeys)
}

func (a *app) columnFlags(c *cobra.Command, column *v1.Column) *fields {
	flags := bind(c, column)
	c.Flags().SortFlags = false
	flags.flag("name", "name", "a `NAME` for people")
	flags.flag("agent", "agent", "the `NAME` of the one agent that works here")
	flags.keys("requires-all", "requires.all", "an agent must hold each of these `CAPABILITIES`")
	flags.keys("requires-any", "requires.any", "an agent must hold one of these `CAPABILITIES`")
	flags.flag("instructions", "instructions", "`TEXT` that every run here is given")
	flags.flag("read-only", "read_only", "runs here only read, and nothing that they write lands")
	flags.flag("wip-limit", "wip_limit", "hold at most `N` open cards, or 0 for any number")
	flags.keys("handoff", "completion.handoff", "the `KEYS` that a run's handoff must have")
	flags.flag("reference-kind", "completion.reference.kind", "a run must add a reference of this `KIND`")
	flags.flag("reference-url", "completion.reference.url", "a run must add a reference whose URL matches this `REGEXP`")
	flags.flag("approval", "approval", "hold each card that arrives for a person's decision")
	a.gateFlags(flags, column)
	flags.flag("advance-to", "advance_to", "the `COLUMN` that a card goes to when its run succeeds")
	flags.keys("moves-to", "moves_to", "the only `COLUMNS` to which a person may move a card")
	flags.flag("show-running-in", "show_running_in", "the `COLUMN` under which views list its running cards")
	completeFlag(c, "agent", a.agentNames)
	for _, flag := range []string{"requires-all", "requires-any"} {
		completeFlag(c, flag, a.capabilityNames)
	}
	for _, flag := range []string{"advance-to", "moves-to", "show-running-in"} {
		completeFlag(c, flag, a.columnKeys)
	}
	return flags
}
