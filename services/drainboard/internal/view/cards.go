package view

import (
	"cmp"
	"fmt"

	"github.com/charmbracelet/x/ansi"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
	"github.com/drainboard/drainboard/services/drainboard/internal/harmless"
)

// Cards lists cards in the order given.
func (s Screen) Cards(board *v1.Board, cards []*v1.Card) string {
	t := newTable("KEY", "COLUMN", "STATE", "PRIORITY", "DUE", "OWNER", "LABELS", "WAVE", "TITLE", "NOTE")
	for _, card := range cards {
		title := harmless.Line(card.GetTitle())
		if s.Width > 0 {
			title = ansi.Truncate(title, min(widestPadding, s.Width/3), "…")
		}
		t.add(cell{Strong, card.GetKey()}, plain(ShownColumn(board, card)), state(card),
			plain(priority(card.GetPriority())), due(card), plain(card.GetOwner()), plain(list(card.GetLabels())), plain(waveOf(card)),
			plain(title), note(card))
	}
	t.omitEmpty("DUE", "OWNER", "LABELS", "WAVE")
	return s.listing(t)
}

// CardLine says in one line where a card stands.
func (s Screen) CardLine(card *v1.Card) string {
	state, note := state(card), note(card)
	line := fmt.Sprintf("%s is %s in %s", s.Paint(Strong, card.GetKey()), s.Paint(state.tone, state.text), s.Paint(Plain, card.GetColumn()))
	return line + when(note.text != "", ": "+s.Paint(note.tone, note.text)) + "\n"
}

// ShownColumn is the column under which views list a card.
func ShownColumn(board *v1.Board, card *v1.Card) string {
	for _, column := range board.GetColumns() {
		if column.GetKey() == card.GetColumn() && card.GetState() == v1.CardState_CARD_STATE_WORKING {
			return cmp.Or(column.GetShowRunningIn(), card.GetColumn())
		}
	}
	return card.GetColumn()
}

func state(card *v1.Card) cell {
	tones := map[v1.CardState]Tone{
		v1.CardState_CARD_STATE_WORKING:        Busy,
		v1.CardState_CARD_STATE_INPUT_REQUIRED: Attention,
		v1.CardState_CARD_STATE_AUTH_REQUIRED:  Attention,
		v1.CardState_CARD_STATE_REJECTED:       Bad,
		v1.CardState_CARD_STATE_FAILED:         Bad,
		v1.CardState_CARD_STATE_CANCELED:       Quiet,
	}
	if card.GetDelivery() != nil {
		return cell{Good, spelling.Word(card.GetState())}
	}
	return cell{tones[card.GetState()], spelling.Word(card.GetState())}
}

// note is what matters most about a card beyond its state.
func note(card *v1.Card) cell {
	switch delivery := card.GetDelivery(); {
	case card.GetArchived():
		return cell{Quiet, "archived"}
	case card.GetWaiting() != nil:
		return plain(localized(card.GetWaiting().GetMessage()))
	case delivery.GetFlaky() != "":
		return cell{Attention, "landed as " + ShortCommit(delivery.GetCommit()) + ", after a flaky check"}
	case delivery.GetCommit() != "":
		return plain("landed as " + ShortCommit(delivery.GetCommit()))
	case delivery != nil:
		return plain("delivered, with nothing to land")
	case card.GetState() == v1.CardState_CARD_STATE_COMPLETED:
		return cell{Attention, "unverified: it has no delivery"}
	case card.GetStopping():
		return plain("its agent is being stopped")
	case card.GetTrial() != nil:
		return plain("being tried at the gate " + card.GetTrial().GetName())
	case card.GetRun() != "":
		return plain("running" + when(card.GetFollowUp(), ", and another round follows"))
	}
	return cell{}
}

func due(card *v1.Card) cell {
	if card.GetDue() == nil {
		return cell{}
	}
	return plain(spelling.Time(card.GetDue().AsTime()))
}

func priority(p v1.Priority) string {
	return spelling.Word(cmp.Or(p, v1.Priority_PRIORITY_NORMAL))
}
