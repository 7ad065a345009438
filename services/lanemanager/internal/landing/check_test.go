package landing

import (
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
)

func TestSiftKeepsOnlyATreeThatPassedAndBlamesOnlyOneThatFailedTwice(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		layers := 1 + random.IntN(32)
		culprit, flakiness := 1+random.IntN(2*layers), random.IntN(3)
		passes, failures, checks := map[int]int{0: 1}, map[int]int{}, 0

		green, red, flaky, err := sift(layers, func(n int) (failure, error) {
			if checks++; n >= culprit || random.IntN(8) < flakiness {
				failures[n]++
				return &fleetv1.LandingReport{}, nil
			}
			passes[n]++
			return nil, nil
		})

		blamedFairly := red == nil && green == layers || red != nil && failures[green+1] >= 2
		flaked := slices.ContainsFunc(slices.Collect(maps.Keys(failures)), func(n int) bool { return passes[n] > 0 })
		exact := flakiness > 0 || green == min(culprit-1, layers) && checks <= 2+bits.Len(uint(layers-1))
		if err != nil || passes[green] == 0 || !blamedFairly || flaked != (flaky != nil) || !exact {
			t.Fatalf("seed %d: %d of %d layers are green, with the culprit %d; passes %v, failures %v", seed, green, layers, culprit, passes, failures)
		}
	}
}
