package mcpserver

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
)

func plannerTools() []tool {
	return []tool{{
		name: "create_card", method: v1.CardService_CreateCard_FullMethodName,
		about: "Makes a card. It waits in the board's first column unless it is admitted. An admitted card may start at once, so give its blockers here.",
		arguments: slices.Concat(onBoard(), within("card", append(newCard(), filing()...)...), []argument{
			optional("admit", "Put it straight into the column that agents drain."), requestID(),
		}),
	}, {
		name: "update_card", method: v1.CardService_UpdateCard_FullMethodName, prepare: maskGiven,
		about: "Changes the given fields of a card. A list replaces the old one, and an empty value clears its field. A live run keeps the contract that it began with.",
		arguments: slices.Concat(
			onBoard(argument{name: "card", path: "card.key", about: "The card's key.", required: true}),
			within("card", slices.Concat([]argument{optional("title", aboutTitle)}, work(), filing(), []argument{
				optional("etag", "The etag that get_card gave. The edit is refused if the card has changed since."),
			})...)),
	}, {
		name: "link_card", method: v1.CardService_LinkCard_FullMethodName,
		about:     "Adds blockers to a card. A link that would close a cycle is refused with the path.",
		arguments: onCard(required("blocked_by", aboutBlockers)),
	}, {
		name: "unlink_card", method: v1.CardService_UnlinkCard_FullMethodName,
		about:     "Removes blockers from a card.",
		arguments: onCard(required("blocked_by", "The keys of the blockers to remove.")),
	}, {
		name: "admit_card", method: v1.CardService_MoveCard_FullMethodName, prepare: aimAtDrainable,
		about:     "Moves a card into the column that agents drain. It starts once its blockers are delivered.",
		arguments: onCard(),
	}, {
		name: "move_card", method: v1.CardService_MoveCard_FullMethodName,
		about: "Moves a card to a column, or ahead of another card. Leaving its column stops its run. A move never delivers a card or releases its dependents.",
		arguments: onCard(
			optional("column", "The key of the column. The default is its own."),
			optional("before", "The key of the card that it goes ahead of, and whose priority it takes.")),
	}, {
		name: "add_comment", method: v1.CommentService_AddComment_FullMethodName,
		about:     "Comments on a card. A comment changes nothing, calls no person, and is in no agent's prompt.",
		arguments: onCard(required("text", "The comment."), requestID()),
	}}
}

// maskGiven names the given fields in the update's mask, so that an empty value clears its field.
func maskGiven(_ context.Context, _ API, request proto.Message, given []string) error {
	update, _ := request.(*v1.UpdateCardRequest)
	update.UpdateMask = &fieldmaskpb.FieldMask{}
	for _, path := range given {
		if field, ok := strings.CutPrefix(path, "card."); ok {
			update.UpdateMask.Paths = append(update.UpdateMask.Paths, field)
		}
	}
	return nil
}

func aimAtDrainable(ctx context.Context, api API, request proto.Message, _ []string) error {
	move, _ := request.(*v1.MoveCardRequest)
	board := &v1.Board{}
	if err := api(ctx, v1.BoardService_GetBoard_FullMethodName, &v1.GetBoardRequest{Board: move.GetBoard()}, board); err != nil {
		return err
	}
	if move.Column = board.GetDrainable(); move.GetColumn() == "" {
		return rpc.Refuse("NO_DRAINABLE_COLUMN", "board %q has no column to admit a card to: ask an admin to set `drainable`", board.GetKey())
	}
	return nil
}
