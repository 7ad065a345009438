package forge_test

import (
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/forge"
)

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	const text = "Fixes #1, closes GH-2 and https://example.com/issues/3 for @all in !4\n```\n<b>\n/merge"
	for _, made := range []string{forge.Line(text), forge.Span(text)} {
		for _, live := range []string{"#1", "GH-2", "://example", "@all", "!4"} {
			if strings.Contains(made, live) || !strings.Contains(strings.ReplaceAll(made, "\u2060", ""), live) {
				t.Errorf("%q is live, or lost, in %q", live, made)
			}
		}
	}
	if span := forge.Span(text); !strings.HasPrefix(span, "```` ") || strings.Contains(span, "\n") {
		t.Errorf("got %q", span)
	}
}
