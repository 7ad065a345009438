package mcpserver

import (
	"context"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
)

func TestNoToolWaitsUntilItsClientGivesUp(t *testing.T) {
	t.Parallel()
	own := defaults{"board": "b", "run": "r", "scout": "s", "question": "q"}
	for _, c := range []struct {
		tool, arguments string
		want            time.Duration
	}{
		{"ask", `{}`, 0},
		{"ask", `{"wait": "10s"}`, 10 * time.Second},
		{"ask", `{"wait": "1h"}`, 50 * time.Second},
		{"claim_card", `{"wait": "5m"}`, 50 * time.Second},
		{"scout", `{}`, 50 * time.Second},
		{"get_scout", `{"wait": "0s"}`, 0},
	} {
		var got time.Duration
		api := func(_ context.Context, _ string, request, _ proto.Message) error {
			if waiting, ok := request.(interface{ GetWait() *durationpb.Duration }); ok {
				got = waiting.GetWait().AsDuration()
			}
			return nil
		}
		named := tools()[slices.IndexFunc(tools(), func(t tool) bool { return t.name == c.tool })]
		if _, err := named.call(t.Context(), api, own, json.RawMessage(c.arguments)); err != nil || got != c.want {
			t.Errorf("%s %s: waits %v (%v), want %v", c.tool, c.arguments, got, err, c.want)
		}
	}
}
