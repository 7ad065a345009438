package scenarios

import (
	"slices"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/client"
	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// refused takes a call's results, and checks its reason and the words of its message.
func refused[T any](_ T, err error) func(t *testing.T, reason string, words ...string) {
	return func(t *testing.T, reason string, words ...string) {
		t.Helper()
		if err == nil || client.Reason(err) != reason {
			t.Fatalf("want the refusal %s, got %q: %v", reason, client.Reason(err), err)
		}
		wantText(t, "the refusal", err.Error(), words...)
	}
}

func wantWait(t *testing.T, c *v1.Card, column string, reason v1.WaitReason, words ...string) {
	t.Helper()
	if c.GetColumn() != column || c.GetWaiting().GetReason() != reason {
		t.Fatalf("want %s in %s, got %v", reason, column, c)
	}
	wantText(t, "the wait", c.GetWaiting().GetMessage(), words...)
}

// wantRuns checks the columns in which a card has been run, in order.
func wantRuns(t *testing.T, b *drainboardtest.Board, card, want string) {
	t.Helper()
	var columns []string
	for _, run := range b.Runs(card) {
		columns = append(columns, run.GetColumn())
	}
	if got := strings.Join(columns, " "); got != want {
		t.Fatalf("%s was run in %q, want %q", card, got, want)
	}
}

// wantInbox checks that one thing on the board waits on a person, and the command that is offered for it.
func wantInbox(t *testing.T, b *drainboardtest.Board, command string) {
	t.Helper()
	items := must(b.Server.ListInbox(t.Context(), &v1.ListInboxRequest{Board: b.Key}))(t).GetItems()
	if len(items) != 1 || !slices.ContainsFunc(items[0].GetCommands(), func(offered string) bool { return strings.Contains(offered, command) }) {
		t.Fatalf("want %q in the inbox, got %v", command, items)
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

func wantFiles(t *testing.T, repo *drainboardtest.Repo, revision, want string) {
	t.Helper()
	if got := strings.ReplaceAll(repo.Git("ls-tree", "-r", "-z", "--name-only", revision), "\x00", " "); got != want+" " {
		t.Errorf("%s has %q, want %q", revision, got, want)
	}
}
