package view

import (
	"fmt"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
	"github.com/drainboard/drainboard/services/drainboard/internal/harmless"
)

const (
	// shownPaths is how much of a write set is listed. `card diff` has the rest.
	shownPaths = 10
	// shownOutputLines is how much of a failing command's output is shown. `logs` has the rest.
	shownOutputLines = 30
)

func exited(outcome *v1.Outcome) cell {
	switch {
	case outcome == nil:
		return plain("no run has ended")
	case outcome.ExitStatus == nil:
		return plain("no agent exited in the last run")
	case outcome.GetExitStatus() == 0:
		return plain("yes, with status 0")
	}
	return cell{Bad, fmt.Sprint("yes, with status ", outcome.GetExitStatus())}
}

func checked(outcome *v1.Outcome) cell {
	switch {
	case outcome == nil:
		return plain("not checked")
	case !outcome.GetSucceeded():
		return cell{Bad, "no: " + outcome.GetMessage()}
	case outcome.GetVerified():
		return cell{Good, "yes, every criterion is verified"}
	}
	return plain("none failed, but its criteria are not all proven")
}

func (s Screen) outcome(outcome *v1.Outcome) string {
	if outcome == nil {
		return ""
	}
	t := &table{}
	t.fact("Run", plain(outcome.GetRun()))
	t.fact("Result", result(outcome))
	t.fact("Candidate", plain(ShortCommit(outcome.GetCommit())))
	t.fact("Base", plain(ShortCommit(outcome.GetBaseCommit())))
	t.fact("Kept under", plain(outcome.GetRef()))
	t.fact("Also kept", plain(list(outcome.GetExtraRefs())))
	t.fact("Changed", plain(changed(outcome)))
	t.fact("Conflicts", cell{Bad, list(outcome.GetConflictedPaths())})
	t.facts("Weakened test", Bad, outcome.GetWeakenedTests())
	t.fact("Limit lifts", plain(localTime(outcome.GetResetTime())))
	t.fact("Observed", plain(localTime(outcome.GetObserveTime())))
	return s.section("Outcome", s.table(t)) + s.section("The agent says", declaration(outcome.GetDeclaration()))
}

func result(outcome *v1.Outcome) cell {
	if outcome.GetSucceeded() {
		return cell{Good, "succeeded" + when(outcome.GetDeclared(), " (declared)")}
	}
	return cell{Bad, spelling.Word(outcome.GetCause())}
}

func changed(outcome *v1.Outcome) string {
	shown := outcome.GetWriteSet()[:min(shownPaths, len(outcome.GetWriteSet()))]
	more := int(outcome.GetChangedFiles()) - len(shown)
	return list(shown) + when(more > 0, " and "+spelling.Count(more, "more file"))
}

func declaration(d *v1.Declaration) string {
	lines := []string{
		d.GetSummary(), labelled("Question: ", d.GetQuestion()), labelled("Blocked: ", d.GetBlocked()),
		labelled("Lacks a credential: ", d.GetAuthRequired()), labelled("Failed: ", d.GetFailure()), labelled("Released: ", d.GetRelease()),
		when(d.GetReview(), "A person is to review the work."), labelled("Verdict: ", d.GetVerdict()),
	}
	for _, finding := range d.GetFindings() {
		lines = append(lines, "- "+finding)
	}
	return harmless.Text(phrases("\n", lines...))
}

// criteria pairs each criterion with its result. One that was edited after the run has none.
func (s Screen) criteria(criteria []*v1.Criterion, outcome *v1.Outcome) string {
	var b strings.Builder
	for i, criterion := range criteria {
		var found *v1.CriterionResult
		for _, result := range outcome.GetCriteria() {
			if criterionText(result.GetCriterion()) == criterionText(criterion) {
				found = result
			}
		}
		status := criterionStatus(found.GetStatus())
		fmt.Fprintf(&b, "%d. [%s] %s\n", i+1, s.Paint(status.tone, status.text), harmless.Line(criterionText(criterion)))
		b.WriteString(failedOutput(found, "   | "))
	}
	return b.String()
}

// failedOutput is the end of what a criterion's command printed, if it failed.
func failedOutput(result *v1.CriterionResult, prefix string) string {
	return when(result.GetStatus() == v1.CriterionStatus_CRITERION_STATUS_FAILED, output(result.GetOutput(), prefix))
}

func output(text, prefix string) string {
	return when(text != "", indent(lastLines(harmless.Text(text)), prefix))
}

func criterionStatus(status v1.CriterionStatus) cell {
	switch status {
	case v1.CriterionStatus_CRITERION_STATUS_UNSPECIFIED:
		return cell{Quiet, "not checked"}
	case v1.CriterionStatus_CRITERION_STATUS_PASSED:
		return cell{Good, spelling.Word(status)}
	case v1.CriterionStatus_CRITERION_STATUS_FAILED:
		return cell{Bad, spelling.Word(status)}
	default:
		return cell{Attention, spelling.Word(status)}
	}
}

func criterionText(criterion *v1.Criterion) string {
	m := criterion.ProtoReflect()
	field := m.WhichOneof(m.Descriptor().Oneofs().ByName("handle"))
	if field == nil {
		return criterion.GetText()
	}
	handle := fmt.Sprintf("%s: %s", field.Name(), m.Get(field))
	if criterion.GetText() == "" {
		return handle
	}
	return fmt.Sprintf("%s (%s)", criterion.GetText(), handle)
}

func lastLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	skipped := max(0, len(lines)-shownOutputLines)
	return when(skipped > 0, "…\n") + strings.Join(lines[skipped:], "\n")
}
