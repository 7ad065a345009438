package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// replayPrelude keeps what each start was given, and defines commands that print Claude Code's events.
// $round counts the card's starts from 1, and $resumed is the conversation that this one was asked to resume.
const replayPrelude = `#!/bin/sh
kept=%s
round=1; while [ -e "$kept/$DRAINBOARD_CARD.$round" ]; do round=$((round + 1)); done
{ echo "$*"; cat; } > "$kept/$DRAINBOARD_CARD.$round"
resumed=$(echo "$*" | sed -n 's/.*--resume \([^ ]*\).*/\1/p')
begin() { printf '{"type":"system","subtype":"init","session_id":"%%s"}\n' "${resumed:-$DRAINBOARD_RUN}"; }
# say TEXT [INPUT-TOKENS]
say() {
  said=$((said + 1))
  printf '{"type":"assistant","message":{"id":"%%s","content":[{"type":"text","text":"%%s"}],"usage":{"input_tokens":%%s}}}\n' "$said" "$1" "${2:-0}"
}
# finish [COST-OF-THE-CONVERSATION]
finish() { printf '{"type":"result","subtype":"success","is_error":false,"total_cost_usd":%%s}\n' "${1:-0}"; }
work() { begin; echo "$round" > "$DRAINBOARD_CARD.txt"; say "Round $round is done."; }
# refuse CLASS STATUS
refuse() {
  printf '{"type":"assistant","error":"%%s","message":{"content":[]}}\n' "$1"
  printf '{"type":"result","subtype":"success","is_error":true,"api_error_status":%%s,"result":"refused with %%s"}\n' "$2" "$2"
}
# limit EPOCH-SECONDS
limit() { printf '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%%s}}\n' "$1"; refuse rate_limit 429; }
`

// replayer stands in for Claude Code, with a script.
type replayer struct {
	t   *testing.T
	dir string
}

func newReplayer(t *testing.T, script string) replayer {
	t.Helper()
	r := replayer{t: t, dir: drainboardtest.Dir(t)}
	drainboardtest.RepoAt(t, r.dir).Write("script", fmt.Sprintf(replayPrelude, drainboardtest.Quote(r.dir))+script+"\n")
	return r
}

// asAgent makes it the board's agent.
func (r replayer) asAgent() drainboardtest.Option {
	return drainboardtest.Plan(func(p *v1.Plan) {
		agent := p.GetAgents()[0]
		agent.Kind, agent.Command, agent.Program = v1.AgentKind_AGENT_KIND_CLAUDE, "", filepath.Join(r.dir, "script")
	})
}

// told returns the arguments and the prompt of one start.
func (r replayer) told(card string, round int) (arguments, prompt string) {
	r.t.Helper()
	arguments, prompt, _ = strings.Cut(string(must(os.ReadFile(filepath.Join(r.dir, fmt.Sprint(card, ".", round))))(r.t)), "\n")
	return arguments, prompt
}

func replayBoard(t *testing.T, script string, options ...drainboardtest.Option) (*drainboardtest.Board, replayer) {
	t.Helper()
	r := newReplayer(t, script)
	return drainboardtest.NewBoard(t, append([]drainboardtest.Option{r.asAgent()}, options...)...), r
}

func addCards(b *drainboardtest.Board, n int) (cards []string) {
	for i := range n {
		cards = append(cards, b.Add(fmt.Sprint("card", i)))
	}
	return cards
}

// eventsOf returns the messages of the board's events of one type.
func eventsOf(b *drainboardtest.Board, kind string) (messages []string) {
	for _, event := range b.Events() {
		if event.GetType() == kind {
			messages = append(messages, event.GetMessage())
		}
	}
	return messages
}

func wantNoFailures(t *testing.T, b *drainboardtest.Board, cards ...string) {
	t.Helper()
	for _, card := range cards {
		if c := b.Card(card); c.GetFailures() > 0 || drainboardtest.Parked(c) {
			t.Fatalf("an attempt was spent: %v", c)
		}
	}
}

func activitiesOf(t *testing.T, b *drainboardtest.Board, run string) string {
	t.Helper()
	var texts []string
	for _, activity := range must(b.Server.ListActivities(t.Context(), &v1.ListActivitiesRequest{Board: b.Key, Run: run}))(t).GetActivities() {
		texts = append(texts, activity.GetText())
	}
	return strings.Join(texts, "|")
}
