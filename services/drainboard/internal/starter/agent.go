package starter

import (
	"os"
	"os/exec"
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// knownAgents are named for their programs. Each command reads its prompt from stdin, and edits and
// commits without asking. Env lists the variables from which the program may take its credentials.
func knownAgents() []*v1.Agent {
	return []*v1.Agent{{
		Name:    "claude",
		Command: "claude -p --permission-mode acceptEdits --allowedTools Bash",
		Env:     []string{"ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_BASE_URL", "CLAUDE_CONFIG_DIR"},
	}, {
		Name:    "codex",
		Command: `codex exec -s workspace-write -c 'approval_policy="never"' --add-dir "$PWD/.git" -`,
		Env:     []string{"CODEX_API_KEY", "CODEX_HOME"},
	}, {
		Name:    "gemini",
		Command: "gemini --approval-mode yolo --skip-trust",
		Env:     []string{"GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GEMINI_CLI_HOME"},
	}, {
		Name:    "opencode",
		Command: "opencode run --auto",
		Env:     []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY"},
	}}
}

// agentsFor returns the user's agent, or else the first that is on PATH with those of its variables that are set.
func agentsFor(options Options) []*v1.Agent {
	if options.AgentCommand != "" {
		// Agents belong to the tenant, so a shared name would let one board's plan change another's agent.
		return []*v1.Agent{{Name: options.Board + "-agent", Command: options.AgentCommand}}
	}
	for _, agent := range knownAgents() {
		if _, err := exec.LookPath(agent.GetName()); err == nil {
			agent.Env = slices.DeleteFunc(agent.GetEnv(), func(name string) bool { return os.Getenv(name) == "" })
			return []*v1.Agent{agent}
		}
	}
	return nil
}
