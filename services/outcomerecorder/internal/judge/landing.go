package judge

import (
	"cmp"
	"fmt"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
)

// Landing puts what a host saw of a landing or a watch into words, and refuses a report that its
// assignment cannot have led to.
func Landing(assignment *fleetv1.Assignment, seen *fleetv1.LandingObservation) (*fleetv1.SettleLandingRequest, error) {
	if assignment.GetRun() != nil {
		return nil, rpc.Invalid("observation.assignment", "this assignment is a run")
	}
	workspace := cmp.Or(assignment.GetLand().GetWorkspace(), assignment.GetWatch().GetWorkspace())
	judged := &fleetv1.SettleLandingRequest{Observation: seen, Message: seen.GetMessage()}
	switch seen.GetResult() {
	case fleetv1.LandingResult_LANDING_RESULT_LANDED:
		if seen.GetCommit() == "" {
			return nil, rpc.Invalid("observation.commit", "work is landed only at a commit")
		}
	case fleetv1.LandingResult_LANDING_RESULT_LEFT:
		judged.Message = "its work has passed, and is on the branch " + seen.GetBranch()
	case fleetv1.LandingResult_LANDING_RESULT_CONFLICT:
		judged.Message = fmt.Sprintf("its work conflicts with %s in %s", workspace.GetTarget(), names(seen.GetPaths(), namesInMessage))
		judged.Feedback = fmt.Sprintf("Your work passed, but %s has moved, and there is a merge conflict in: %s. Resolve it so that both changes hold.",
			workspace.GetTarget(), names(seen.GetPaths(), namesInFeedback))
	case fleetv1.LandingResult_LANDING_RESULT_CHECK_FAILED:
		step, command, result := "check", workspace.GetCheck(), seen.GetCheck()
		if result == nil {
			step, command, result = "setup", workspace.GetSetup(), seen.GetSetup()
		}
		judged.Message = fmt.Sprintf("merged with %s, the workspace's %s %s", workspace.GetTarget(), step, ended(result))
		judged.Feedback = report(fmt.Sprintf("On your work merged with %s, the workspace's %s", workspace.GetTarget(), step), command, result)
		judged.Signature = signature(command, result)
	default:
	}
	return judged, nil
}
