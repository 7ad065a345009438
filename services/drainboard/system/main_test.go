// Package system_test tests the whole program: its services together and apart, and its local server.
package system_test

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
)

func TestMain(m *testing.M) { drainboardtest.Main(m) }

// result is how a program ended.
type result struct {
	stdout, stderr string
	err            error
}

func run(t *testing.T, environ []string, program string, args ...string) result {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), drainboardtest.Patience)
	defer cancel()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Env, command.Dir, command.Stdout, command.Stderr = environ, "/", &stdout, &stderr
	err := command.Run()
	return result{stdout.String(), stderr.String(), err}
}

// wantSuccess checks that the program exited 0 having printed each of the words on stdout.
func (r result) wantSuccess(t *testing.T, words ...string) result {
	t.Helper()
	if r.err != nil {
		t.Fatalf("%v\n%s%s", r.err, r.stdout, r.stderr)
	}
	wantWords(t, r.stdout, words...)
	return r
}

// wantFailure checks that the program failed having printed each of the words on stderr.
func (r result) wantFailure(t *testing.T, words ...string) {
	t.Helper()
	if r.err == nil {
		t.Fatalf("it succeeded:\n%s%s", r.stdout, r.stderr)
	}
	wantWords(t, r.stderr, words...)
}

func wantWords(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("want %q in:\n%s", word, text)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
