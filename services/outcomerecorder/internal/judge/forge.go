package judge

import (
	"fmt"
	"strings"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// objections puts failed checks and requested changes into one sentence, and into feedback for the agent.
func objections(seen *fleetv1.ForgeObservation) (message, feedback string) {
	url := seen.GetPullRequest().GetUrl()
	var causes []string
	paragraphs := []string{"Your work passed, and is in the pull request " + url + ". It has come back from there."}
	add := func(all []*fleetv1.Objection, cause, heading string) {
		var named []string
		for _, each := range all {
			named = append(named, each.GetName())
			paragraphs = append(paragraphs, strings.TrimSpace(strings.TrimSpace(fmt.Sprintf(heading, each.GetName())+" "+each.GetUrl())+"\n"+each.GetText()))
		}
		if len(named) > 0 {
			causes = append(causes, fmt.Sprintf(cause, names(named, namesInMessage)))
		}
	}
	add(seen.GetFailedChecks(), "CI failed (%s)", "The check %q failed:")
	add(seen.GetReviews(), "%s requested changes", "%s requests changes:")
	return strings.Join(causes, " and ") + " on the pull request " + url, strings.Join(paragraphs, "\n\n")
}

// feature says how a target stands to its base after a look. A problem names no commit, so that it is said only once.
func feature(task *fleetv1.LandTask, seen *fleetv1.FeatureObservation) *v1.FeatureBranch {
	w, was := task.GetWorkspace(), task.GetFeature()
	now := &v1.FeatureBranch{
		BaseCommit: seen.GetBaseCommit(), TargetCommit: seen.GetTargetCommit(), PullRequest: seen.GetPullRequest(), ForgeProblem: seen.GetForgeProblem(),
	}
	behind := fmt.Sprintf("cards land on %s without the latest of %s, ", w.GetTarget(), w.GetBase())
	switch seen.GetResult() {
	case fleetv1.LandingResult_LANDING_RESULT_LANDED, fleetv1.LandingResult_LANDING_RESULT_UNCHANGED:
		if seen.GetUntried() {
			now.Problem = was.GetProblem()
		}
	case fleetv1.LandingResult_LANDING_RESULT_CONFLICT:
		now.Problem = behind + fmt.Sprintf("which conflicts with it in %s: merge %s into %s yourself", names(seen.GetPaths(), namesInMessage), w.GetBase(), w.GetTarget())
	case fleetv1.LandingResult_LANDING_RESULT_CHECK_FAILED:
		step, _, result := lastStep(w, seen.GetSetup(), seen.GetCheck())
		now.Problem = behind + fmt.Sprintf("since on the two merged the workspace's %s %s; mend either, and run `drainboard drain`", step, ended(result))
	default:
		// The cause may pass, so the same commit is tried again.
		now.BaseCommit, now.Problem = "", behind+"which could not be merged: "+seen.GetMessage()
	}
	return now
}
