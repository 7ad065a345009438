package view

import (
	"fmt"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
	"github.com/drainboard/drainboard/services/drainboard/internal/harmless"
)

// shownActivities is how many of a run's activities are shown with it.
const shownActivities = 20

// Claim shows all that an outside agent needs to do the work. Its first line is the run's id alone.
func (s Screen) Claim(claim *v1.Claim) string {
	t, run := &table{}, claim.GetRun()
	t.fact("Card", plain(run.GetCard()+": "+run.GetContract().GetTitle()))
	t.fact("Board", plain(claim.GetBoard()))
	t.fact("Column", plain(run.GetColumn()))
	t.fact("Lease", plain(spelling.Duration(claim.GetLease().AsDuration())))
	addTerms(t, run.GetContract())
	blockers := &table{}
	for _, blocker := range claim.GetBlockers() {
		blockers.add(cell{Strong, blocker.GetKey()}, plain(ShortCommit(blocker.GetCommit())),
			plain(phrases(": ", blocker.GetTitle(), blocker.GetDeclaration().GetSummary())))
	}
	return s.Paint(Strong, run.GetId()) + "\n" + indent(s.table(t), "  ") +
		s.section("Criteria", s.criteria(run.GetContract().GetCriteria(), nil)) +
		s.section("Builds on", s.table(blockers)) +
		s.section("Handoff", s.handoff(claim.GetHandoff())) +
		s.section("Feedback", harmless.Text(claim.GetFeedback())) +
		s.brief(run.GetContract())
}

// Ending says in one line what came of a run that its agent has ended.
func (s Screen) Ending(run *v1.Run) string {
	start := "The run of " + s.Paint(Strong, run.GetCard()) + " has ended"
	if run.GetOutcome() == nil {
		return start + ", and waits for a lane host to check it.\n"
	}
	result := result(run.GetOutcome())
	return start + ": " + s.Paint(result.tone, result.text) + labelled(": ", s.Paint(Plain, run.GetOutcome().GetMessage())) + "\n"
}

// Activities lists what an agent said while it worked.
func (s Screen) Activities(activities []*v1.Activity) string {
	tones := map[v1.ActivityKind]Tone{v1.ActivityKind_ACTIVITY_KIND_ERROR: Bad, v1.ActivityKind_ACTIVITY_KIND_QUESTION: Attention}
	t := &table{}
	for _, activity := range activities {
		first, rest, _ := strings.Cut(strings.TrimSpace(activity.GetText()), "\n")
		t.add(plain(fmt.Sprint(activity.GetNumber())), cell{Quiet, localTime(activity.GetCreateTime())},
			cell{tones[activity.GetKind()], spelling.Word(activity.GetKind())}, plain(first))
		for line := range strings.Lines(rest) {
			t.add(cell{}, cell{}, cell{}, plain(line))
		}
	}
	return s.table(t)
}

func (s Screen) latestActivities(run string, activities []*v1.Activity) string {
	earlier := max(0, len(activities)-shownActivities)
	return when(earlier > 0, s.Paint(Quiet, fmt.Sprintf("%d earlier: see `drainboard run activities %s`", earlier, run))+"\n") +
		s.Activities(activities[earlier:])
}
