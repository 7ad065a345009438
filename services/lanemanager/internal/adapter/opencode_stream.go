package adapter

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"sync"
	"time"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

const (
	// stopGrace is long because OpenCode has no final event: a step that compacts the conversation also ends with
	// "stop", and the next shows only once the model replies.
	stopGrace = time.Minute
	// limitPatience is how long OpenCode may wait on a limit before the wait is taken over by the board.
	limitPatience = 15 * time.Second
)

var (
	// refusedRequest is what OpenCode logs for a failed request of the agent's, as against one for a title.
	refusedRequest = regexp.MustCompile(`^timestamp=\S+ level=ERROR .*?\bmessage="stream error" .*?\bsmall=false .*?\berror\.error=("(?:[^"\\]|\\.)*")`)
	// unknownModel is the cause of an error event that gives none. A provider with no credential has no models.
	unknownModel = regexp.MustCompile(`^timestamp=\S+ level=ERROR .*?\berror=("ProviderModelNotFoundError(?:[^"\\]|\\.)*")`)
)

type openCodeEvent struct {
	Type, SessionID string
	Part            struct {
		Text, Tool, Reason string
		State              struct {
			Status, Output, Error string
			Input                 json.RawMessage
			Metadata              struct{ Exit int }
		}
		Cost   float64
		Tokens struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		}
	}
	Error struct {
		Name string
		Data struct {
			Message         string
			StatusCode      int
			ResponseHeaders map[string]string
		}
	}
}

type openCodeReader struct {
	t *transcript.Transcript

	mu sync.Mutex
	// failed says that the ending is known from an event, and diagnosed that it is known better from the log.
	failed, diagnosed bool
}

func (r *openCodeReader) handle(event openCodeEvent) {
	t, part := r.t, event.Part
	t.Session(event.SessionID)
	switch event.Type {
	case "step_start":
		t.GoOn()
	case "reasoning":
		t.Think(part.Text)
	case "text":
		t.Respond(part.Text)
	case "tool_use":
		t.Act(part.Tool, describe(part.State.Input))
		t.Result(part.State.Output+part.State.Error, part.State.Status == "error" || part.State.Metadata.Exit != 0)
	case "step_finish":
		tokens := part.Tokens
		t.Count(&v1.Usage{InputTokens: tokens.Input + tokens.Cache.Write, CachedTokens: tokens.Cache.Read, OutputTokens: tokens.Output + tokens.Reasoning, Cost: part.Cost})
		if part.Reason == "stop" {
			t.End(transcript.Ending{Grace: stopGrace})
		}
	case "error":
		r.fail(event)
	}
}

func (r *openCodeReader) fail(event openCodeEvent) {
	data := event.Error.Data
	ending := failure(data.StatusCode, cmp.Or(data.Message, event.Error.Name))
	if event.Error.Name == "ProviderAuthError" {
		ending.Trouble = fleetv1.Trouble_TROUBLE_CREDENTIAL
	}
	if seconds, err := strconv.Atoi(data.ResponseHeaders["retry-after"]); err == nil && ending.Trouble == fleetv1.Trouble_TROUBLE_USAGE_LIMIT {
		ending.Reset = time.Now().Add(time.Duration(seconds) * time.Second)
	}
	// It compacts the conversation and goes on after some errors, such as a context that is full.
	if ending.Trouble == fleetv1.Trouble_TROUBLE_FAILED {
		ending.Grace = stopGrace
	}
	r.t.Complain(ending.Message)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failed = true; !r.diagnosed {
		r.t.End(ending)
	}
}

// overhear reads OpenCode's log, which is the only sign that it is waiting out a limit.
func (r *openCodeReader) overhear(line string) {
	r.t.Print(line)
	r.mu.Lock()
	defer r.mu.Unlock()
	if message := logged(unknownModel, line); message != "" {
		r.diagnosed = true
		r.t.End(failure(0, message))
	} else if message := logged(refusedRequest, line); !r.failed && limitWords.MatchString(message) {
		ending := failure(0, message)
		ending.Grace = limitPatience
		r.t.End(ending)
	}
}

func logged(pattern *regexp.Regexp, line string) string {
	found := pattern.FindStringSubmatch(line)
	if found == nil {
		return ""
	}
	message, err := strconv.Unquote(found[1])
	if err != nil {
		return found[1]
	}
	return message
}
