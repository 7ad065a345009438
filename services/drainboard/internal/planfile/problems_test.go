package planfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/rpc"
	"github.com/drainboard/drainboard/services/drainboard/internal/planfile"
)

// wantProblems checks how each line of the error starts.
func wantProblems(t *testing.T, err error, want ...string) {
	t.Helper()
	got := strings.Split(fmt.Sprint(err), "\n")
	if len(got) != len(want) {
		t.Fatalf("got %d problems, want %d:\n%v", len(got), len(want), err)
	}
	for i := range want {
		if !strings.HasPrefix(got[i], want[i]) {
			t.Errorf("got  %s\nwant %s", got[i], want[i])
		}
	}
}

func TestEveryProblemIsReportedWithItsLine(t *testing.T) {
	t.Parallel()
	wantProblems(t, planfile.Parse("p", []byte(`workspace:
  landing: merj
  check: ! grep TODO
  protect: [*.lock]
board:
  key: a
  key: b
  lanes: two
  lease: 15
  agents: [x]
cards:
  - titel: A
    state: completed
    read_only: maybe
    blocked_by: [a]
    blockedBy: [b]
    criteria:
      - command: make
        artifact: a.txt
      - command: [ -f a ]
  - just a title
`)).Err(),
		`p:2: workspace.landing: unknown value "merj": did you mean "merge"?`,
		`p:3: workspace.check: YAML reads a leading ! as a tag`,
		`p:4: workspace.protect[0]: *.lock names no anchor`,
		`p:7: board: duplicate field "key": it is already set on line 6`,
		`p:8: board.lanes: "two" is not a whole number`,
		`p:9: board.lease: "15" is not a duration`,
		`p:10: board: unknown field "agents"`,
		`p:12: cards[0]: unknown field "titel": did you mean "title"?`,
		`p:13: cards[0]: unknown field "state"`,
		`p:14: cards[0].read_only: "maybe" is neither true nor false`,
		`p:16: cards[0]: duplicate field "blockedBy"`,
		`p:19: cards[0].criteria[0].artifact: "command" is already set, and there can be only one handle`,
		`p:20: cards[0].criteria[1].command: expected one value, and found a list`,
		`p:21: cards[1]: expected fields such as "key: ...", and found "just a title"`,
	)
}

func TestMistakesInAWorkflowNameTheRemedy(t *testing.T) {
	t.Parallel()
	wantProblems(t, planfile.Parse("p", []byte(`labels:
  - id: bug
    color: #d73a4a
  - {id: plain, color: null}
board:
  columns:
    - gates:
        - check: make lint
        - {evidence: go test ./..., judge: reviewer}
        - jugde: reviewer
        - humna: release
        - release
cards:
  - due: 01/03/2027
  - due: 2027-02-30
  - due: 2027-03-01 17:00
`)).Err(),
		"p:3: labels[0].color: it has no value, as YAML reads # as the start of a comment",
		`p:9: board.columns[0].gates[1].judge: "evidence" is already set, and there can be only one kind: make this a separate entry`,
		`p:10: board.columns[0].gates[2]: unknown field "jugde": did you mean "judge"?`,
		`p:11: board.columns[0].gates[3]: unknown field "humna": did you mean "human"?`,
		`p:12: board.columns[0].gates[4]: expected fields such as "human: ..."`,
		`p:14: cards[0].due: "01/03/2027" is not a date`,
		`p:15: cards[1].due: "2027-02-30" is not a date`,
		`p:16: cards[2].due: "2027-03-01 17:00" is not a date: write it as 2027-03-01, or with a time and its zone`,
	)
}

