package adapter

import (
	"encoding/json"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/usage"
	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

const (
	messageChunk = "agent_message_chunk"
	thoughtChunk = "agent_thought_chunk"
)

type acpUpdate struct {
	SessionUpdate, ToolCallID, Title, Status string
	// Content is one block in a chunk, and a list in a tool call.
	Content json.RawMessage
	Used    int64
	Cost    struct {
		Amount   float64
		Currency string
	}
}

type acpToolContent struct{ Content struct{ Text string } }

// acpUpdates transcribes the updates of one turn.
type acpUpdates struct {
	t *transcript.Transcript

	mu sync.Mutex
	// live is false while a resumed session replays its history, and after the turn.
	live bool
	// text gathers the chunks of one message or thought, and kind says which.
	kind string
	text strings.Builder
	// calls has the title of each tool call that is open, or "" once it has been recorded.
	calls map[string]string
	// context is the size of the last request in tokens, and counted the sum of all.
	context, counted int64
	// cost is the latest that the agent has stated for the session.
	cost float64
}

func (u *acpUpdates) begin() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.live, u.calls = true, map[string]string{}
}

func (u *acpUpdates) finish() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.flush()
	u.live = false
}

func (u *acpUpdates) handle(update acpUpdate) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.live {
		return
	}
	switch update.SessionUpdate {
	case messageChunk, thoughtChunk:
		if u.kind != update.SessionUpdate {
			u.flush()
		}
		if block, _ := decode[struct{ Text string }](update.Content); u.text.Len() < stringLimit {
			u.kind = update.SessionUpdate
			u.text.WriteString(block.Text)
		}
	case "tool_call", "tool_call_update":
		u.flush()
		u.toolCall(update)
	case "usage_update":
		u.count(update)
	}
}

func (u *acpUpdates) flush() {
	if u.kind == thoughtChunk {
		u.t.Think(u.text.String())
	} else {
		u.t.Respond(u.text.String())
	}
	u.text.Reset()
}

// toolCall records a call once it is no longer pending, by when its title says what it does.
func (u *acpUpdates) toolCall(update acpUpdate) {
	id := update.ToolCallID
	title, open := u.calls[id]
	if update.Title != "" && (!open || title != "") {
		title = update.Title
	}
	if update.Status != "pending" && update.Status != "" {
		u.t.Act(title, "")
		title = ""
	}
	u.calls[id] = title
	if update.Status == "completed" || update.Status == "failed" {
		delete(u.calls, id)
		var parts []acpToolContent
		// Content of another shape is left out.
		_ = json.Unmarshal(update.Content, &parts)
		u.t.Result(joinTexts(parts, func(part acpToolContent) string { return part.Content.Text }), update.Status == "failed")
	}
}

// count takes the agent's cost if it states one. Otherwise all that is known is the size of the context, so each
// new size is taken for a request in which the earlier context was cached.
func (u *acpUpdates) count(update acpUpdate) {
	switch {
	case update.Cost.Currency == "USD" && update.Cost.Amount > 0:
		u.cost = update.Cost.Amount
		u.t.SettleTotal(&v1.Usage{Cost: u.cost})
	case u.cost == 0 && update.Used != u.context:
		cached := min(u.context, update.Used)
		u.t.Count(&v1.Usage{InputTokens: update.Used - cached, CachedTokens: cached})
		u.context, u.counted = update.Used, u.counted+update.Used
	}
}

// settle takes the tokens that the agent states for the turn, unless they are fewer than were counted: some agents
// state only their last request. They also differ on whether input includes the cache, so it is taken from the total.
func (u *acpUpdates) settle(stated *acp.Usage) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if stated == nil || stated.TotalTokens < u.counted && u.cost == 0 {
		return
	}
	used := &v1.Usage{OutputTokens: stated.OutputTokens}
	if stated.ThoughtTokens != nil {
		used.OutputTokens += *stated.ThoughtTokens
	}
	if stated.CachedReadTokens != nil {
		used.CachedTokens = *stated.CachedReadTokens
	}
	used.InputTokens = max(0, stated.TotalTokens-usage.Tokens(used))
	if u.cost > 0 {
		used.Cost = u.t.Report().GetUsage().GetCost()
	}
	u.t.Settle(used)
}
