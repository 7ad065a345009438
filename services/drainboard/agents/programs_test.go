//go:build agents

package agents

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// key is the only credential that any program is given.
const key = "dummy-key-for-tests"

// program is an installed agent program, with what points it at the scripted model and turns its telemetry off.
// MODEL_URL stands for the model's address.
type program struct {
	name string
	kind v1.AgentKind
	// path is under node_modules.
	path, model string
	// credential is the variable for the key.
	credential string
	variables  []string
	// files are under the home.
	files map[string]string
}

// platform is how npm packages name this machine.
var platform = runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)

var (
	claude = program{
		name: "claude", kind: v1.AgentKind_AGENT_KIND_CLAUDE, path: "@anthropic-ai/claude-code-" + platform + "/claude",
		model: "claude-sonnet-4-5", credential: "ANTHROPIC_API_KEY",
		variables: strings.Fields(`ANTHROPIC_BASE_URL=MODEL_URL CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_AUTOUPDATER=1
			DISABLE_TELEMETRY=1 DISABLE_ERROR_REPORTING=1`),
	}
	codex = program{
		name: "codex", kind: v1.AgentKind_AGENT_KIND_CODEX, path: ".bin/codex", model: "gpt-5.5", credential: "CODEX_API_KEY",
		files: map[string]string{".codex/config.toml": `
			model_provider = "scripted"
			check_for_update_on_startup = false
			model_providers.scripted = {name = "scripted", base_url = "MODEL_URL/v1", env_key = "CODEX_API_KEY", wire_api = "responses"}
			analytics.enabled = false
			feedback.enabled = false
			otel = {exporter = "none", metrics_exporter = "none", trace_exporter = "none"}
			features = {plugins = false, apps = false}
		`},
	}
	gemini = program{
		name: "gemini", kind: v1.AgentKind_AGENT_KIND_GEMINI, path: ".bin/gemini", model: "gemini-2.5-pro", credential: "GEMINI_API_KEY",
		variables: []string{"GOOGLE_GEMINI_BASE_URL=MODEL_URL"},
		files: map[string]string{".gemini/settings.json": `{
			"security": {"auth": {"selectedType": "gemini-api-key"}},
			"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			"privacy": {"usageStatisticsEnabled": false},
			"telemetry": {"enabled": false}
		}`},
	}
	openCode = program{
		name: "opencode", kind: v1.AgentKind_AGENT_KIND_OPENCODE, path: "opencode-" + platform + "/bin/opencode",
		model: "scripted/coder", credential: "OPENAI_API_KEY",
		variables: strings.Fields(`OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_LSP_DOWNLOAD=1
			OPENCODE_DISABLE_DEFAULT_PLUGINS=1 OPENCODE_DISABLE_CLAUDE_CODE=1`),
		files: map[string]string{".npmrc": "offline=true\n", ".config/opencode/opencode.json": `{
			"$schema": "https://opencode.ai/config.json",
			"share": "disabled",
			"enabled_providers": ["scripted"],
			"provider": {"scripted": {
				"npm": "@ai-sdk/openai-compatible",
				"options": {"baseURL": "MODEL_URL/v1", "apiKey": "{env:OPENAI_API_KEY}"},
				"models": {"coder": {"cost": {"input": 3, "cache_read": 0.3, "output": 15}}, "other": {}}
			}}
		}`},
	}
	// acp is the Gemini CLI, known only by its command.
	acp = gemini.overACP("--acp --skip-trust")
)

// each runs a test on every program.
func each(t *testing.T, test func(*testing.T, program)) {
	t.Helper()
	for _, p := range []program{claude, codex, gemini, openCode, acp} {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			test(t, p)
		})
	}
}

func (p program) overACP(arguments string) program {
	p.name, p.kind, p.path = "acp", v1.AgentKind_AGENT_KIND_ACP, p.path+" "+arguments
	return p
}

// agent names the program by its absolute path, so that no other on the machine can be started.
func (p program) agent(t *testing.T) *v1.Agent {
	t.Helper()
	path, arguments, _ := strings.Cut(p.path, " ")
	path = must(filepath.Abs(filepath.Join("../../../.tools/agents/node_modules", path)))(t)
	agent := &v1.Agent{Name: p.name, Kind: p.kind, Model: p.model}
	if p.kind != v1.AgentKind_AGENT_KIND_ACP {
		agent.Program = path
		return agent
	}
	agent.Command, agent.Env = drainboardtest.Quote(path)+" "+arguments, []string{p.credential}
	for _, variable := range p.variables {
		name, _, _ := strings.Cut(variable, "=")
		agent.Env = append(agent.Env, name)
	}
	return agent
}
