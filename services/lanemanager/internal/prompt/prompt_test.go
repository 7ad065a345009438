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
	text := render(t, "login", &fleetv1.RunTask{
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
	text := render(t, "a", &fleetv1.RunTask{Contract: &v1.Contract{Title: "A"}}, prompt.Lane{})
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
	text := render(t, "login", &fleetv1.RunTask{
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
	text := render(t, "login", &fleetv1.RunTask{
		Contract: &v1.Contract{ReadOnlyColumn: true, SkipHandles: true, Criteria: []*v1.Criterion{{Text: "builds"}}},
	}, prompt.Lane{})

	if wantInOrder(t, text, "for information", "1. builds"); strings.Contains(text, "Your review") {
		t.Errorf("there is nothing to review:\n%s", text)
	}
}

func TestPromptNamesEveryKeyOfTheDeclaration(t *testing.T) {
	t.Parallel()
	text := render(t, "a", &fleetv1.RunTask{}, prompt.Lane{})
	fields := new(v1.Declaration).ProtoReflect().Descriptor().Fields()
	for i := range fields.Len() {
		wantInOrder(t, text, `"`+string(fields.Get(i).Name())+`"`)
	}
}

func TestKnownProgramIsToldOfToolsAndNotOfPaths(t *testing.T) {
	t.Parallel()
	text := render(t, "a", &fleetv1.RunTask{Agent: &v1.Agent{Kind: v1.AgentKind_AGENT_KIND_CODEX}}, prompt.Lane{})
	if wantInOrder(t, text, "`hand_off`", "`ask`", "`add_comment`", "`split_card`"); strings.Contains(text, "POST") {
		t.Errorf("got:\n%s", text)
	}
}

func TestTemplateReplacesEmbedsOrAmendsTheBuiltInPrompt(t *testing.T) {
	t.Parallel()
	builtIn := render(t, "a", templated(""), prompt.Lane{})
	preamble, _, _ := strings.Cut(builtIn, "\n\n")
	for template, want := range map[string]string{
		"/usage {{.Card}} {{.Title}}{{.Earlier.Summary}}{{.Requires.ReferenceKind}}": preamble + "\n\n/usage a A\n",
		`{{template "card" .}}`:               preamble + "\n\n# Card a: A\n",
		`{{template "default" .}}Be brief.`:   builtIn + "Be brief.\n",
		"{{define `card`}}\n# Job\n{{end}}\n": strings.Replace(builtIn, "# Card a: A", "# Job", 1),
	} {
		if got := render(t, "a", templated(template), prompt.Lane{}); got != want {
			t.Errorf("%s gave:\n%s\nwant:\n%s", template, got, want)
		}
	}
}

func TestTemplateThatFailsSaysWhy(t *testing.T) {
	t.Parallel()
	for template, cause := range map[string]string{
		"{{.Token}}":        "Token",
		`{{template "no"}}`: `"no" not defined`,
		`{{range 100000}}{{printf "%999d" 1}}{{end}}`: "longer than",
	} {
		if _, err := prompt.Render("a", templated(template), prompt.Lane{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", template, err)
		}
	}
}

func TestScoutGetsItsQuestionAndNoCardsTemplate(t *testing.T) {
	t.Parallel()
	task := templated("a card's words")
	task.Scout, task.GetContract().Prompt = true, "/where is login?"
	text := render(t, "", task, prompt.Lane{Target: "trunk"})
	if wantInOrder(t, text, "You are a scout", "trunk", "/where is login?", "report"); strings.Contains(text, "card") {
		t.Errorf("got:\n%s", text)
	}
}

func templated(template string) *fleetv1.RunTask {
	return &fleetv1.RunTask{Contract: &v1.Contract{Title: "A", Workspace: &v1.Workspace{PromptTemplate: template}}}
}

func render(t *testing.T, card string, task *fleetv1.RunTask, lane prompt.Lane) string {
	t.Helper()
	text, err := prompt.Render(card, task, lane)
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(text, "\n\n\n") {
		t.Errorf("there are two empty lines in a row:\n%s", text)
	}
	return text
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
