package prompt_test

import (
	"strings"
	"testing"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/prompt"
)

func TestPromptTellsTheWholeContractInOrder(t *testing.T) {
	t.Parallel()
	rest := prompt.Render("login", &fleetv1.RunTask{
		Column: "build", Token: "secret", Feedback: "vet failed",
		Contract: &v1.Contract{
			Title: "/usage", Prompt: "  keep %s\n\n$(this)  ", Areas: []string{"auth/**"}, Instructions: "Be brief.",
			Workspace: &v1.Workspace{Protect: []string{".ci/**"}, Check: "make check"},
			Criteria: []*v1.Criterion{
				{Text: "builds", Handle: &v1.Criterion_Command{Command: "make"}},
				{Text: "fast", Waived: true},
			},
		},
		Blockers: []*v1.Blocker{{Key: "schema", Declaration: &v1.Declaration{Summary: "added users"}}},
		Handoff:  &v1.Handoff{Commit: "abc", Declaration: &v1.Declaration{Question: "which hash?"}},
	}, prompt.Lane{Target: "main", Conflicts: []string{"auth/a.go"}})

	if !strings.HasPrefix(rest, "You are") || strings.Contains(rest, "secret") {
		t.Errorf("it must start with the preamble, and hold no token:\n%s", rest)
	}
	for _, want := range []string{
		"login: /usage", "  keep %s\n\n$(this)  ", "1. builds", "exit 0: make", "2. fast", "Waived", "auth/**", ".ci/**", "make check",
		"Be brief.", "schema", "added users", "which hash?", "vet failed", "auth/a.go", "DRAINBOARD_RESULT",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of place", want)
		}
	}
}

func TestPromptHasNoEmptySections(t *testing.T) {
	t.Parallel()
	text := prompt.Render("a", &fleetv1.RunTask{Contract: &v1.Contract{Title: "A"}}, prompt.Lane{})
	if strings.Count(text, "## ") != 1 || strings.Contains(text, "git") {
		t.Errorf("got:\n%s", text)
	}
}
