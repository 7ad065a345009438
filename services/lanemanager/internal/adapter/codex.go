package adapter

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

// codex is the Codex CLI.
type codex struct{}

func (codex) Needs() Needs {
	return Needs{
		Credentials: strings.Fields(`CODEX_API_KEY OPENAI_API_KEY AZURE_OPENAI_API_KEY`),
		Settings:    strings.Fields(`CODEX_HOME CODEX_CA_CERTIFICATE OPENAI_BASE_URL OPENAI_ORGANIZATION OPENAI_PROJECT`),
	}
}

// Command sets the sandbox as configuration, which a flag among the user's arguments overrides.
func (codex) Command(turn Turn) (Command, error) {
	// Without --cd, a resumed conversation works in the directory where it began.
	argv := []string{cmp.Or(turn.Agent.GetProgram(), "codex"), "exec", "--json", "--skip-git-repo-check", "--cd", turn.Lane}
	configure := func(key string, value any) { argv = append(argv, "-c", key+"="+encode(value)) }
	configure("approval_policy", "never")
	configure("mcp_servers."+serverName+".url", turn.MCP)
	configure("mcp_servers."+serverName+".bearer_token_env_var", tokenVariable)
	configure("mcp_servers."+serverName+".default_tools_approval_mode", "approve")
	configure("mcp_servers."+serverName+".tool_timeout_sec", toolTimeout.Seconds())
	if turn.Sandbox {
		configure("sandbox_mode", "workspace-write")
		configure("sandbox_workspace_write.network_access", true)
		// The sandbox keeps .git read-only unless it is named.
		for _, dir := range append([]string{filepath.Join(turn.Lane, ".git")}, turn.Writable...) {
			argv = append(argv, "--add-dir", dir)
		}
	} else {
		configure("sandbox_mode", "danger-full-access")
	}
	return Command{Argv: slices.Concat(argv, option("--model", turn.Agent.GetModel()), turn.Agent.GetArgs(), option("resume", turn.Session), []string{"-"})}, nil
}

type codexEvent struct {
	Type, Message string
	Thread        string `json:"thread_id"`
	Item          codexItem
	Usage         codexUsage
	Error         struct{ Message string }
}

type codexItem struct {
	Type, Status, Text, Message, Command, Query, Server, Tool string

	Output    string `json:"aggregated_output"`
	ExitCode  int    `json:"exit_code"`
	Arguments json.RawMessage
	Changes   []codexChange
	Error     struct{ Message string }
}

type codexChange struct{ Kind, Path string }

func (codex) Converse(_ context.Context, turn Turn, streams Streams, t *transcript.Transcript) {
	rollout := &codexRollout{home: cmp.Or(turn.Getenv("CODEX_HOME"), filepath.Join(turn.Getenv("HOME"), ".codex")), t: t}
	defer rollout.read()
	follow(turn.Prompt, streams, t, func(event codexEvent) {
		rollout.read()
		switch event.Type {
		case "thread.started":
			t.Session(event.Thread)
			rollout.thread = event.Thread
		case "item.started":
			event.Item.start(t)
		case "item.completed":
			event.Item.complete(t)
		case "error":
			t.Complain(event.Message)
		case "turn.completed":
			rollout.thread = ""
			t.SettleTotal(event.Usage.usage())
			t.End(transcript.Ending{Grace: exitGrace})
		case "turn.failed":
			t.End(failure(0, event.Error.Message))
		}
	}, t.Print)
}

func (item codexItem) start(t *transcript.Transcript) {
	switch item.Type {
	case "command_execution":
		t.Act("shell", item.Command)
	case "mcp_tool_call":
		t.Act(item.Server+"."+item.Tool, describe(item.Arguments))
	}
}

func (item codexItem) complete(t *transcript.Transcript) {
	switch item.Type {
	case "reasoning":
		t.Think(item.Text)
	case "agent_message":
		t.Respond(item.Text)
	case "command_execution":
		if item.ExitCode != 0 {
			item.Output = fmt.Sprintf("Exit code %d\n%s", item.ExitCode, item.Output)
		}
		t.Result(item.Output, item.Status == "failed")
	case "file_change":
		t.Act("edit", joinTexts(item.Changes, func(change codexChange) string { return change.Kind + " " + change.Path }))
	case "web_search":
		t.Act("search", item.Query)
	case "mcp_tool_call", "error":
		t.Complain(item.Error.Message + item.Message)
	}
}
