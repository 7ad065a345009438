package run

import (
	"errors"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/pkg/gitrepo"
	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
	"github.com/drainboard/drainboard/services/lanemanager/internal/supervisor"
	"github.com/drainboard/drainboard/services/lanemanager/internal/workspace"
)

// faultError is an error whose kind is known where it happens.
type faultError struct {
	kind  fleetv1.FaultKind
	cause error
}

func (e *faultError) Error() string { return e.cause.Error() }

func (e *faultError) Unwrap() error { return e.cause }

func faulted(kind fleetv1.FaultKind, cause error) error { return &faultError{kind: kind, cause: cause} }

func faultKind(err error) fleetv1.FaultKind {
	known, isKnown := errors.AsType[*faultError](err)
	_, unusable := errors.AsType[*workspace.UnusableError](err)
	switch {
	case assignment.DiskFull(err):
		return fleetv1.FaultKind_FAULT_KIND_HOST
	case isKnown:
		return known.kind
	case errors.Is(err, supervisor.ErrLost):
		return fleetv1.FaultKind_FAULT_KIND_LOST
	case unusable, errors.Is(err, gitrepo.ErrNoBranch), errors.Is(err, mirror.ErrUnsigned), gitrepo.Status(err) != 0:
		return fleetv1.FaultKind_FAULT_KIND_WORKSPACE
	}
	return fleetv1.FaultKind_FAULT_KIND_HOST
}

// fault turns what ended a run early into its report, and has the host act on it.
func (r *run) fault(err error) *fleetv1.Fault {
	// A stop cuts short whatever comes before the agent, and the error that this causes is no fault.
	if err == nil || errors.Is(err, assignment.ErrStopped) || r.Stopped() && !r.launched {
		return nil
	}
	fault := &fleetv1.Fault{Kind: faultKind(err), Message: assignment.Text(err.Error())}
	r.Log.Note("%s", fault.GetMessage())
	r.Host.Workspaces.Forget(r.task.GetContract().GetWorkspace())
	if fault.GetKind() == fleetv1.FaultKind_FAULT_KIND_HOST {
		r.Host.Health.Fail(fault.GetMessage() + "; the lane host tries again by itself")
	}
	return fault
}
