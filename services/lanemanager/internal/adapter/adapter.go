// Package adapter knows each agent program: how to start it, and how to read what it says.
package adapter

import (
	"context"
	"io"
	"time"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

const (
	// serverName is what programs call the board's MCP server.
	serverName = "drainboard"
	// tokenVariable holds the run's token. Programs are given its name, so that the token is on no command line.
	tokenVariable = "DRAINBOARD_TOKEN"
	// toolTimeout outlasts the longest wait of the board's `ask`.
	toolTimeout = 6 * time.Minute
	// exitGrace lets a program save its conversation and exit after its final result.
	exitGrace = 5 * time.Second
)

// Adapter is one kind of agent program.
type Adapter interface {
	// Needs says what the program must have of its host.
	Needs() Needs
	// Command says how to start it for a turn.
	Command(turn Turn) (Command, error)
	// Converse gives it the prompt, and transcribes what it says until its output ends.
	Converse(ctx context.Context, turn Turn, streams Streams, t *transcript.Transcript)
}

// For returns the adapter of a kind of agent, or nil if it has none.
func For(kind v1.AgentKind) Adapter {
	return map[v1.AgentKind]Adapter{
		v1.AgentKind_AGENT_KIND_CLAUDE:   claude{},
		v1.AgentKind_AGENT_KIND_CODEX:    codex{},
		v1.AgentKind_AGENT_KIND_GEMINI:   gemini{},
		v1.AgentKind_AGENT_KIND_OPENCODE: openCode{},
		v1.AgentKind_AGENT_KIND_ACP:      acpAgent{},
	}[kind]
}

// NeedsOf returns the needs of a kind of agent. One with no adapter has none.
func NeedsOf(kind v1.AgentKind) Needs {
	if adapter := For(kind); adapter != nil {
		return adapter.Needs()
	}
	return Needs{}
}

// Needs is what a program must have of its host.
type Needs struct {
	// Credentials and Settings name the host's variables that it gets. The values of the first are secrets.
	Credentials, Settings []string
	// SameLane says that it can resume a conversation only in the directory where that was held.
	SameLane bool
}

// Turn is one prompt to a program.
type Turn struct {
	Agent  *v1.Agent
	Prompt string
	// Session is the id of the conversation to resume, if any.
	Session string
	Lane    string
	// MCP is the URL of the board's tools.
	MCP string
	// Sandbox asks for the program's own sandbox, in which it may write the lane and Writable.
	Sandbox  bool
	Writable []string
	// Getenv reads the environment that the program will have.
	Getenv func(string) string
}

// Command is a program to start.
type Command struct {
	Argv []string
	// Env is added to the job's environment.
	Env []string
}

// Streams are a started program's. Out and Err must both be read to their ends.
type Streams struct {
	In       io.WriteCloser
	Out, Err io.Reader
}

// option is a flag with its value, or nothing if there is no value.
func option(flag, value string) []string {
	if value == "" {
		return nil
	}
	return []string{flag, value}
}
