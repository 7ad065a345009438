package adapter

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestCommandHasTheUsersChoicesAndNoToken(t *testing.T) {
	t.Parallel()
	for kind, parts := range map[v1.AgentKind][]string{
		v1.AgentKind_AGENT_KIND_CLAUDE:   {"/own ", "http://board/mcp", "--model big --resume s --extra"},
		v1.AgentKind_AGENT_KIND_CODEX:    {"/own ", "--cd /lane", "http://board/mcp", "workspace-write", "/lane/.git", "/cache", "--model big --extra resume s -"},
		v1.AgentKind_AGENT_KIND_GEMINI:   {"/own ", "--acp", "--model big --extra"},
		v1.AgentKind_AGENT_KIND_OPENCODE: {"/own ", "--model big --session s --extra", "http://board/mcp", `"theirs":{}`, `"theme":"dark"`},
	} {
		command, err := For(kind).Command(Turn{
			Agent: &v1.Agent{Program: "/own", Args: []string{"--extra"}, Model: "big"}, Session: "s", Lane: "/lane", MCP: "http://board/mcp",
			Sandbox: true, Writable: []string{"/cache"},
			Getenv: func(name string) string {
				return map[string]string{tokenVariable: "the-token", openCodeConfig: `{"theme":"dark","mcp":{"theirs":{}}}`}[name]
			},
		})
		all := strings.Join(append(command.Argv, command.Env...), " ")
		if wantInOrder(t, kind.String(), all, parts...); err != nil || strings.Contains(all, "the-token") {
			t.Errorf("%s: %v: %s", kind, err, all)
		}
	}
}

func TestErrorsAreClassedByStatusOrWords(t *testing.T) {
	t.Parallel()
	for message, want := range map[string]fleetv1.Trouble{
		"API key not valid. Please pass a valid API key.":                          fleetv1.Trouble_TROUBLE_CREDENTIAL,
		"Your access token could not be refreshed. Please sign in again.":          fleetv1.Trouble_TROUBLE_CREDENTIAL,
		"unexpected status 403 Forbidden: the quota of this API key is spent":      fleetv1.Trouble_TROUBLE_USAGE_LIMIT,
		"Your credit balance is too low":                                           fleetv1.Trouble_TROUBLE_USAGE_LIMIT,
		"The model `gpt-9` does not exist":                                         fleetv1.Trouble_TROUBLE_PROGRAM,
		"unexpected status 500: request a-401-b failed, url: http://localhost:429": fleetv1.Trouble_TROUBLE_FAILED,
		"The input exceeds the context window":                                     fleetv1.Trouble_TROUBLE_FAILED,
	} {
		if got := failure(0, message).Trouble; got != want {
			t.Errorf("%q: got %v, want %v", message, got, want)
		}
	}
}

func TestResetIsFoundInProse(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, time.January, 4, 12, 0, 0, 0, time.FixedZone("", -5*3600))
	for message, want := range map[string]time.Duration{
		"or try again at 7:34 PM.":               7*time.Hour + 35*time.Minute,
		"Try again at Jan 6th, 2027 12:09 AM.":   36*time.Hour + 10*time.Minute,
		"Your quota will reset after 2h3m4s.":    2*time.Hour + 3*time.Minute + 4*time.Second,
		"Please retry in 1.5s. Or try tomorrow.": 1500 * time.Millisecond,
	} {
		if got := resetIn(message, now).Sub(now); got != want {
			t.Errorf("%q: got %v, want %v", message, got, want)
		}
	}
	if got := resetIn("Please try again later.", now); !got.IsZero() {
		t.Errorf("got %v", got)
	}
}

func TestCutLineIsStillJSONWithItsShortValues(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		edge := rapid.StringOfN(rapid.RuneFrom([]rune("a\"\\\x01é<\n")), 0, 12, -1)
		long := strings.Repeat("x", stringLimit-rapid.IntRange(0, 12).Draw(t, "room")) + edge.Draw(t, "edge")
		short := edge.Draw(t, "short")
		var got []string
		eachLine(strings.NewReader(encode([]string{long, short})), func(line []byte) {
			if err := json.Unmarshal(line, &got); err != nil {
				t.Fatal(err)
			}
		})
		if !strings.HasPrefix(long, strings.TrimSuffix(got[0], "\uFFFD")) || len(got[0]) < stringLimit-12 || got[1] != short {
			t.Fatalf("got %q and %q", got[0][stringLimit-20:], got[1])
		}
	})
}
