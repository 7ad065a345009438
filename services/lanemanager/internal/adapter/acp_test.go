package adapter

import (
	"math"
	"strings"
	"testing"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

const (
	acpHello   = `{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":1}}` + "\n"
	acpOpened  = `{"jsonrpc":"2.0","id":2,"result":{"sessionId":"s"}}` + "\n"
	acpEndTurn = `{"jsonrpc":"2.0","id":3,"result":{"stopReason":"end_turn"}}` + "\n"
)

func update(fields string) string {
	return `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{` + fields + "}}}\n"
}

func chunk(text string) string {
	return update(`"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"` + text + `"}`)
}

func acpReplay(lines ...string) replay {
	return replay{kind: v1.AgentKind_AGENT_KIND_ACP, stdout: strings.Join(lines, "")}
}

func TestACPToolCallIsRecordedOnceWithItsFullTitle(t *testing.T) {
	t.Parallel()
	got := recording(t, "acp-opencode").play(t)
	wantInOrder(t, "the activities", got.activities, "ACTION echo hi > a.txt", "ACTION echo 401", "ACTION drainboard_add_comment")
	if actions := strings.Count(got.activities, "ACTION"); actions != 3 {
		t.Errorf("got:\n%s", got.activities)
	}
	wantInOrder(t, "what was sent", got.sent, "session/new", "Bearer the-token", "http://board/mcp")
}

func TestACPAgentWithoutHTTPGetsTheBoardOnStdio(t *testing.T) {
	t.Parallel()
	wantInOrder(t, "what was sent", acpReplay(acpHello, acpOpened, acpEndTurn).play(t).sent, `"args":["mcp"]`, `"DRAINBOARD_TOKEN","value":"the-token"`)
}

func TestACPChunksInAFloodMakeOneMessage(t *testing.T) {
	t.Parallel()
	wantWell(t, acpReplay(acpHello, acpOpened, strings.Repeat(chunk("a"), 5000), acpEndTurn).play(t), strings.Repeat("a", 5000))
}

func TestACPPermissionIsGivenOnce(t *testing.T) {
	t.Parallel()
	ask := `{"jsonrpc":"2.0","id":"ask","method":"session/request_permission","params":{"options":[` +
		`{"kind":"allow_always","name":"A","optionId":"always"},{"kind":"allow_once","name":"O","optionId":"once"}]}}` + "\n"
	wantInOrder(t, "what was sent", acpReplay(acpHello, acpOpened, ask, acpEndTurn).play(t).sent, `"id":"ask"`, `"optionId":"once"`)
}

func TestACPModelIsChosenByItsOptionOrElseRefused(t *testing.T) {
	t.Parallel()
	options := `{"jsonrpc":"2.0","id":2,"result":{"sessionId":"s","configOptions":[` +
		`{"id":"which","name":"Model","category":"model","type":"select","currentValue":"small","options":[]}]}}` + "\n"
	r := acpReplay(acpHello, options, `{"jsonrpc":"2.0","id":3,"result":{}}`+"\n", strings.Replace(acpEndTurn, ":3,", ":4,", 1))
	r.model = "large"
	wantInOrder(t, "what was sent", r.play(t).sent, "session/set_config_option", `"configId":"which"`, `"value":"large"`, "session/prompt")

	r.stdout = acpHello + acpOpened + `{"jsonrpc":"2.0","id":3,"error":{"code":-32601,"message":"Method not found"}}` + "\n"
	if got := r.play(t); got.GetTrouble() != fleetv1.Trouble_TROUBLE_PROGRAM || got.GetMessage() != "choose the model large: Method not found" {
		t.Errorf("got %v", got.AgentReport)
	}
}

func TestACPCostCountsFromTheLastRound(t *testing.T) {
	t.Parallel()
	r := acpReplay(acpHello, acpOpened, chunk("Done."), update(`"sessionUpdate":"usage_update","used":900,"cost":{"amount":1.5,"currency":"USD"}`),
		strings.Replace(acpEndTurn, `"}}`, `","usage":{"inputTokens":800,"outputTokens":100,"totalTokens":900}}}`, 1))
	r.earlier = &v1.Conversation{Id: "s", Stated: &v1.Usage{Cost: 1}}
	got := r.play(t)
	if used := got.GetUsage(); math.Abs(used.GetCost()-0.5) > 1e-9 || used.GetEstimated() || used.GetInputTokens() != 800 || got.GetConversation().GetStated().GetCost() != 1.5 {
		t.Errorf("got %v", got.AgentReport)
	}
}

func TestACPTurnThatStopsEarlyHasFailed(t *testing.T) {
	t.Parallel()
	if got := acpReplay(acpHello, acpOpened, strings.Replace(acpEndTurn, "end_turn", "refusal", 1)).play(t); got.GetTrouble() != fleetv1.Trouble_TROUBLE_FAILED {
		t.Errorf("got %v", got.AgentReport)
	}
}
