package starter

import (
	"cmp"
	"os/exec"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
)

// KnownKinds are the kinds of agent that need no command, in the order in which they are looked for.
// Each is named for its program.
func KnownKinds() []v1.AgentKind {
	return []v1.AgentKind{v1.AgentKind_AGENT_KIND_CLAUDE, v1.AgentKind_AGENT_KIND_CODEX, v1.AgentKind_AGENT_KIND_GEMINI, v1.AgentKind_AGENT_KIND_OPENCODE}
}

// agentsFor returns the user's agent, or else the first that is on PATH.
func agentsFor(options Options) []*v1.Agent {
	kind, command := options.Agent.GetKind(), options.Agent.GetCommand()
	if command != "" {
		// Agents belong to the tenant, so a shared name would let one board's plan change another's agent.
		return []*v1.Agent{{Name: options.Board + "-agent", Kind: cmp.Or(kind, v1.AgentKind_AGENT_KIND_COMMAND), Command: command}}
	}
	if kind = cmp.Or(kind, installed()); kind == v1.AgentKind_AGENT_KIND_UNSPECIFIED {
		return nil
	}
	return []*v1.Agent{{Name: spelling.Word(kind), Kind: kind}}
}

func installed() v1.AgentKind {
	for _, kind := range KnownKinds() {
		if _, err := exec.LookPath(spelling.Word(kind)); err == nil {
			return kind
		}
	}
	return v1.AgentKind_AGENT_KIND_UNSPECIFIED
}
