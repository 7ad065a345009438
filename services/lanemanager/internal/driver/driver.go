// Package driver is the process that stands between a supervisor and a known agent program. It starts the program
// and transcribes its stream to files, so the reading outlives the lane-manager and costs it no memory.
package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"google.golang.org/protobuf/proto"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/adapter"
	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

// Verb is the argument that makes a supervisor's command a driver.
const Verb = "drive"

type driver struct {
	plan    Plan
	adapter adapter.Adapter
	t       *transcript.Transcript
	log     io.Writer
	saved   *fleetv1.AgentReport
}

// Drive is the whole of a driver process. It returns the program's exit status.
func Drive(stdin io.Reader, stdout io.Writer) (int, error) {
	ctx, forget := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer forget()
	plan, planErr := readPlan(stdin)
	secrets, secretsErr := takeSecrets()
	if err := errors.Join(planErr, secretsErr); err != nil {
		return 0, fmt.Errorf("read a driver's plan: %w", err)
	}
	activities, err := os.OpenFile(plan.Activities, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	defer activities.Close()
	setting := transcript.Setting{Lane: plan.Lane, Terms: plan.Terms, Price: plan.Agent.GetPrice(), Earlier: plan.Conversation}
	d := &driver{plan: plan, adapter: adapter.For(plan.Agent.GetKind()), t: transcript.New(setting, secrets, stdout, activities), log: stdout}
	defer d.save()
	return d.converse(ctx), nil
}

// converse resumes the conversation if there is one, and begins another if that comes to nothing.
func (d *driver) converse(ctx context.Context) int {
	if session := d.plan.Conversation.GetId(); session != "" {
		status := d.attempt(ctx, session, d.plan.Sequel)
		report := d.t.Report()
		providers := report.GetTrouble() == fleetv1.Trouble_TROUBLE_CREDENTIAL || report.GetTrouble() == fleetv1.Trouble_TROUBLE_USAGE_LIMIT
		if d.t.Worked() || providers || stopped(ctx, status) {
			return status
		}
		d.t.Restart("the program could not resume the last one: " + cmp.Or(report.GetMessage(), fmt.Sprint("it exited ", status)))
	} else if d.plan.Restarted != "" {
		d.t.Restart(d.plan.Restarted)
	}
	return d.attempt(ctx, "", d.plan.Prompt)
}

// stopped also goes by the program's status, since that may show a signal to the whole tree before ctx does.
func stopped(ctx context.Context, status int) bool {
	return ctx.Err() != nil || status == signalled+int(syscall.SIGTERM)
}

// save writes the report if it has changed.
func (d *driver) save() {
	report := d.t.Report()
	if proto.Equal(report, d.saved) {
		return
	}
	d.saved = report
	if err := transcript.SaveReport(d.plan.Report, report); err != nil {
		fmt.Fprintln(d.log, "[drainboard] the agent's report was not saved:", err)
	}
}
