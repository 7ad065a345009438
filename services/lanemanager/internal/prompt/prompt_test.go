package prompt_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/prompt"
)

func TestPromptTellsTheWholeContractInOrder(t *testing.T) {
	t.Parallel()
	text := prompt.Render("login", &fleetv1.RunTask{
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

	if !strings.HasPrefix(text, "You are") || strings.Contains(text, "secret") {
		t.Errorf("it must start with the preamble, and hold no token:\n%s", text)
	}
	wantInOrder(t, text,
		"login: /usage", "  keep %s\n\n$(this)  ", "1. builds", "exit 0: make", "2. fast", "Waived", "auth/**", ".ci/**", "make check",
		"Be brief.", "schema", "added users", "which hash?", "vet failed", "auth/a.go", "DRAINBOARD_RESULT")
}

func TestPromptHasNoEmptySections(t *testing.T) {
	t.Parallel()
	text := prompt.Render("a", &fleetv1.RunTask{Contract: &v1.Contract{Title: "A"}}, prompt.Lane{})
	if strings.Count(text, "## ") != 1 || strings.Contains(text, "git") {
		t.Errorf("got:\n%s", text)
	}
}

func TestReviewerIsToldWhatToReviewAndWhatToDeclare(t *testing.T) {
	t.Parallel()
	handedOver, err := structpb.NewStruct(map[string]any{"plan": "use bcrypt"})
	if err != nil {
		t.Fatal(err)
	}
	text := prompt.Render("login", &fleetv1.RunTask{
		Column: "review",
		Contract: &v1.Contract{
			ReadOnly: true, ReadOnlyColumn: true, Workspace: &v1.Workspace{},
			Completion: &v1.Completion{Handoff: []string{"summary", "risk"}, Reference: &v1.ReferenceShape{Kind: "report", Url: `^https://ci\.`}},
		},
		Handoff: &v1.Handoff{Column: "build", BaseCommit: "aaa", Commit: "bbb", Declaration: &v1.Declaration{Handoff: handedOver}},
	}, prompt.Lane{})

	wantInOrder(t, text, "column is read-only", "column build", `{"plan":"use bcrypt"}`, "git diff aaa..bbb", `"verdict"`, `"findings"`,
		`a "summary"`, `"risk"`, `"report"`, `^https://ci\.`, ":ask", "/comments", "/references", ":split")
}

func TestPlannerIsToldThatCriteriaAreNotItsToMeet(t *testing.T) {
	t.Parallel()
	text := prompt.Render("login", &fleetv1.RunTask{
		Contract: &v1.Contract{ReadOnlyColumn: true, SkipHandles: true, Criteria: []*v1.Criterion{{Text: "builds"}}},
	}, prompt.Lane{})

	if wantInOrder(t, text, "for information", "1. builds"); strings.Contains(text, "Your review") {
		t.Errorf("there is nothing to review:\n%s", text)
	}
}

func TestPromptNamesEveryKeyOfTheDeclaration(t *testing.T) {
	t.Parallel()
	text := prompt.Render("a", &fleetv1.RunTask{}, prompt.Lane{})
	fields := new(v1.Declaration).ProtoReflect().Descriptor().Fields()
	for i := range fields.Len() {
		wantInOrder(t, text, `"`+string(fields.Get(i).Name())+`"`)
	}
}

func wantInOrder(t *testing.T, text string, words ...string) {
	t.Helper()
	rest := text
	for _, want := range words {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of place in:\n%s", want, text)
		}
	}
}
