package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/drainboard/drainboard/pkg/client"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/drainboard/internal/view"
)

func (a *app) cardShowCommand() *cobra.Command {
	c := a.onBoard("show KEY", "Show a card, its criteria, and what is known about its work", func(ctx context.Context, args []string) error {
		card, err := a.getCard(ctx, args[0])
		if err != nil {
			return err
		}
		if card.Outcome, err = a.wholeOutcome(ctx, card.GetOutcome()); err != nil {
			return err
		}
		var around view.Surroundings
		if !a.json {
			if around, err = a.surroundings(ctx, card); err != nil {
				return err
			}
		}
		return a.show(a.screen().Card(card, around), card)
	})
	return completeArgs(c, a.cardKeys)
}

// wholeOutcome adds the output and the write set. An agent's token may read the summary alone.
func (a *app) wholeOutcome(ctx context.Context, summary *v1.Outcome) (*v1.Outcome, error) {
	if summary == nil {
		return nil, nil
	}
	whole, err := a.api().GetOutcome(ctx, &v1.GetOutcomeRequest{Board: a.board, Run: summary.GetRun()})
	return cmp.Or(whole, summary), unlessDenied(err)
}

func (a *app) surroundings(ctx context.Context, card *v1.Card) (around view.Surroundings, err error) {
	comments, err := client.AllPages(ctx, a.api().ListComments, &v1.ListCommentsRequest{Board: a.board, Card: card.GetKey()})
	if err != nil {
		return around, err
	}
	around.Comments = comments.GetComments()
	if len(card.GetLabels()) > 0 {
		catalog, err := a.api().ListLabels(ctx, &v1.ListLabelsRequest{})
		if unlessDenied(err) != nil {
			return around, err
		}
		around.Labels = catalog.GetLabels()
	}
	runs, err := a.listRuns(ctx, card.GetKey())
	if unlessDenied(err) != nil {
		return around, err
	}
	around.Run, around.Tries = latestWork(runs.GetRuns()), latestTries(runs.GetRuns(), card.GetHandoff().GetCommit())
	for _, try := range around.Tries {
		if try.Outcome, err = a.wholeOutcome(ctx, try.GetOutcome()); err != nil {
			return around, err
		}
	}
	children, err := client.AllPages(ctx, a.api().ListCards, &v1.ListCardsRequest{Board: a.board, Parent: card.GetKey()})
	around.Children = children.GetCards()
	return around, err
}
