package rules

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// reaches is the slow, plain definition against which FindCycle is checked.
func reaches(links []Link, from, to string, steps int) bool {
	return steps > 0 && slices.ContainsFunc(links, func(l Link) bool {
		return l.Waiter == from && (l.Blocker == to || reaches(links, l.Blocker, to, steps-1))
	})
}

func TestFindCycleFindsARealCycleExactlyWhenThereIsOne(t *testing.T) {
	const cards = 6
	key := rapid.Map(rapid.IntRange(1, cards), strconv.Itoa)
	graph := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Link { return Link{Waiter: key.Draw(t, "waiter"), Blocker: key.Draw(t, "blocker")} }), 0, 7)
	for seed := range 3000 {
		links := graph.Example(seed)
		cyclic := slices.ContainsFunc(links, func(l Link) bool { return reaches(links, l.Waiter, l.Waiter, cards) })

		cycle := FindCycle(links)

		if cyclic != (cycle != nil) || (cyclic && cycle[0] != cycle[len(cycle)-1]) {
			t.Fatalf("seed %d: found %q in %v", seed, []string(cycle), links)
		}
		for i := 1; i < len(cycle); i++ {
			if !slices.Contains(links, Link{Waiter: cycle[i-1], Blocker: cycle[i]}) {
				t.Fatalf("seed %d: %q is no path in %v", seed, []string(cycle), links)
			}
		}
	}
}

func TestALongCycleIsNamedBriefly(t *testing.T) {
	const length = 100000
	links := make([]Link, length)
	for i := range links {
		links[i] = Link{Waiter: strconv.Itoa(i), Blocker: strconv.Itoa((i + 1) % length)}
	}
	if message := FindCycle(links).String(); !strings.Contains(message, "0 → 1 →") || !strings.Contains(message, "99999 → 0") || len(message) > 400 {
		t.Fatal(message)
	}
}
