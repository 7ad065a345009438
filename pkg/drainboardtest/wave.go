package drainboardtest

import (
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// AddWave makes a wave, after making each of its cards that the board lacks.
func (b *Board) AddWave(wave *v1.Wave) *v1.Wave {
	b.t.Helper()
	for _, card := range wave.GetCards() {
		if _, err := b.Server.GetCard(b.t.Context(), &v1.GetCardRequest{Board: b.Key, Card: card}); err != nil {
			b.Add(card)
		}
	}
	return must(b.Server.CreateWave(b.t.Context(), &v1.CreateWaveRequest{Board: b.Key, Wave: wave}))(b.t)
}

// Wave returns a wave as it is now.
func (b *Board) Wave(key string) *v1.Wave {
	b.t.Helper()
	return must(b.Server.GetWave(b.t.Context(), &v1.GetWaveRequest{Board: b.Key, Wave: key}))(b.t)
}

// WaitForWave returns a wave once it is in a state.
func (b *Board) WaitForWave(key string, state v1.WaveState) (wave *v1.Wave) {
	b.t.Helper()
	b.Until("the wave "+key+" to be "+state.String(), func() bool { wave = b.Wave(key); return wave.GetState() == state })
	return wave
}
