package judge

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
)

// Unobserved judges an outside agent's run that gives a lane host nothing to look at.
func Unobserved(run *v1.Run, said *v1.Declaration, now *timestamppb.Timestamp) *fleetv1.Judgement {
	task := &fleetv1.RunTask{Contract: run.GetContract(), Declaration: said}
	judged := Run(task, &fleetv1.RunObservation{Run: run.GetId(), ObserveTime: now}, run.GetReferences()...)
	if outcome := judged.GetOutcome(); outcome.GetSucceeded() && run.GetContract().GetCompletion() != nil {
		outcome.Message = "the agent says that it is done, and the completion requirement is met; nothing else was checked"
	} else if outcome.GetSucceeded() {
		outcome.Message = "the agent says that it is done; nothing was checked"
	}
	return judged
}

// Observable reports whether a lane host could see anything of the work that an outside agent cites.
func Observable(contract *v1.Contract, citation *v1.Citation) bool {
	return citation.GetCommit() != "" || contract.GetWorkspace() != nil && !citation.GetKeepOnly() && !contract.GetSkipHandles()
}

// Reclaimed returns the outcome of a run whose host or outside agent will not report it.
func Reclaimed(order *fleetv1.Order, now *timestamppb.Timestamp) *fleetv1.Judgement {
	assignment := order.GetAssignment()
	seen := &fleetv1.RunObservation{Run: assignment.GetId(), ObserveTime: now}
	outside, silent := rpc.IsOutsideHost(assignment.GetHost()), "the lane host "+assignment.GetHost()
	if outside {
		silent = "the agent"
	}
	if seen.Stopped = outside && order.GetStop(); !seen.GetStopped() {
		seen.Fault = &fleetv1.Fault{Kind: fleetv1.FaultKind_FAULT_KIND_LOST, Message: silent + " sent no heartbeat for a whole lease"}
	}
	return Run(assignment.GetRun(), seen)
}
