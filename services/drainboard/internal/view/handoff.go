package view

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// Takeover says where a person's checkout of a card is, and what to do next.
func (s Screen) Takeover(board *v1.Board, card *v1.Card, dir string) string {
	key := card.GetKey() + " --board " + board.GetKey()
	t := &table{}
	t.fact("Checkout", cell{Strong, dir})
	t.fact("Conflicts", cell{Bad, list(card.GetHandoff().GetConflictedPaths())})
	t.fact("Ready it with", plain(board.GetWorkspace().GetSetup()))
	t.fact("Commit there, then", plain("drainboard card submit "+key))
	t.fact("Or give it back", plain("drainboard card retry "+key))
	return s.Paint(Strong, card.GetKey()) + " is yours, and no agent works on it.\n" + indent(s.table(t), "  ")
}

func (s Screen) handoff(handoff *v1.Handoff) string {
	t := &table{}
	t.fact("From column", plain(handoff.GetColumn()))
	t.fact("Commit", plain(handoff.GetCommit()))
	t.fact("Kept under", plain(handoff.GetRef()))
	t.fact("Conflicts", cell{Bad, list(handoff.GetConflictedPaths())})
	t.fact("Authors", plain(list(handoff.GetAuthors())))
	t.fact("Summary", plain(handoff.GetDeclaration().GetSummary()))
	values := handoff.GetDeclaration().GetHandoff().GetFields()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		t.add(plain(key+":"), plain(handoffValue(values[key])))
	}
	return s.table(t)
}

func handoffValue(value *structpb.Value) string {
	if text, ok := value.AsInterface().(string); ok {
		return text
	}
	line, err := JSONLine(value)
	if err != nil {
		return fmt.Sprint(value.AsInterface())
	}
	return line
}
