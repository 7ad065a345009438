package rules

import (
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// Commands that share a commit all run before its waves are marshalled, so a landing can open on part of one.
func TestWaveThatLosesACardAsItsLandingOpensGetsNoPermit(t *testing.T) {
	t.Parallel()
	board := &v1.Board{Key: "b", Runner: NewRunner(), Workspace: &v1.Workspace{Repository: "/r", Landing: v1.LandingMode_LANDING_MODE_MERGE}}
	FillBoard(board)
	ch := NewChange(board, "test", timestamppb.Now())
	wave := &v1.Wave{Key: "w", Cards: []string{"a", "b"}, BaseCommit: "old"}
	var cards []*v1.Card
	for _, key := range wave.GetCards() {
		cards = append(cards, &v1.Card{Key: key, Column: board.GetDrainable(), State: Working, Wave: &v1.Seat{Key: "w"}, Landing: &v1.Landing{Stage: stageQueued}})
	}
	if err := ch.Cancel(cards[1]); err != nil {
		t.Fatal(err)
	}
	batch := Batch(board, cards[:1])
	ch.OpenLanding(batch, "landing", "host")
	ch.Marshal(wave, cards)

	granted := ch.Permit(batch, &v1.Permit{OldCommit: "old", NewCommit: "new", Cards: []string{"a"}})

	if granted || StepOf(board, cards[0]) != StepWave {
		t.Errorf("half of the wave may land: %v", cards[0])
	}
}
