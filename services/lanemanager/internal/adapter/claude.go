package adapter

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

// claude is Claude Code.
type claude struct{}

func (claude) Needs() Needs {
	return Needs{
		Credentials: strings.Fields(`ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN ANTHROPIC_CUSTOM_HEADERS
			ANTHROPIC_FOUNDRY_API_KEY AWS_BEARER_TOKEN_BEDROCK`),
		Settings: strings.Fields(`CLAUDE_CONFIG_DIR ANTHROPIC_BASE_URL ANTHROPIC_MODEL ANTHROPIC_DEFAULT_OPUS_MODEL
			ANTHROPIC_DEFAULT_SONNET_MODEL ANTHROPIC_DEFAULT_HAIKU_MODEL CLAUDE_CODE_SUBAGENT_MODEL
			CLAUDE_CODE_USE_BEDROCK ANTHROPIC_BEDROCK_BASE_URL AWS_REGION AWS_PROFILE
			CLAUDE_CODE_USE_VERTEX ANTHROPIC_VERTEX_BASE_URL ANTHROPIC_VERTEX_PROJECT_ID CLOUD_ML_REGION
			CLAUDE_CODE_USE_FOUNDRY ANTHROPIC_FOUNDRY_RESOURCE ANTHROPIC_FOUNDRY_BASE_URL
			CLAUDE_CODE_MAX_OUTPUT_TOKENS CLAUDE_CODE_MAX_RETRIES MAX_THINKING_TOKENS API_TIMEOUT_MS BASH_DEFAULT_TIMEOUT_MS BASH_MAX_TIMEOUT_MS
			CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_AUTOUPDATER DISABLE_TELEMETRY DISABLE_ERROR_REPORTING`),
	}
}

// Command allows tools by name, since the flag that allows everything is refused to root.
func (claude) Command(turn Turn) (Command, error) {
	servers := object{serverName: object{"type": "http", "url": turn.MCP, "headers": object{"Authorization": "Bearer ${" + tokenVariable + "}"}}}
	var settings string
	// On Linux, its sandbox puts devices in the lane, on which `git add --all` fails.
	if turn.Sandbox && runtime.GOOS == "darwin" {
		settings = encode(object{"sandbox": object{
			"enabled": true, "filesystem": object{"allowWrite": turn.Writable}, "network": object{"allowLocalBinding": true},
		}})
	}
	return Command{Argv: slices.Concat(
		[]string{
			cmp.Or(turn.Agent.GetProgram(), "claude"), "--print", "--mcp-config", encode(object{"mcpServers": servers}),
			"--allowedTools", "Bash,Read,Edit,Write,WebFetch,WebSearch,mcp__" + serverName,
			"--permission-mode", "acceptEdits", "--output-format", "stream-json", "--verbose",
		},
		option("--settings", settings), option("--model", turn.Agent.GetModel()), option("--resume", turn.Session), turn.Agent.GetArgs(),
	)}, nil
}

func (claude) Converse(_ context.Context, turn Turn, streams Streams, t *transcript.Transcript) {
	reader := &claudeReader{t: t, counted: map[string]string{}, tasks: map[string]bool{}}
	follow(turn.Prompt, streams, t, reader.handle, t.Print)
}
