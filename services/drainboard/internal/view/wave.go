package view

import (
	"cmp"
	"fmt"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
)

// Waves lists waves.
func (s Screen) Waves(waves []*v1.Wave) string {
	t := newTable("KEY", "STATE", "CARDS", "RETRIES", "BASE", "NOTE")
	for _, wave := range waves {
		t.add(cell{Strong, wave.GetKey()}, waveState(wave), plain(fmt.Sprint(len(wave.GetCards()))), plain(retries(wave)), plain(ShortCommit(wave.GetBaseCommit())),
			plain(cmp.Or(localized(wave.GetReason()), labelled("landed as ", ShortCommit(wave.GetCommit())))))
	}
	return s.listing(t)
}

// Wave shows a wave, and what each of its cards waits for.
func (s Screen) Wave(wave *v1.Wave, cards []*v1.Card) string {
	t := &table{}
	t.fact("State", waveState(wave))
	t.fact("Reason", plain(localized(wave.GetReason())))
	t.fact("Base", plain(cmp.Or(ShortCommit(wave.GetBaseCommit()), "none until its first card starts")))
	t.fact("Retries", plain(retries(wave)))
	t.fact("Landed as", cell{Good, ShortCommit(wave.GetCommit())})
	t.fact("Made", plain(localTime(wave.GetCreateTime())))
	members := &table{}
	for _, card := range cards {
		members.add(cell{Strong, card.GetKey()}, plain(card.GetColumn()), state(card), note(card))
	}
	return s.Paint(Strong, "Wave "+wave.GetKey()) + "\n" + indent(s.table(t), "  ") + s.section("Cards, in the order of merging", s.table(members))
}

func waveState(wave *v1.Wave) cell {
	switch word := spelling.Word(wave.GetState()); wave.GetState() {
	case v1.WaveState_WAVE_STATE_QUEUED:
		return plain(word)
	case v1.WaveState_WAVE_STATE_APPLIED:
		return cell{Good, word}
	case v1.WaveState_WAVE_STATE_REOPENED, v1.WaveState_WAVE_STATE_PARKED:
		return cell{Attention, word}
	case v1.WaveState_WAVE_STATE_STRANDED:
		return cell{Bad, word}
	case v1.WaveState_WAVE_STATE_CANCELLED:
		return cell{Quiet, word}
	default:
		return cell{Busy, word}
	}
}

func retries(wave *v1.Wave) string {
	return fmt.Sprintf("%d of %d used", wave.GetRetriesUsed(), wave.GetRetries())
}

// waveOf is the key of the wave that a card is in, or landed with.
func waveOf(card *v1.Card) string {
	return cmp.Or(card.GetWave().GetKey(), card.GetDelivery().GetWave())
}
