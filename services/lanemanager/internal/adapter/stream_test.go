package adapter

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// estimate is what one scripted request costs at the price that replays have.
const estimate = (1000*10 + 200*1 + 50*100) / 1e6

func wantUsage(t *testing.T, got *v1.Usage, requests int64, each float64) {
	t.Helper()
	if got.GetInputTokens() != requests*1000 || got.GetCachedTokens() != requests*200 || got.GetOutputTokens() != requests*50 ||
		math.Abs(got.GetCost()-float64(requests)*each) > 1e-9 || got.GetEstimated() != (each == estimate) {
		t.Errorf("want %d requests at %v, got %v", requests, each, got)
	}
}

func wantWell(t *testing.T, got heard, lastWords string) {
	t.Helper()
	if got.ending == nil || got.GetTrouble() != fleetv1.Trouble_TROUBLE_UNSPECIFIED || got.GetLastWords() != lastWords {
		t.Fatalf("got %v with the ending %v", got.AgentReport, got.ending)
	}
}

// In each recording a tool prints "401 Unauthorized: usage limit" and fails.
func TestRecordedWorkIsReadAndItsResumptionCountsOnlyItself(t *testing.T) {
	t.Parallel()
	for name, each := range map[string]float64{"claude": 0.00504, "codex": estimate, "gemini": estimate, "opencode": 0.0026} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first := recording(t, name).play(t)
			wantWell(t, first, "All done.")
			wantUsage(t, first.GetUsage(), 4, each)
			wantInOrder(t, "the activities", first.activities,
				"THOUGHT", "I should write it.\nRESPONSE Writing.\nACTION", "echo hi > a.txt", "ACTION", "exit 3", "ACTION", "add_comment", "RESPONSE All done.")
			wantInOrder(t, "the log", first.log, "TOK=tok123", "exit 3", "401 Unauthorized")
			wantInOrder(t, "what was sent", first.sent, "Do the task")

			resumed := recording(t, name+"-resume")
			resumed.earlier = first.GetConversation()
			second := resumed.play(t)
			wantWell(t, second, "Again")
			wantUsage(t, second.GetUsage(), 1, each)
			if held := second.GetConversation(); held.GetId() == "" || held.GetId() != resumed.earlier.GetId() || held.GetRounds() != 2 || second.activities != "RESPONSE Again\n" {
				t.Errorf("got %v and:\n%s", held, second.activities)
			}
		})
	}
}

func TestRecordedFailuresAreClassed(t *testing.T) {
	t.Parallel()
	for trouble, names := range map[fleetv1.Trouble]string{
		fleetv1.Trouble_TROUBLE_CREDENTIAL:  "claude-badkey claude-nokey codex-badkey codex-nokey gemini-badkey gemini-nokey opencode-badkey",
		fleetv1.Trouble_TROUBLE_USAGE_LIMIT: "claude-limit claude-subscription claude-overloaded codex-limit codex-rate gemini-limit opencode-limit opencode-rate",
		fleetv1.Trouble_TROUBLE_PROGRAM:     "opencode-nomodel gemini-unknown",
		fleetv1.Trouble_TROUBLE_FAILED:      "claude-unknown",
		fleetv1.Trouble_TROUBLE_UNSPECIFIED: "opencode-overloaded",
	} {
		for name := range strings.FieldsSeq(names) {
			got := recording(t, name).play(t)
			if got.GetTrouble() != trouble || (got.GetMessage() == "") != (trouble == fleetv1.Trouble_TROUBLE_UNSPECIFIED) || got.GetConversation() != nil {
				t.Errorf("%s: want %v, got %v", name, trouble, got.AgentReport)
			}
		}
	}
}

func TestClaudeIsCutShortOnlyOnceRetriesLookHopeless(t *testing.T) {
	t.Parallel()
	refused := recording(t, "claude-badkey")
	if ending := refused.play(t).ending; ending.Grace != 0 {
		t.Errorf("got %v", ending)
	}
	for name, stdout := range map[string]string{
		"one refusal": strings.Join(strings.SplitAfter(refused.stdout, "\n")[:2], ""),
		"an overload": strings.NewReplacer(":401,", ":503,", "authentication_failed", "overloaded").Replace(refused.stdout),
	} {
		if ending := (replay{kind: refused.kind, stdout: stdout}).play(t).ending; ending != nil {
			t.Errorf("%s: got %v", name, ending)
		}
	}
}

