package mcpserver

import (
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func waveTools() []tool {
	return []tool{{
		name: "create_wave", method: v1.WaveService_CreateWave_FullMethodName,
		about: "Makes a wave: cards that start from one commit, and land together or not at all. Their contracts are pinned now, so finish editing them first. " +
			"None may have started or wait for another card, so make the wave before you admit them.",
		arguments: slices.Concat(onBoard(), within("wave",
			required("key", "A short name for it, unique on the board, of letters, digits, dots, dashes or underscores."),
			required("cards", "The keys of its cards, in the order in which they are merged."),
			optional("retries", "How many failed runs and returns its cards may go on from, between them. The default is one for each card."),
		), []argument{requestID()}),
	}, {
		name: "get_wave", method: v1.WaveService_GetWave_FullMethodName,
		about:     "Gets a wave: its cards, its state, and the reason if it is reopened, parked, stranded or cancelled.",
		arguments: onBoard(required("wave", "The wave's key.")),
	}, {
		name: "list_waves", method: v1.WaveService_ListWaves_FullMethodName,
		about:     "Lists waves, by key.",
		arguments: paged(onBoard()...),
	}}
}
