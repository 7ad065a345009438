package judge

import (
	"cmp"
	"fmt"
	"strings"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
	"github.com/drainboard/drainboard/pkg/words"
)

const (
	statusPassed   = v1.CriterionStatus_CRITERION_STATUS_PASSED
	statusFailed   = v1.CriterionStatus_CRITERION_STATUS_FAILED
	statusWaived   = v1.CriterionStatus_CRITERION_STATUS_WAIVED
	statusUnproven = v1.CriterionStatus_CRITERION_STATUS_UNPROVEN
	statusUnknown  = v1.CriterionStatus_CRITERION_STATUS_UNSPECIFIED
)

func handle(seen *fleetv1.RunObservation, index int) *fleetv1.HandleResult {
	for _, result := range seen.GetHandles() {
		if int(result.GetIndex()) == index {
			return result
		}
	}
	return nil
}

func results(contract *v1.Contract, seen *fleetv1.RunObservation) []*v1.CriterionResult {
	all := make([]*v1.CriterionResult, len(contract.GetCriteria()))
	for i, criterion := range contract.GetCriteria() {
		found := handle(seen, i)
		command := found.GetCommand()
		all[i] = &v1.CriterionResult{Criterion: criterion, ExitStatus: command.GetExitStatus(), Output: text(command.GetOutput())}
		switch {
		case criterion.GetWaived():
			all[i].Status = statusWaived
		case criterion.GetHandle() == nil, contract.GetWorkspace() == nil && seen.GetHost() == "":
			all[i].Status = statusUnproven
		case found == nil:
		case criterion.GetArtifact() != "" && found.GetArtifactExists(), criterion.GetArtifact() == "" && command != nil && passed(command):
			all[i].Status = statusPassed
		default:
			all[i].Status = statusFailed
		}
	}
	return all
}

// criteria fails a run for each handle that did not pass. A handle that nobody ran has not passed.
func (t trial) criteria() *failure {
	if t.task.GetContract().GetSkipHandles() {
		return nil
	}
	var f *failure
	var reports []string
	for i, result := range t.outcome.GetCriteria() {
		if result.GetStatus() != statusFailed && result.GetStatus() != statusUnknown {
			continue
		}
		each := t.criterion(i, result)
		f, reports = cmp.Or(f, each), append(reports, each.feedback)
	}
	if f != nil {
		f.feedback = "Your last attempt is kept, and it did not pass.\n\n" + strings.Join(reports, "\n\n")
		if len(reports) > 1 {
			f.message += fmt.Sprintf(" (and %d more failed)", len(reports)-1)
		}
	}
	return f
}

func (t trial) criterion(i int, result *v1.CriterionResult) *failure {
	criterion, command := result.GetCriterion(), handle(t.seen, i).GetCommand()
	f, name := &failure{cause: v1.Cause_CAUSE_CRITERION_FAILED}, fmt.Sprintf("criterion %d", i+1)
	if criterion.GetText() != "" {
		name += " (" + words.Excerpt(criterion.GetText()) + ")"
	}
	switch {
	case result.GetStatus() == statusUnknown:
		f.message = name + " was not checked"
		f.feedback = f.message
	case criterion.GetArtifact() != "":
		f.message = fmt.Sprintf("%s failed: %s is not among the files that would land", name, criterion.GetArtifact())
		f.feedback = f.message + ". Ignored files do not count."
	case criterion.GetTest() != "":
		test := t.task.GetContract().GetWorkspace().GetTest()
		f.message = fmt.Sprintf("%s failed: the test %s %s", name, words.Excerpt(criterion.GetTest()), ended(command))
		f.feedback = report(fmt.Sprintf("For %s, the test %s", name, criterion.GetTest()), test, command)
		f.signature = signature(test, command, t.seen.GetLane(), criterion.GetTest())
	default:
		f.message = fmt.Sprintf("%s failed: its command %s", name, ended(command))
		f.feedback = report("For "+name+", the command", criterion.GetCommand(), command)
	}
	return f
}

// tally says whether a successful run is verified, and how its criteria stand.
func tally(results []*v1.CriterionResult) (bool, string) {
	count := map[v1.CriterionStatus]int{}
	for _, result := range results {
		count[result.GetStatus()]++
	}
	if len(results) == 0 {
		return false, "succeeded, with no criteria to check"
	}
	parts := []string{fmt.Sprintf("%d of %d criteria passed", count[statusPassed], len(results))}
	for _, other := range []v1.CriterionStatus{statusWaived, statusUnproven} {
		if count[other] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count[other], spelling.Word(other)))
		}
	}
	return count[statusPassed] == len(results), strings.Join(parts, ", ")
}
