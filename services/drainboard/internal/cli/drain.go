package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/drainboard/internal/doctor"
	"github.com/drainboard/drainboard/services/drainboard/internal/drain"
	"github.com/drainboard/drainboard/services/drainboard/internal/planfile"
)

// largestComparedPlan is the size up to which comparing a plan with its board does not noticeably delay a drain.
const largestComparedPlan = 128 << 10

const drainHelp = `Start the board's cards as they become ready, and show the work until nothing is eligible.

Ctrl-C pauses the board and lets running agents finish. A second one cancels them, and keeps their work.
It waits out usage limits, and keeps the machine awake if the server is local.
The exit status is 3 if the board is left with cards that need a person.`

func (a *app) drainCommand() *cobra.Command {
	config := drain.Config{Request: &v1.ConnectBoardRequest{Mode: v1.RunnerMode_RUNNER_MODE_DRAIN_ONCE}}
	var standing bool
	c := a.onBoard("drain", "Work through the board, and watch", func(ctx context.Context, _ []string) error {
		if config.Request.Board = a.board; standing {
			config.Request.Mode = v1.RunnerMode_RUNNER_MODE_STANDING
		}
		if err := a.checkBeforeDrain(ctx); err != nil {
			return err
		}
		config.KeepAwake = a.serverIsLocal()
		return a.drain(ctx, config)
	})
	c.Long = drainHelp
	c.PreRunE = func(c *cobra.Command, _ []string) error {
		if config.Timeout < 0 || c.Flags().Changed("lanes") && config.Request.GetLanes() < 1 {
			return errors.New("--lanes and --timeout must be more than 0")
		}
		return nil
	}
	c.Flags().Int32Var(&config.Request.Lanes, "lanes", 0, "run at most `N` cards at once (default: the board's lanes)")
	c.Flags().BoolVar(&standing, "standing", false, "stay on when the board is idle, and start cards as they arrive")
	c.Flags().DurationVar(&config.Timeout, "timeout", 0, "pause the board and exit 1 after this long, such as 30m")
	return c
}

func (a *app) drain(ctx context.Context, config drain.Config) error {
	signals := make(chan os.Signal, 3)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	if config.Connection, config.Signals, config.Out = a.connection, signals, a.stdout; a.json {
		config.Out = a.stderr
	}
	status, err := drain.Run(ctx, config)
	if status != nil {
		err = errors.Join(err, a.show("", status))
	}
	if err == nil && status.GetNeedsPerson() {
		return exitError{status: exitNeedsPerson}
	}
	return err
}

// checkBeforeDrain fails on what would fail every card, and mentions what will make cards wait.
func (a *app) checkBeforeDrain(ctx context.Context) error {
	board, err := a.getBoard(ctx)
	if err != nil {
		return err
	}
	agents, err := a.api().ListAgents(ctx, &v1.ListAgentsRequest{})
	if err != nil {
		return err
	}
	var fatal []string
	for _, finding := range append(a.comparePlan(ctx), a.examine(ctx, patient{board, agents.GetAgents()})...) {
		if finding.Level == doctor.Fatal {
			fatal = append(fatal, finding.Subject+": "+finding.Message)
		} else if finding.Level != doctor.OK {
			a.note("Note: %s: %s.", finding.Subject, finding.Message)
		}
	}
	if len(fatal) > 0 {
		return fmt.Errorf("%s\nNo card was started", strings.Join(fatal, "\n"))
	}
	return nil
}

// comparePlan catches the user who has edited the plan and forgotten to apply it. A member who may not
// apply plans cannot compare them either, and is told nothing.
func (a *app) comparePlan(ctx context.Context) []doctor.Finding {
	if info, err := os.Stat(a.planPath); err != nil || info.Size() > largestComparedPlan {
		return nil
	}
	file, applied, err := a.tryPlan(ctx)
	switch _, faulty := errors.AsType[*planfile.Error](err); {
	case errors.Is(err, errTakeover):
		return []doctor.Finding{doctor.Find("plan", doctor.Fatal, "%v", err)}
	case faulty:
		return []doctor.Finding{doctor.Find("plan", doctor.Warning, "%s cannot be applied as it is: `drainboard apply` says why", a.planPath)}
	case len(applied.GetChanges()) > 0:
		return []doctor.Finding{unappliedChanges(file, applied)}
	}
	return nil
}
