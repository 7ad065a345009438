package adapter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/usage"
	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

const (
	// Claude Code retries a refusal for three minutes. These attempts take two seconds and twenty, which is enough
	// for it to renew a login, or to get past a burst.
	credentialAttempts = 3
	limitAttempts      = 6
	// bytesPerToken estimates output, which the stream states only at its end.
	bytesPerToken = 4
)

type claudeEvent struct {
	Type, Subtype string
	Session       string `json:"session_id"`
	// Parent is set on what a subagent says.
	Parent  string `json:"parent_tool_use_id"`
	Message struct {
		ID      string
		Content []claudeBlock
		Usage   struct {
			Input   int64 `json:"input_tokens"`
			Written int64 `json:"cache_creation_input_tokens"`
			Cached  int64 `json:"cache_read_input_tokens"`
		}
	}
	// Error is the class of a failed request, on a retry or on the message that the program makes up for one.
	Error    string
	Attempt  int
	Status   int    `json:"error_status"`
	Task     string `json:"task_id"`
	TaskType string `json:"task_type"`
	Limit    struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`

	Failed      bool `json:"is_error"`
	FinalStatus int  `json:"api_error_status"`
	Result      string
	Errors      []string
	Cost        float64 `json:"total_cost_usd"`
	ModelUsage  map[string]struct{ InputTokens, CacheCreationInputTokens, CacheReadInputTokens, OutputTokens int64 }
}

type claudeBlock struct {
	Type, Text, Thinking, Name string
	Input                      json.RawMessage
	// Content is a string or a list of blocks.
	Content json.RawMessage
	Failed  bool `json:"is_error"`
}

type claudeReader struct {
	t *transcript.Transcript
	// counted is the latest message of the agent and of each subagent. Each block of a message repeats its usage.
	counted map[string]string
	// tasks are the subagents in the background, which the program waits for after a result.
	tasks map[string]bool
	// refusal is the class of the last failed request, and reset the end of a limit that has been reached.
	refusal string
	reset   time.Time
}

func (r *claudeReader) handle(event claudeEvent) {
	switch event.Type {
	case "system":
		r.system(event)
	case "assistant":
		r.assistant(event)
	case "user":
		for _, block := range event.Message.Content {
			if block.Type == "tool_result" {
				r.t.Result(block.output(), block.Failed)
			}
		}
	case "rate_limit_event":
		if r.reset = (time.Time{}); event.Limit.Status == "rejected" && event.Limit.ResetsAt > 0 {
			r.reset = time.Unix(event.Limit.ResetsAt, 0)
		}
	case "result":
		r.result(event)
	}
}

func (r *claudeReader) system(event claudeEvent) {
	switch event.Subtype {
	case "init":
		r.t.Session(event.Session)
		r.t.GoOn()
	case "task_started":
		if event.TaskType != "local_bash" {
			r.tasks[event.Task] = true
		}
	case "task_notification":
		delete(r.tasks, event.Task)
	case "api_retry":
		message := fmt.Sprintf("request %d to the provider failed: %d %s", event.Attempt, event.Status, event.Error)
		r.t.Complain(message)
		if event.Error == "authentication_failed" && event.Attempt >= credentialAttempts || event.Error == "rate_limit" && event.Attempt >= limitAttempts {
			r.refusal = event.Error
			ending := r.failure(event.Status, message)
			ending.Grace = 0
			r.t.End(ending)
		}
	}
}

func (r *claudeReader) assistant(event claudeEvent) {
	message := event.Message
	if r.refusal = event.Error; r.refusal != "" {
		for _, block := range message.Content {
			r.t.Complain(block.Text)
		}
		return
	}
	if r.counted[event.Parent] != message.ID {
		r.counted[event.Parent] = message.ID
		r.t.Count(&v1.Usage{InputTokens: message.Usage.Input + message.Usage.Written, CachedTokens: message.Usage.Cached})
	}
	for _, block := range message.Content {
		r.t.Count(&v1.Usage{OutputTokens: int64(len(block.Text)+len(block.Thinking)+len(block.Input)) / bytesPerToken})
		switch {
		case block.Type == "tool_use":
			r.t.Act(block.Name, describe(block.Input))
		case block.Type == "text" && event.Parent == "":
			r.t.Respond(block.Text)
		default:
			r.t.Think(block.Thinking + block.Text)
		}
	}
}

func (r *claudeReader) result(event claudeEvent) {
	total := &v1.Usage{Cost: event.Cost}
	for _, used := range event.ModelUsage {
		total.InputTokens += used.InputTokens + used.CacheCreationInputTokens
		total.CachedTokens += used.CacheReadInputTokens
		total.OutputTokens += used.OutputTokens
	}
	if total.GetCost() > 0 || usage.Tokens(total) > 0 {
		r.t.SettleTotal(total)
	}
	switch {
	case event.Failed && (r.refusal != "" || event.FinalStatus != 0):
		r.t.End(r.failure(event.FinalStatus, event.Result))
	case event.Failed:
		message := cmp.Or(strings.Join(event.Errors, "; "), event.Result, event.Subtype)
		r.t.End(transcript.Ending{Trouble: fleetv1.Trouble_TROUBLE_FAILED, Message: message, Grace: exitGrace})
	case len(r.tasks) == 0:
		r.t.End(transcript.Ending{Grace: exitGrace})
	}
}

func (r *claudeReader) failure(status int, message string) transcript.Ending {
	ending := failure(status, message)
	switch r.refusal {
	case "authentication_failed":
		ending.Trouble = fleetv1.Trouble_TROUBLE_CREDENTIAL
	case "rate_limit", "billing_error":
		ending.Trouble = fleetv1.Trouble_TROUBLE_USAGE_LIMIT
	}
	if ending.Trouble == fleetv1.Trouble_TROUBLE_USAGE_LIMIT && !r.reset.IsZero() {
		ending.Reset = r.reset
	}
	return ending
}

func (b claudeBlock) output() (text string) {
	var parts []claudeBlock
	if json.Unmarshal(b.Content, &text) != nil && json.Unmarshal(b.Content, &parts) == nil {
		return joinTexts(parts, func(part claudeBlock) string { return part.Text })
	}
	return text
}
