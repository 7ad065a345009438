package model

import "net/http"

// google is the Gemini API, with the Gemini CLI's tools.
type google struct{}

func (google) reply(events eventStream, step Step, _ string) {
	var parts []object
	if step.Thought != "" {
		parts = append(parts, object{"text": step.Thought, "thought": true})
	}
	if step.Text != "" {
		parts = append(parts, object{"text": step.Text})
	}
	if step.Shell != "" {
		parts = append(parts, object{"functionCall": object{"name": "run_shell_command", "args": object{"command": step.Shell}}})
	} else if step.Tool != "" {
		parts = append(parts, object{"functionCall": object{"name": "mcp_drainboard_" + step.Tool, "args": step.Arguments}})
	}
	events.send(object{
		"candidates": []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": InputTokens + CachedTokens, "cachedContentTokenCount": CachedTokens,
			"candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + CachedTokens + OutputTokens,
		},
	})
}

func (google) refuse(_ http.Header, refusal Refusal) object {
	body := map[Refusal]object{
		BadKey: {"status": "UNAUTHENTICATED", "message": "Request had invalid authentication credentials."},
		UsageLimit: {"status": "RESOURCE_EXHAUSTED", "message": "You exceeded your current quota. Please retry in " + LimitLasts.String() + ".", "details": []object{{
			"@type":      "type.googleapis.com/google.rpc.QuotaFailure",
			"violations": []object{{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}},
		}}},
		RateLimit:  {"status": "RESOURCE_EXHAUSTED", "message": "Resource has been exhausted (e.g. check quota)."},
		Overloaded: {"status": "UNAVAILABLE", "message": "The model is overloaded. Please try again later."},
	}[refusal]
	body["code"] = refusal.status()
	return object{"error": body}
}
