package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/drainboard/drainboard/pkg/client"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// verb does one thing to the card with a key.
type verb func(ctx context.Context, key string) (*v1.Card, error)

func (a *app) cardCancelCommand() *cobra.Command {
	return a.onCards("cancel KEY...", "Cancel cards; their agents stop, and their work is kept", func(ctx context.Context, key string) (*v1.Card, error) {
		return a.api().CancelCard(ctx, &v1.CancelCardRequest{Board: a.board, Card: key, RequestId: uuid.NewString()})
	})
}

func (a *app) cardFailCommand() *cobra.Command {
	return a.onCards("fail KEY...", "Confirm that no agent can finish parked cards", func(ctx context.Context, key string) (*v1.Card, error) {
		return a.api().FailCard(ctx, &v1.FailCardRequest{Board: a.board, Card: key, RequestId: uuid.NewString()})
	})
}

func (a *app) cardArchiveCommand() *cobra.Command {
	return a.onCards("archive KEY...", "Hide cards that have ended from lists", func(ctx context.Context, key string) (*v1.Card, error) {
		return a.api().ArchiveCard(ctx, &v1.ArchiveCardRequest{Board: a.board, Card: key, RequestId: uuid.NewString()})
	})
}

func (a *app) cardUnarchiveCommand() *cobra.Command {
	return a.onCards("unarchive KEY...", "Show archived cards in lists again", func(ctx context.Context, key string) (*v1.Card, error) {
		return a.api().UnarchiveCard(ctx, &v1.UnarchiveCardRequest{Board: a.board, Card: key, RequestId: uuid.NewString()})
	})
}

func (a *app) cardRetryCommand() *cobra.Command {
	var note string
	var parked, fresh bool
	retry := func(ctx context.Context, key string) (*v1.Card, error) {
		return a.api().RetryCard(ctx, &v1.RetryCardRequest{Board: a.board, Card: key, Note: note, Fresh: fresh, RequestId: uuid.NewString()})
	}
	c := a.onBoard("retry [KEY...]", "Reopen parked, failed, rejected or canceled cards, with fresh attempts", func(ctx context.Context, keys []string) (err error) {
		if parked {
			if keys, err = a.parkedCards(ctx); err != nil {
				return err
			}
		}
		cards, err := a.each(ctx, keys, retry)
		return errors.Join(err, a.showCards(cards, len(keys) == 1 && !parked))
	})
	c.Args = func(_ *cobra.Command, keys []string) error {
		if parked == (len(keys) > 0) {
			return errors.New("give either the keys of cards, or --parked")
		}
		return nil
	}
	c.ValidArgsFunction = a.cardKeys
	c.Flags().BoolVar(&parked, "parked", false, "retry every parked card, but for those that a person has taken, or that wait for a decision or to land")
	c.Flags().StringVar(&note, "note", "", "`WORDS` for the agent")
	c.Flags().BoolVar(&fresh, "fresh", false, "start from the target, and not from the work so far")
	return c
}

func (a *app) parkedCards(ctx context.Context) (keys []string, err error) {
	for _, state := range []v1.CardState{v1.CardState_CARD_STATE_INPUT_REQUIRED, v1.CardState_CARD_STATE_AUTH_REQUIRED} {
		parked, err := client.AllPages(ctx, a.api().ListCards, &v1.ListCardsRequest{Board: a.board, State: state})
		if err != nil {
			return nil, err
		}
		for _, card := range parked.GetCards() {
			if !passedAndHeld(card) && card.GetRun() == "" && card.GetWaiting().GetReason() != v1.WaitReason_WAIT_REASON_TAKEN {
				keys = append(keys, card.GetKey())
			}
		}
	}
	if len(keys) == 0 {
		a.note("No parked card needs a retry.")
	}
	return keys, nil
}

// passedAndHeld reports whether a card has passed its column, and waits for something that no further run would give it.
func passedAndHeld(card *v1.Card) bool {
	switch card.GetWaiting().GetReason() {
	case v1.WaitReason_WAIT_REASON_AWAITING_LANDING, v1.WaitReason_WAIT_REASON_TARGET_OBSTRUCTED, v1.WaitReason_WAIT_REASON_TARGET_RED,
		v1.WaitReason_WAIT_REASON_APPROVAL, v1.WaitReason_WAIT_REASON_WAVE:
		return true
	default:
		return card.GetAdvancing()
	}
}

func (a *app) cardAnswerCommand() *cobra.Command {
	return a.onCard("answer KEY TEXT...", "Answer an agent's question, or tell a blocked one how to go on", func(ctx context.Context, args []string) (*v1.Card, error) {
		return a.api().AnswerCard(ctx, &v1.AnswerCardRequest{Board: a.board, Card: args[0], Text: strings.Join(args[1:], " "), RequestId: uuid.NewString()})
	})
}

func (a *app) cardWaiveCommand() *cobra.Command {
	request := &v1.WaiveCardRequest{}
	c := a.onCard("waive KEY", "Go without a card, which releases those it blocks, or without one criterion", func(ctx context.Context, args []string) (*v1.Card, error) {
		request.Board, request.Card, request.RequestId = a.board, args[0], uuid.NewString()
		return a.api().WaiveCard(ctx, request)
	})
	c.PreRunE = func(c *cobra.Command, _ []string) error {
		// The API would take 0 for the whole card.
		if c.Flags().Changed("criterion") && request.GetCriterion() < 1 {
			return errors.New("criteria are numbered from 1, as `drainboard card show` lists them")
		}
		return nil
	}
	flags := bind(c, request)
	flags.flag("reason", "reason", "why, in `WORDS` that are kept with the card")
	flags.flag("criterion", "criterion", "waive only the criterion with number `N`")
	require(c, "reason")
	return c
}

// onCards makes a command that does one thing to each of several cards.
func (a *app) onCards(use, short string, do verb) *cobra.Command {
	c := a.onBoard(use, short, func(ctx context.Context, keys []string) error {
		cards, err := a.each(ctx, keys, do)
		return errors.Join(err, a.showCards(cards, len(keys) == 1))
	})
	c.ValidArgsFunction = a.cardKeys
	return c
}

// each goes on after a refusal, and returns the cards for which there was none.
func (a *app) each(ctx context.Context, keys []string, do verb) (cards []*v1.Card, err error) {
	for _, key := range keys {
		card, refusal := do(ctx, key)
		if refusal != nil {
			err = errors.Join(err, refusal)
			continue
		}
		cards = append(cards, card)
	}
	return cards, err
}

// showCards prints, with --json, a card if one was named and a list otherwise.
func (a *app) showCards(cards []*v1.Card, single bool) error {
	var text strings.Builder
	for _, card := range cards {
		text.WriteString(a.screen().CardLine(card))
	}
	switch {
	case !single:
		return a.show(text.String(), &v1.ListCardsResponse{Cards: cards})
	case len(cards) == 1:
		return a.show(text.String(), cards[0])
	}
	return nil
}

func (a *app) cardSayCommand() *cobra.Command {
	return a.onCard("say KEY TEXT...", "Send a card's agent a follow-up, in the same conversation and on the same files", func(ctx context.Context, args []string) (*v1.Card, error) {
		return a.api().FollowUp(ctx, &v1.FollowUpRequest{Board: a.board, Card: args[0], Text: strings.Join(args[1:], " "), RequestId: uuid.NewString()})
	})
}
