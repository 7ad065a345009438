package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/drainboard/internal/harmless"
)

func (a *app) cardDiffCommand() *cobra.Command {
	var run string
	var raw bool
	c := a.onBoard("diff KEY", "Print a card's work as a patch", func(ctx context.Context, args []string) (err error) {
		if run == "" {
			run, err = a.candidateRun(ctx, args[0])
		} else {
			err = a.requireWork(ctx, run)
		}
		if err != nil {
			return err
		}
		diff, err := a.api().GetDiff(ctx, &v1.GetDiffRequest{Board: a.board, Run: run})
		if err != nil {
			return err
		}
		return a.showDiff(diff, run, raw)
	})
	c.Flags().StringVar(&run, "run", "", "the work as the run with this `ID` left it")
	c.Flags().BoolVar(&raw, "raw", false, "print the exact bytes on a terminal too, as in a pipe")
	return completeArgs(c, a.cardKeys)
}

func (a *app) candidateRun(ctx context.Context, key string) (string, error) {
	card, err := a.getCard(ctx, key)
	switch {
	case err != nil:
		return "", err
	case card.GetOutcome().GetCommit() == "" && card.GetHandoff().GetRun() != "":
		return card.GetHandoff().GetRun(), nil
	case card.GetOutcome() == nil:
		return "", fmt.Errorf("%s has no work to show, as none of its runs has ended", key)
	}
	return card.GetOutcome().GetRun(), nil
}

// requireWork refuses a try at a gate.
func (a *app) requireWork(ctx context.Context, id string) error {
	run, err := a.getRun(ctx, id)
	if trial := run.GetTrial(); trial != nil {
		return fmt.Errorf("run %s is a try at the gate %s, and made no work: leave out --run, or choose another from `drainboard run list --card %s`",
			id, trial.GetName(), run.GetCard())
	}
	return err
}

// showDiff escapes control characters only on a terminal, so that a piped patch still applies.
func (a *app) showDiff(diff *v1.Diff, run string, raw bool) error {
	patch := string(diff.GetPatch())
	if !raw && term.IsTerminal(int(a.stdout.Fd())) {
		patch = harmless.Escape(patch)
	}
	if err := a.show(patch, diff); err != nil || a.json {
		return err
	}
	if diff.GetTruncated() {
		return fmt.Errorf("the patch is cut short: for all of it, run `git diff` on the base and the candidate that `drainboard run show %s` names", run)
	}
	if patch == "" {
		a.note("The card has changed nothing.")
	}
	return nil
}
