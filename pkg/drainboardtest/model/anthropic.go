package model

import (
	"net/http"
	"strconv"
)

// anthropic is the Messages API, with Claude Code's tools.
type anthropic struct{}

func (anthropic) reply(events eventStream, step Step, id string) {
	usage := object{"input_tokens": InputTokens, "cache_read_input_tokens": CachedTokens, "cache_creation_input_tokens": 0, "output_tokens": 1}
	events.send(object{"type": "message_start", "message": object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "content": []any{}, "usage": usage,
	}})
	index, stop := 0, "end_turn"
	block := func(start object, deltas ...object) {
		events.send(object{"type": "content_block_start", "index": index, "content_block": start})
		for _, delta := range deltas {
			events.send(object{"type": "content_block_delta", "index": index, "delta": delta})
		}
		events.send(object{"type": "content_block_stop", "index": index})
		index++
	}
	call := func(name string, input object) {
		stop = "tool_use"
		block(object{"type": "tool_use", "id": "toolu_" + id, "name": name, "input": object{}}, object{"type": "input_json_delta", "partial_json": text(input)})
	}
	if step.Thought != "" {
		block(object{"type": "thinking", "thinking": ""},
			object{"type": "thinking_delta", "thinking": step.Thought}, object{"type": "signature_delta", "signature": "c2lnbmVk"})
	}
	if step.Text != "" {
		block(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": step.Text})
	}
	if step.Shell != "" {
		call("Bash", object{"command": step.Shell})
	} else if step.Tool != "" {
		call("mcp__drainboard__"+step.Tool, step.Arguments)
	}
	events.send(object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}})
	events.send(object{"type": "message_stop"})
}

func (anthropic) refuse(header http.Header, refusal Refusal) object {
	if refusal == UsageLimit {
		header.Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		header.Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
		header.Set("Anthropic-Ratelimit-Unified-Reset", strconv.FormatInt(limitEnd(), 10))
	}
	return object{"type": "error", "error": map[Refusal]object{
		BadKey:     {"type": "authentication_error", "message": "invalid x-api-key"},
		UsageLimit: {"type": "rate_limit_error", "message": "This request would exceed your account's rate limit. Please try again later."},
		RateLimit:  {"type": "rate_limit_error", "message": "Number of requests has exceeded your per-minute rate limit."},
		Overloaded: {"type": "overloaded_error", "message": "Overloaded"},
	}[refusal]}
}
