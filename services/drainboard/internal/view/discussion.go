package view

import (
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
	"github.com/drainboard/drainboard/services/drainboard/internal/harmless"
)

// Comments shows comments, each under its author.
func (s Screen) Comments(comments ...*v1.Comment) string {
	var b strings.Builder
	for _, comment := range comments {
		b.WriteString(s.Paint(Plain, when(comment.GetAgent(), "agent ")+comment.GetAuthor()+" at "+localTime(comment.GetCreateTime())) + "\n" +
			quoted(comment.GetText()))
	}
	return b.String()
}

// Reference shows a link.
func (s Screen) Reference(reference *v1.Reference) string {
	return s.table(references([]*v1.Reference{reference}))
}

func (s Screen) decisions(decisions []*v1.Decision) string {
	tones := map[v1.Verdict]Tone{v1.Verdict_VERDICT_APPROVED: Good, v1.Verdict_VERDICT_CHANGES_REQUESTED: Attention, v1.Verdict_VERDICT_REJECTED: Bad}
	var b strings.Builder
	for _, d := range decisions {
		verdict, automatic := spelling.Word(d.GetVerdict()), d.GetRun() != ""
		if automatic {
			verdict = "passed"
		}
		b.WriteString(s.Paint(tones[d.GetVerdict()], verdict) + " " +
			s.Paint(Plain, "at gate "+d.GetGate()+" of "+d.GetColumn()+", by "+d.GetActor()+labelled(" in run ", d.GetRun())+" at "+localTime(d.GetCreateTime())+
				labelled(", for ", ShortCommit(d.GetCandidate()))+when(!automatic && !d.GetSpent() && !d.GetPast(), ", not yet used")) + "\n" +
			quoted(d.GetComment()))
	}
	return b.String()
}

func references(links []*v1.Reference) *table {
	t := &table{}
	for _, link := range links {
		t.add(plain(link.GetUrl()), plain(phrases(", ", link.GetKind(), link.GetTitle(), labelled("from run ", link.GetRun()))))
	}
	return t
}

// quoted marks each line of someone's words, so that none can pass for a line of the view's own.
func quoted(words string) string { return when(words != "", indent(harmless.Text(words), "  | ")) }
