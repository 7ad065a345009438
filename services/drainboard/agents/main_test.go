//go:build agents

// Package agents runs the makers' own agent programs against a scripted model. `make test-agents` installs them.
package agents

import (
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
)

func TestMain(m *testing.M) {
	leaveNetwork()
	drainboardtest.Main(m)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, what, got string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(got, word) {
			t.Errorf("%s lacks %q:\n%.4000s", what, word, got)
		}
	}
}
