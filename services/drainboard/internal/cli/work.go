package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
)

// longestPoll is the longest that the server holds one call open.
const longestPoll = 5 * time.Minute

const workHelp = `Act as an agent: claim a card, report on its run, and end the run.

An outside agent sets DRAINBOARD_SERVER, and a DRAINBOARD_TOKEN from ` + "`drainboard token create --agent NAME`" + `.
RUN defaults to DRAINBOARD_RUN, and the board to DRAINBOARD_BOARD. A lane sets all four, and its agent may use
activity, reference, ask and split.`

func (a *app) workCommand() *cobra.Command {
	c := group("work", "Act as an agent: claim a card, report on its run, and end the run",
		a.workClaimCommand(), a.workHeartbeatCommand(), a.workActivityCommand(), a.workReferenceCommand(), a.workAskCommand(), a.workSplitCommand(),
		a.workCompleteCommand(), a.workSubmitCommand(), a.workBlockCommand(), a.workFailCommand(), a.workReleaseCommand())
	c.Long = workHelp
	return c
}

func (a *app) workClaimCommand() *cobra.Command {
	var wait time.Duration
	c := a.onBoard("claim", "Claim the next card that this agent may work, and print its run's id on the first line", func(ctx context.Context, _ []string) error {
		var answer *v1.ClaimCardResponse
		err := poll(wait, func(turn *durationpb.Duration) (settled bool, err error) {
			answer, err = a.api().ClaimCard(ctx, &v1.ClaimCardRequest{Board: a.board, Wait: turn, RequestId: uuid.NewString()})
			return answer.GetClaim() != nil || answer.GetRefusal().GetReason() == v1.NoClaimReason_NO_CLAIM_REASON_NOT_QUALIFIED, err
		})
		if err != nil {
			return err
		}
		if refusal := answer.GetRefusal(); answer.GetClaim() == nil {
			return errors.Join(a.show("", answer), fmt.Errorf("no card was claimed (%s): %s", spelling.Word(refusal.GetReason()), refusal.GetMessage()))
		}
		return a.show(a.screen().Claim(answer.GetClaim()), answer)
	})
	c.Flags().DurationVar(&wait, "wait", 0, "wait this long for a card, such as 10m")
	return c
}

func (a *app) workHeartbeatCommand() *cobra.Command {
	return a.onRun("heartbeat [RUN]", "Renew a run's lease", func(ctx context.Context, run string, _ []string) error {
		answer, err := a.api().Heartbeat(ctx, &v1.HeartbeatRequest{Board: a.board, Run: run})
		if err != nil {
			return err
		}
		return a.show("The lease lasts another "+spelling.Duration(answer.GetLease().AsDuration())+".\n", answer)
	})
}

// onRun makes a command whose first argument, which may be left out, is the id of a run.
func (a *app) onRun(use, short string, do func(ctx context.Context, run string, rest []string) error) *cobra.Command {
	c := a.onBoard(use, short, func(ctx context.Context, args []string) error {
		run, rest := cutRun(args)
		return do(ctx, run, rest)
	})
	c.Args = func(_ *cobra.Command, args []string) error {
		run, rest := cutRun(args)
		if run == "" {
			return errors.New("RUN is missing: give the id that `drainboard work claim` printed, or set DRAINBOARD_RUN")
		}
		return matchArgs(strings.Fields(use)[2:], rest)
	}
	return c
}

func cutRun(args []string) (run string, rest []string) {
	if len(args) > 0 && uuid.Validate(args[0]) == nil {
		return args[0], args[1:]
	}
	return os.Getenv("DRAINBOARD_RUN"), args
}

// poll repeats a call that the server holds open, until it is settled or the wait is over.
func poll(wait time.Duration, call func(turn *durationpb.Duration) (settled bool, err error)) error {
	if wait < 0 {
		return invalid("--wait must not be negative")
	}
	for deadline := time.Now().Add(wait); ; wait = time.Until(deadline) {
		if settled, err := call(durationpb.New(min(max(0, wait), longestPoll))); settled || err != nil || wait <= longestPoll {
			return err
		}
	}
}
