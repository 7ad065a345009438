package planfile_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"pgregory.net/rapid"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/drainboard/internal/planfile"
)

const sample = `# A plan.
workspace:
  repository: .
  landing: merge
  protect: [.github/**]
agents:
  - name: coder
    kind: command
    command: ./agent.sh
board:
  key: auth
  lease: 15m
  max_returns: 0
cards:
  - key: schema
    title: Füge 表 hinzu 🎉
    priority: high
    prompt: |
      One.

      Two.
    criteria:
      - text: It applies
        command: make migrate
  - key: review
    title: Review
    blocked_by: [schema]
    read_only: true
`

func samplePlan() *v1.Plan {
	return &v1.Plan{
		Workspace: &v1.Workspace{Repository: ".", Landing: v1.LandingMode_LANDING_MODE_MERGE, Protect: []string{".github/**"}},
		Agents:    []*v1.Agent{{Name: "coder", Kind: v1.AgentKind_AGENT_KIND_COMMAND, Command: "./agent.sh"}},
		Board:     &v1.Board{Key: "auth", Lease: durationpb.New(15 * time.Minute), MaxReturns: proto.Int32(0)},
		Cards: []*v1.Card{
			{
				Key: "schema", Title: "Füge 表 hinzu 🎉", Priority: v1.Priority_PRIORITY_HIGH, Prompt: "One.\n\nTwo.\n",
				Criteria: []*v1.Criterion{{Text: "It applies", Handle: &v1.Criterion_Command{Command: "make migrate"}}},
			},
			{Key: "review", Title: "Review", BlockedBy: []string{"schema"}, ReadOnly: true},
		},
	}
}

func wantPlan(t rapid.TB, text string, want *v1.Plan) {
	t.Helper()
	file := planfile.Parse("plan", []byte(text))
	if err := file.Err(); err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	if diff := cmp.Diff(want, file.Plan, protocmp.Transform()); diff != "" {
		t.Errorf("the plan differs (-want +got):\n%s", diff)
	}
}

func TestEveryWayOfSavingAPlanReadsTheSame(t *testing.T) {
	t.Parallel()
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	tabbed := protojson.MarshalOptions{Indent: "\t", UseProtoNames: true}.Format(samplePlan())
	for name, text := range map[string]string{
		"clean":            sample,
		"CRLF":             crlf,
		"BOM":              "\ufeff" + sample,
		"UTF-16":           utf16,
		"no final newline": strings.TrimSpace(sample),
		"document markers": "%YAML 1.2\n---\n" + sample + "...\n",
		"letter case":      strings.NewReplacer("merge", "MERGE", "high", "High", "true", "Yes", "15m", "15M").Replace(sample),
		"whole number":     strings.Replace(sample, "max_returns: 0", "max_returns: 0.0", 1),
		"lone items":       strings.NewReplacer("[schema]", "schema", "[.github/**]", ".github/**").Replace(sample),
		"the API's JSON":   protojson.Format(samplePlan()),
		"JSON with tabs":   tabbed,
		"JSON in ASCII":    strings.NewReplacer("🎉", `\ud83c\udf89`, "ü", `\u00fc`, "/", `\/`).Replace(tabbed),
	} {
		t.Run(name, func(t *testing.T) { wantPlan(t, text, samplePlan()) })
	}
}

func TestScalarsKeepTheirText(t *testing.T) {
	t.Parallel()
	for _, typed := range []string{"3", "007", "1.10", "1e3", "0x1F", "1_000", "true", "No", ".inf", "2027-01-02", "12:30", "+1", "$(touch x)"} {
		wantPlan(t, fmt.Sprintf("cards:\n  - key: %s\n    blocked_by:\n      - %[1]s\n", typed),
			&v1.Plan{Cards: []*v1.Card{{Key: typed, BlockedBy: []string{typed}}}})
	}
}

func TestEverySpellingOfADueDate(t *testing.T) {
	t.Parallel()
	for typed, hour := range map[string]int{
		"2027-03-01": 0, `"2027-03-01"`: 0, "!!timestamp 2027-03-01": 0, "2027/3/1": 0, "1 Mar 2027": 0, "March 1, 2027": 0, "2027-03-01 00:00:00": 0,
		"2027-03-01T16:00:00Z": 16, "2027-03-01T17:00+01:00": 16, "2027-03-01 11:00:00-05:00": 16,
	} {
		due := timestamppb.New(time.Date(2027, time.March, 1, hour, 0, 0, 0, time.UTC))
		wantPlan(t, "cards:\n  - due: "+typed+"\n", &v1.Plan{Cards: []*v1.Card{{Due: due}}})
	}
}

func TestPlainTextStandsForTheMainField(t *testing.T) {
	t.Parallel()
	wantPlan(t, "capabilities: [code]\nlabels: bug\ncards:\n  - references: https://example.com/a#b\n", &v1.Plan{
		Capabilities: []*v1.Capability{{Name: "code"}},
		Labels:       []*v1.Label{{Id: "bug"}},
		Cards:        []*v1.Card{{References: []*v1.Reference{{Url: "https://example.com/a#b"}}}},
	})
}

func TestAnyTextSurvivesJSON(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		prompt := rapid.String().Draw(t, "prompt")
		text, err := json.Marshal(map[string]any{"cards": []any{map[string]string{"prompt": prompt}}})
		if err != nil {
			t.Fatal(err)
		}
		wantPlan(t, string(text), &v1.Plan{Cards: []*v1.Card{{Prompt: prompt}}})
	})
}

func TestAnchorsAliasesAndMerges(t *testing.T) {
	t.Parallel()
	tested := []*v1.Criterion{{Text: "It is tested"}}
	wantPlan(t, `
cards:
  - &first
    key: a
    title: !!str A
    criteria: &tested [It is tested]
  - <<: *first
    key: b
  - {key: c, criteria: *tested, prompt: }
`, &v1.Plan{Cards: []*v1.Card{{Key: "a", Title: "A", Criteria: tested}, {Key: "b", Title: "A", Criteria: tested}, {Key: "c", Criteria: tested}}})
}

func TestNoTextCrashesTheReader(t *testing.T) {
	t.Parallel()
	pieces := strings.Split("cards|board|key|criteria|a|:|: |- |\n|\n  |\n    |[|]|{|}|,|&a |*a|<<: |!!str |! |? |\"|'|>|#|---|~|\t", "|")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 25).Draw(t, "pieces"), "")
		if file := planfile.Parse("plan", []byte(text)); file.Plan == nil && file.Err() == nil {
			t.Fatalf("%q gave neither a plan nor an error", text)
		}
	})
}

func manyCards(n int) string {
	var b strings.Builder
	b.WriteString("cards:\n")
	for i := range n {
		fmt.Fprintf(&b, "  - key: c%d\n    title: Card %[1]d\n    prompt: |\n      Do it.\n    blocked_by: [c%d]\n    criteria:\n      - command: make\n", i, i/2)
	}
	return b.String()
}

func BenchmarkParse10000Cards(b *testing.B) {
	content := []byte(manyCards(10000))
	for b.Loop() {
		if file := planfile.Parse("plan", content); len(file.Plan.GetCards()) != 10000 {
			b.Fatal(file.Err())
		}
	}
}
