package doctor

import (
	"slices"
	"testing"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestOnlyStrictWorkNeedsAHostThatCanConfine(t *testing.T) {
	t.Parallel()
	able, unable := &v1.LaneHost{Name: "a", Confinement: "landlock"}, &v1.LaneHost{Name: "b"}
	for _, c := range []struct {
		setting v1.Confinement
		hosts   []*v1.LaneHost
		want    []Level
	}{
		{v1.Confinement_CONFINEMENT_UNSPECIFIED, []*v1.LaneHost{able, unable}, []Level{OK, Warning}},
		{v1.Confinement_CONFINEMENT_STRICT, []*v1.LaneHost{able, unable}, []Level{OK, Fault}},
		{v1.Confinement_CONFINEMENT_STRICT, []*v1.LaneHost{unable}, []Level{Fatal}},
		{v1.Confinement_CONFINEMENT_STRICT, nil, []Level{OK}},
		{v1.Confinement_CONFINEMENT_NONE, []*v1.LaneHost{unable}, []Level{OK}},
	} {
		var got []Level
		for _, found := range Confinement(&v1.Workspace{Confinement: c.setting}, c.hosts...) {
			got = append(got, found.Level)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%v on %v: got %d, want %d", c.setting, c.hosts, got, c.want)
		}
	}
}
