package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/proto"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/pkg/gitrepo"
	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/durable"
	"github.com/drainboard/drainboard/services/lanemanager/internal/lane"
	"github.com/drainboard/drainboard/services/lanemanager/internal/supervisor"
)

const (
	recordFile = "record"
	// observationFile exists once the work is captured, and has an observe time once it is final.
	observationFile = "observation"
)

// Record is what a later lane-manager needs to go on with a run. It is saved before the agent starts.
// Whatever comes before that can simply be done again.
type Record struct {
	// Order is the assignment without its token, and Seen the observation so far.
	Order, Seen []byte
	Info        gitrepo.Info
	Lane        string
	Port        int
	Handover    lane.Handover
	// Conflicts are the paths that must be free of markers at the end.
	Conflicts []string
	Agent     supervisor.Receipt
}

func (r *run) saveRecord(agent supervisor.Receipt) error {
	order := proto.CloneOf(r.Assignment.Assignment)
	order.GetRun().Token = ""
	var orderErr, seenErr error
	r.record.Order, orderErr = proto.Marshal(order)
	r.record.Seen, seenErr = proto.Marshal(r.seen)
	r.record.Lane, r.record.Port, r.record.Agent = r.shell.Dir, r.shell.Port, agent
	err := errors.Join(orderErr, seenErr, durable.Save(r.OwnFile(recordFile), r.record))
	r.launched = err == nil
	return err
}

func (r *run) saveObservation() error {
	if !r.launched {
		return nil
	}
	data, err := proto.Marshal(r.seen)
	if err != nil {
		return err
	}
	return durable.Save(r.OwnFile(observationFile), data)
}

// sync makes what was saved outlast a power cut too. The run goes on without that.
func (r *run) sync(ctx context.Context, name string) {
	if err := durable.Sync(r.OwnFile(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.Logger().WarnContext(ctx, "sync a run's state", "error", err)
	}
}

// LoadRecord returns the run in an assignment's directory, or nil if no agent ever started there.
func LoadRecord(dir string) (*Record, *fleetv1.Assignment, error) {
	var record Record
	path := filepath.Join(dir, recordFile)
	if err := durable.Load(path, &record); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, fmt.Errorf("read %s: %w", path, err)
	}
	if started, err := record.Agent.Started(); err != nil {
		return nil, nil, err
	} else if !started {
		return nil, nil, errors.Join(os.RemoveAll(filepath.Join(dir, observationFile)), os.Remove(path))
	}
	order := &fleetv1.Assignment{}
	return &record, order, proto.Unmarshal(record.Order, order)
}

// Resume goes on with a run whose agent an earlier lane-manager started.
func Resume(ctx context.Context, a *assignment.Assignment, record *Record) {
	r := newRun(a)
	r.record, r.launched = *record, true
	r.shell.Dir, r.shell.Port = record.Lane, record.Port
	r.conclude(ctx, r.resume)
}

func (r *run) resume(ctx context.Context) error {
	var seen []byte
	err := durable.Load(r.OwnFile(observationFile), &seen)
	captured := err == nil
	if !captured {
		seen = r.record.Seen
	}
	if err := proto.Unmarshal(seen, r.seen); err != nil {
		return err
	}
	r.started()
	var agentErr error
	if !captured {
		r.seen.Agent, agentErr = r.shell.Await(ctx, "agent", r.record.Agent)
	}
	if settings := r.task.GetContract().GetWorkspace(); settings != nil {
		if r.workspace, err = r.Host.Workspaces.Reopen(ctx, settings, r.record.Info); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return r.setAside(err)
		}
		r.lane = r.workspace.Pool.Adopt(r.record.Lane)
	}
	switch {
	case !captured:
		return r.observe(ctx, agentErr)
	case r.seen.GetObserveTime() == nil:
		return r.runHandles(ctx)
	}
	return nil
}
