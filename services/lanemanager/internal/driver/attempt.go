package driver

import (
	"context"
	"fmt"
	"os"
	"time"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/adapter"
	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

const (
	// saveInterval is how far the report can lag.
	saveInterval = 100 * time.Millisecond
	// notStarted is a shell's status for a program that it cannot find.
	notStarted = 127
)

// attempt runs the program once, and returns its exit status. For one that had to be ended, that is 0 or 1, as its turn went.
func (d *driver) attempt(ctx context.Context, session, prompt string) int {
	turn := adapter.Turn{
		Agent: d.plan.Agent, Prompt: prompt, Session: session, Lane: d.plan.Lane, MCP: d.plan.MCP,
		Sandbox: d.plan.Sandbox, Writable: d.plan.Writable, Getenv: os.Getenv,
	}
	running, end := context.WithCancel(ctx)
	defer end()
	var p *program
	command, err := d.adapter.Command(turn)
	if err == nil {
		p, err = start(running, command)
	}
	if err != nil {
		d.t.Complain(err.Error())
		d.t.End(transcript.Ending{Trouble: fleetv1.Trouble_TROUBLE_PROGRAM, Message: err.Error()})
		return notStarted
	}
	transcribed := make(chan struct{})
	go func() {
		defer close(transcribed)
		d.adapter.Converse(context.WithoutCancel(ctx), turn, p.streams, d.t)
	}()
	overdue := d.watch(transcribed, end)
	status := <-p.status
	switch {
	case overdue != nil:
		// Whatever the program said on being ended, it had already said how its turn did.
		if d.t.End(*overdue); overdue.Trouble == fleetv1.Trouble_TROUBLE_UNSPECIFIED {
			return 0
		}
		return 1
	case d.t.Ending() == nil && !d.t.Began() && !stopped(ctx, status):
		d.t.End(adapter.Unstarted(fmt.Sprintf("it exited %d before it began: %s", status, p.complaint())))
	}
	return status
}

// watch keeps the report saved until the program has exited and all that it said is read. If the program outstays
// the grace of an ending, watch ends it and returns that ending.
func (d *driver) watch(transcribed <-chan struct{}, end func()) (overdue *transcript.Ending) {
	var ending *transcript.Ending
	var deadline <-chan time.Time
	for tick := time.Tick(saveInterval); ; {
		select {
		case <-transcribed:
			return overdue
		case <-tick:
			d.save()
		case <-d.t.Endings():
			if ending, deadline = d.t.Ending(), nil; ending != nil && overdue == nil {
				deadline = time.After(ending.Grace)
			}
		case <-deadline:
			overdue = ending
			fmt.Fprintln(d.log, "[drainboard] the program's turn is over, and it has not exited: ending it")
			end()
		}
	}
}
