// Package model is a scripted stand-in for the providers of language models. It speaks enough of Anthropic's,
// OpenAI's and Google's APIs for real agent programs to work against it on the loopback address.
package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// Every reply states these tokens. Input leaves out those that came from the cache.
const (
	InputTokens  = 1000
	CachedTokens = 200
	OutputTokens = 50
)

// Step is one reply. With neither Shell nor Tool, it ends the agent's turn.
type Step struct {
	Thought, Text string
	// Shell is a command for the program's own shell tool.
	Shell string
	// Tool is one of the board's MCP tools, to be called with Arguments.
	Tool      string
	Arguments map[string]any
	// Refusal takes the place of a reply.
	Refusal Refusal
}

// Model is an HTTP handler that replies to each request with the next step of its script. The last step repeats.
type Model struct {
	mu       sync.Mutex
	script   []Step
	requests []string
}

// Play replaces the script.
func (m *Model) Play(script ...Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = script
}

// Requests returns the body of each request that has taken a step.
func (m *Model) Requests() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// dialect is one provider's API.
type dialect interface {
	// reply streams a step. id is new in the conversation.
	reply(events eventStream, step Step, id string)
	refuse(header http.Header, refusal Refusal) object
}

type object = map[string]any

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var api dialect
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		api = anthropic{}
	case strings.HasSuffix(path, "/responses"):
		api = responses{}
	case strings.HasSuffix(path, "/chat/completions"):
		api = chat{}
	case strings.HasSuffix(path, ":streamGenerateContent"):
		api = google{}
	}
	body, err := io.ReadAll(r.Body)
	if api == nil || err != nil {
		http.NotFound(w, r)
		return
	}
	step, number := m.next(body)
	if step.Refusal != 0 {
		w.Header().Set("Content-Type", "application/json")
		refusal := api.refuse(w.Header(), step.Refusal)
		step.Refusal.writeHeader(w)
		_ = json.NewEncoder(w).Encode(refusal)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	api.reply(eventStream{w}, step, fmt.Sprint(number))
}

// next takes a step, unless the request offers no tools: programs make such requests on the side, as for a title.
func (m *Model) next(body []byte) (step Step, number int) {
	var request struct{ Tools []json.RawMessage }
	m.mu.Lock()
	defer m.mu.Unlock()
	if json.Unmarshal(body, &request) != nil || len(request.Tools) == 0 || len(m.script) == 0 {
		return Step{Text: "A title"}, 0
	}
	m.requests = append(m.requests, string(body))
	if step = m.script[0]; len(m.script) > 1 {
		m.script = m.script[1:]
	}
	return step, len(m.requests)
}

// eventStream writes server-sent events.
type eventStream struct{ w io.Writer }

// send names the event after its "type", if it has one.
func (s eventStream) send(event object) {
	if name, ok := event["type"]; ok {
		fmt.Fprintf(s.w, "event: %s\n", name)
	}
	fmt.Fprintf(s.w, "data: %s\n\n", text(event))
}

func text(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
