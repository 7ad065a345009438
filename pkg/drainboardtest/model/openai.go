package model

import "net/http"

// openAI is what that provider's two APIs share.
type openAI struct{}

func (openAI) refuse(_ http.Header, refusal Refusal) object {
	return object{"error": map[Refusal]object{
		BadKey:     {"type": "invalid_request_error", "code": "invalid_api_key", "message": "Incorrect API key provided."},
		UsageLimit: {"type": "usage_limit_reached", "message": "The usage limit has been reached", "plan_type": "plus", "resets_at": limitEnd()},
		RateLimit:  {"type": "requests", "code": "rate_limit_exceeded", "message": "Rate limit reached for requests."},
		Overloaded: {"type": "server_error", "message": "The server is having trouble."},
	}[refusal]}
}

// responses is the Responses API, with Codex's tools.
type responses struct{ openAI }

func (responses) reply(events eventStream, step Step, id string) {
	item := func(item object) { events.send(object{"type": "response.output_item.done", "item": item}) }
	events.send(object{"type": "response.created", "response": object{"id": "resp_" + id}})
	if step.Thought != "" {
		item(object{"type": "reasoning", "id": "rs_" + id, "summary": []object{{"type": "summary_text", "text": step.Thought}}})
	}
	if step.Text != "" {
		item(object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": step.Text}}})
	}
	if step.Shell != "" {
		item(object{"type": "function_call", "call_id": "call_" + id, "name": "exec_command", "arguments": text(object{"cmd": step.Shell, "login": false})})
	} else if step.Tool != "" {
		item(object{"type": "function_call", "call_id": "call_" + id, "namespace": "mcp__drainboard", "name": step.Tool, "arguments": text(step.Arguments)})
	}
	events.send(object{"type": "response.completed", "response": object{"id": "resp_" + id, "usage": object{
		"input_tokens": InputTokens + CachedTokens, "input_tokens_details": object{"cached_tokens": CachedTokens},
		"output_tokens": OutputTokens, "total_tokens": InputTokens + CachedTokens + OutputTokens,
	}}})
}

// chat is the Chat Completions API, with OpenCode's tools.
type chat struct{ openAI }

func (chat) reply(events eventStream, step Step, id string) {
	stop := "stop"
	delta := func(delta object) {
		events.send(object{"id": "chat_" + id, "choices": []object{{"index": 0, "delta": delta}}})
	}
	call := func(name string, arguments object) {
		stop = "tool_calls"
		delta(object{"tool_calls": []object{{"index": 0, "id": "call_" + id, "type": "function", "function": object{"name": name, "arguments": text(arguments)}}}})
	}
	if step.Thought != "" {
		delta(object{"reasoning_content": step.Thought})
	}
	if step.Text != "" {
		delta(object{"content": step.Text})
	}
	if step.Shell != "" {
		call("bash", object{"command": step.Shell, "description": "Run a command"})
	} else if step.Tool != "" {
		call("drainboard_"+step.Tool, step.Arguments)
	}
	events.send(object{"id": "chat_" + id, "choices": []object{{"index": 0, "delta": object{}, "finish_reason": stop}}, "usage": object{
		"prompt_tokens": InputTokens + CachedTokens, "prompt_tokens_details": object{"cached_tokens": CachedTokens}, "completion_tokens": OutputTokens,
	}})
}