func TestTextThatIsNoPlan(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"":                                 "p:1: the plan is empty",
		"# nothing\n":                      "p:1: the plan is empty",
		"- a\n":                            "p:1: expected fields",
		"board: {key: a}\n---\ncards: []":  "p:3: a second document",
		"cards:\n  - title: Fix: it\n":     "p:2: not valid YAML or JSON",
		"board:\n\tkey: a\n":               "p:2: not valid YAML or JSON",
		"{\"board\": {\"key\": \"a\"}":     "p:1: not valid YAML or JSON",
		"cards:\n  - title: caf\xe9 au\n":  "p:2: this is not UTF-8",
		"cards:\n  - &a {title: *a}\n":     "p:2: cards[0].title: *a names no anchor",
		"cards:\n  - {<<: text, key: a}\n": "p:2: cards[0]: << must name a set of fields",
	} {
		t.Run(want, func(t *testing.T) { wantProblems(t, planfile.Parse("p", []byte(text)).Err(), want) })
	}
}

func TestAliasesCannotExpandWithoutBound(t *testing.T) {
	t.Parallel()
	text := "cards:\n  - &c0 {title: a}\n"
	for i := range 40 {
		text += fmt.Sprintf("  - &c%d {<<: [*c%d, *c%[2]d]}\n", i+1, i)
	}
	file := planfile.Parse("p", []byte(text))
	if err := fmt.Sprint(file.Err()); file.Plan != nil || !strings.Contains(err, "aliases make the plan") || strings.Contains(err, "\n") {
		t.Errorf("want no plan and one error about aliases, got: %.500s", err)
	}
}

func TestTheServersViolationsGetLines(t *testing.T) {
	t.Parallel()
	file := planfile.Parse("p", []byte(`cards:
  - nonsense
  - key: b
    blocked_by:
      - a
      - nope
`))
	var violations rpc.Violations
	violations.Add("plan.cards[1].blocked_by[1]", "names no card")
	violations.Add("plan.cards[1].title", "is required")
	violations.Add("plan.cards[0].title", "is required")
	violations.Add("plan.board", "is required")
	if !file.ReportViolations(violations.Err()) {
		t.Fatal("the violations were not found")
	}
	wantProblems(t, file.Err(),
		"p:1: board: is required",
		"p:2: cards[0]: expected fields",
		"p:3: cards[1].title: is required",
		"p:6: cards[1].blocked_by[1]: names no card",
	)
}

func TestMistakesInAgentSettingsNameTheRemedy(t *testing.T) {
	t.Parallel()
	wantProblems(t, planfile.Parse("p", []byte(`workspace:
  models:
    claude: {low: small, hihg: large}
    codex: large
    claude: {}
  prompt_template: prompt.tmpl
board:
  budget:
    card: 2,50
    day: .inf
agents:
  - price: {input: -1, output: 5 EUR}
`)).Err(),
		`p:3: workspace.models["claude"]: unknown field "hihg": did you mean "high"?`,
		`p:4: workspace.models["codex"]: expected fields such as "low: ..."`,
		`p:5: workspace.models: duplicate name "claude": it is already set on line 3`,
		`p:6: workspace.prompt_template: it has no {{...}}, so no agent would be told its card: to name a file, write {file: PATH}`,
		`p:9: board.budget.card: "2,50" is not an amount of US dollars`,
		`p:10: board.budget.day: ".inf" is not an amount`,
		`p:12: agents[0].price.input: "-1" is not an amount`,
		`p:12: agents[0].price.output: "5 EUR" is not an amount`,
	)
	for text, want := range map[string]string{
		"models: [large]":                    `p:1: workspace.models: expected entries such as "NAME: ..."`,
		"prompt_template: {path: a.tmpl}":    "p:1: workspace.prompt_template: expected {file: PATH}",
		"prompt_template: {file: none.tmpl}": "p:1: workspace.prompt_template: open ./none.tmpl: no such file",
		"prompt_template: {file: /dev/zero}": "p:1: workspace.prompt_template: /dev/zero is too large",
		"prompt_template: {file: /dev/null}": "p:1: workspace.prompt_template: /dev/null has no {{...}}",
	} {
		wantProblems(t, planfile.Parse("p", []byte("workspace: {"+text+"}")).Err(), want)
	}
}