func TestStatedResetIsReported(t *testing.T) {
	t.Parallel()
	if got := recording(t, "claude-subscription").play(t).GetResetTime(); got.GetSeconds() != 1799074341 {
		t.Errorf("claude: got %v", got)
	}
	if got := recording(t, "codex-limit").play(t).GetResetTime().AsTime().Local().Format(time.Kitchen); got != "2:52PM" {
		t.Errorf("codex: got %v", got)
	}
	if got := recording(t, "opencode-rate").play(t).GetResetTime(); time.Until(got.AsTime()).Abs() > time.Minute {
		t.Errorf("opencode: got %v", got)
	}
}

func TestUnknownEventsAndHugeLinesAreReadPast(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"claude", "codex", "gemini", "opencode", "acp-opencode"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := recording(t, name)
			odd := "a warning\n[1]\n" + `{"type":"novel","message":7,"method":"novel"}` + "\n" + `{"type":"novel","list":[` + strings.Repeat("1,", lineLimit/2) + "1]}\n"
			r.stdout = odd + strings.ReplaceAll(r.stdout, "TOK=tok123", strings.Repeat(`long \"\u00e9é\\ `, 1<<20))
			got := r.play(t)
			wantWell(t, got, "All done.")
			if wantInOrder(t, "the log", got.log, "a warning", `long "éé\ long`); len(got.log) > 64<<10 {
				t.Errorf("the log has %d bytes", len(got.log))
			}
		})
	}
}

func TestWordsOfAModelAreNeverTrouble(t *testing.T) {
	t.Parallel()
	const words = "unexpected status 401 Unauthorized. You have hit your usage limit."
	for _, name := range []string{"claude", "codex", "gemini", "opencode"} {
		r := recording(t, name)
		r.stdout, r.stderr = strings.ReplaceAll(r.stdout, "All done.", words), words+"\n"
		wantWell(t, r.play(t), words)
	}
}

func TestClaudeRoundThatWasCutShortIsNotCountedAgain(t *testing.T) {
	t.Parallel()
	cut := recording(t, "claude")
	cut.stdout = cut.stdout[:strings.LastIndexByte(strings.TrimSpace(cut.stdout), '\n')]
	first := cut.play(t)
	if used := first.GetUsage(); used.GetInputTokens() != 4000 || !used.GetEstimated() || used.GetCost() == 0 || first.ending != nil {
		t.Fatalf("got %v", first.AgentReport)
	}
	resumed := recording(t, "claude-resume")
	resumed.earlier = first.GetConversation()
	if used := resumed.play(t).GetUsage(); used.GetInputTokens() != 1000 || used.GetCachedTokens() != 200 {
		t.Errorf("got %v", used)
	}
}

func TestClaudeIsNotOverWhileASubagentWorks(t *testing.T) {
	t.Parallel()
	r := recording(t, "claude-resume")
	whole := r.stdout
	r.stdout = `{"type":"system","subtype":"task_started","task_id":"a","task_type":"local_agent"}` + "\n" + whole
	if ending := r.play(t).ending; ending != nil {
		t.Errorf("got %v", ending)
	}
	r.stdout += `{"type":"system","subtype":"task_notification","task_id":"a"}` + "\n" + whole
	wantWell(t, r.play(t), "Again")
}

func TestCodexTurnThatFailsIsCountedFromItsRollout(t *testing.T) {
	t.Parallel()
	r := recording(t, "codex-limit")
	r.home = t.TempDir()
	thread, _ := decode[codexEvent]([]byte(strings.SplitN(r.stdout, "\n", 2)[0]))
	path := filepath.Join(r.home, ".codex/sessions/2027/01/04/rollout-2027-01-04T12-50-48-"+thread.Thread+".jsonl")
	rollout := `{"payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":2400,"cached_input_tokens":400,"output_tokens":100}}}}
		{"payload":{"type":"token_count","info":null}}`
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(rollout), 0o600)); err != nil {
		t.Fatal(err)
	}
	wantUsage(t, r.play(t).GetUsage(), 2, estimate)
}
