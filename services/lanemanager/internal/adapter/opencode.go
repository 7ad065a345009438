package adapter

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

const openCodeConfig = "OPENCODE_CONFIG_CONTENT"

// openCode is OpenCode.
type openCode struct{}

func (openCode) Needs() Needs {
	return Needs{
		Credentials: strings.Fields(`OPENCODE_API_KEY ANTHROPIC_API_KEY OPENAI_API_KEY GEMINI_API_KEY GOOGLE_GENERATIVE_AI_API_KEY
			OPENROUTER_API_KEY DEEPSEEK_API_KEY GROQ_API_KEY MISTRAL_API_KEY XAI_API_KEY AZURE_API_KEY AWS_BEARER_TOKEN_BEDROCK`),
		Settings: strings.Fields(openCodeConfig + ` OPENCODE_CONFIG OPENCODE_CONFIG_DIR OPENCODE_PERMISSION AZURE_RESOURCE_NAME AWS_REGION AWS_PROFILE
			OPENCODE_DISABLE_AUTOUPDATE OPENCODE_DISABLE_MODELS_FETCH OPENCODE_DISABLE_LSP_DOWNLOAD OPENCODE_DISABLE_DEFAULT_PLUGINS
			OPENCODE_DISABLE_CLAUDE_CODE`),
		SameLane: true,
	}
}

// Command adds the board's server to any configuration that the user has in the environment.
func (openCode) Command(turn Turn) (Command, error) {
	config := object{}
	if err := json.Unmarshal([]byte(cmp.Or(turn.Getenv(openCodeConfig), "{}")), &config); err != nil || config == nil {
		return Command{}, fmt.Errorf("%s is not a JSON object: make it one, with no comments, or unset it", openCodeConfig)
	}
	servers, ok := config["mcp"].(object)
	if !ok {
		servers = object{}
	}
	servers[serverName] = object{
		"type": "remote", "url": turn.MCP, "headers": object{"Authorization": "Bearer {env:" + tokenVariable + "}"}, "timeout": toolTimeout.Milliseconds(),
	}
	config["mcp"] = servers
	return Command{
		Argv: slices.Concat(
			[]string{cmp.Or(turn.Agent.GetProgram(), "opencode"), "run", "--format", "json", "--thinking", "--auto", "--print-logs", "--log-level", "ERROR"},
			option("--model", turn.Agent.GetModel()), option("--session", turn.Session), turn.Agent.GetArgs()),
		Env: []string{openCodeConfig + "=" + encode(config)},
	}, nil
}

func (openCode) Converse(_ context.Context, turn Turn, streams Streams, t *transcript.Transcript) {
	reader := &openCodeReader{t: t}
	follow(turn.Prompt, streams, t, reader.handle, reader.overhear)
}
