package cli

import (
	"context"
	"fmt"
	"regexp"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/drainboard/internal/checkout"
	"github.com/drainboard/drainboard/services/drainboard/internal/local"
	"github.com/drainboard/drainboard/services/drainboard/internal/view"
)

var fullCommit = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

func (a *app) cardTakeCommand() *cobra.Command {
	var dir string
	c := a.onBoard("take KEY", "Stop a card's agent, and get a checkout of its work", func(ctx context.Context, args []string) error {
		board, work, err := a.checkoutOf(ctx, args[0])
		if err != nil {
			return err
		}
		if err := work.Choose(ctx, dir); err != nil {
			return err
		}
		card, err := a.take(ctx, args[0])
		if err != nil {
			return err
		}
		if err := a.prepare(ctx, work, card); err != nil {
			return err
		}
		where := &structpb.Struct{Fields: map[string]*structpb.Value{"checkout": structpb.NewStringValue(work.Dir)}}
		return a.show(a.screen().Takeover(board, card, work.Dir), card, where)
	})
	c.Long = c.Short + ".\nThe checkout is a clone of its own. Taking the card again keeps what you have done there."
	c.Flags().StringVar(&dir, "dir", "", "make the checkout in this new or empty `FOLDER` (default: one in DRAINBOARD_HOME)")
	must(c.MarkFlagDirname("dir"))
	return completeArgs(c, a.cardKeys)
}

func (a *app) checkoutOf(ctx context.Context, key string) (*v1.Board, *checkout.Checkout, error) {
	board, err := a.getBoard(ctx)
	if err != nil {
		return nil, nil, err
	}
	home, err := local.Home()
	return board, checkout.Of(home, board, key), err
}

// take returns the card once its handoff has all of its agent's work.
func (a *app) take(ctx context.Context, key string) (*v1.Card, error) {
	card, err := a.api().TakeCard(ctx, &v1.TakeCardRequest{Board: a.board, Card: key, RequestId: uuid.NewString()})
	if err != nil || card.GetRun() == "" {
		return card, err
	}
	a.note("Stopping the agent of %s, and saving its work.", key)
	run := card.GetRun()
	return a.awaitCard(ctx, key, func(card *v1.Card) bool { return card.GetRun() != run })
}

func (a *app) prepare(ctx context.Context, work *checkout.Checkout, card *v1.Card) error {
	lacks, err := work.Prepare(ctx, card.GetHandoff())
	if err != nil {
		return fmt.Errorf("%s is taken, but has no checkout: %w\nPut that right and take it again, or work in a clone of your own: "+
			"`drainboard card show %[1]s` names the commit to start from", card.GetKey(), err)
	}
	if lacks != "" {
		a.note("The checkout is left as you had it, and lacks the latest work. To bring that in, run `git merge %s` there.", view.ShortCommit(lacks))
	}
	return nil
}

func (a *app) cardSubmitCommand() *cobra.Command {
	var revision string
	c := a.awaitedCommand("submit KEY", "Have your own commit checked and landed like any other", "did not pass",
		func(ctx context.Context, key string) (*v1.Card, error) {
			commit, err := a.publish(ctx, key, revision)
			if err != nil {
				return nil, err
			}
			return a.api().SubmitCard(ctx, &v1.SubmitCardRequest{Board: a.board, Card: key, Commit: commit, RequestId: uuid.NewString()})
		},
		a.passed)
	c.Flags().StringVar(&revision, "commit", "", "the commit that `REV` names here, or else in the card's checkout (default: the checkout's HEAD)")
	return completeArgs(c, a.cardKeys)
}

// publish finds the commit to submit, and sees that the workspace's repository has it.
func (a *app) publish(ctx context.Context, key, revision string) (string, error) {
	board, work, err := a.checkoutOf(ctx, key)
	if err != nil {
		return "", err
	}
	if board.GetWorkspace() == nil {
		return "", fmt.Errorf("board %s has no repository, so there is no commit to submit: give it a `workspace`", a.board)
	}
	if _, err := a.getCard(ctx, key); err != nil {
		return "", err
	}
	dirs := []string{".", work.Dir}
	if revision == "" {
		if !work.Exists(ctx) {
			return "", fmt.Errorf("%s has no checkout: get one with `drainboard card take %[1]s`, or name your commit with --commit", key)
		}
		if err := work.RequireClean(ctx); err != nil {
			return "", err
		}
		dirs, revision = []string{work.Dir}, "HEAD"
	}
	for _, dir := range dirs {
		if commit := checkout.Resolve(ctx, dir, revision); commit != "" {
			return commit, checkout.Publish(ctx, board.GetWorkspace(), dir, commit)
		}
	}
	// It may have been pushed from another machine.
	if fullCommit.MatchString(revision) {
		return revision, nil
	}
	return "", invalid("%q names no commit here or in the checkout of %s: for one that is already pushed, give its full id", revision, key)
}
