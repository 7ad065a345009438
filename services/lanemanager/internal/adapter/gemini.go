package adapter

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

// gemini is the Gemini CLI. It is driven over ACP, the only way to give it an MCP server with no settings file,
// and to hear of its usage before the end.
type gemini struct{}

func (gemini) Needs() Needs {
	return Needs{
		Credentials: strings.Fields(`GEMINI_API_KEY GOOGLE_API_KEY GEMINI_CLI_CUSTOM_HEADERS`),
		Settings: strings.Fields(`GEMINI_CLI_HOME GEMINI_MODEL GOOGLE_GEMINI_BASE_URL GOOGLE_VERTEX_BASE_URL GOOGLE_GENAI_USE_VERTEXAI
			GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION GOOGLE_APPLICATION_CREDENTIALS GEMINI_TELEMETRY_ENABLED`),
		SameLane: true,
	}
}

// Command has the lane trusted for this process alone. Its own sandbox stays off, since starting that reads
// stdin, which carries the protocol.
func (gemini) Command(turn Turn) (Command, error) {
	return Command{
		Argv: slices.Concat([]string{cmp.Or(turn.Agent.GetProgram(), "gemini"), "--acp", "--skip-trust"}, option("--model", turn.Agent.GetModel()), turn.Agent.GetArgs()),
		Env:  []string{"GEMINI_SANDBOX=false"},
	}, nil
}

func (gemini) Converse(ctx context.Context, turn Turn, streams Streams, t *transcript.Transcript) {
	converseACP(ctx, turn, "", streams, t)
}
