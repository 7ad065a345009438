// Package transcript is the record of one agent program's run: readable lines, a file of activities, and a report.
// The program's driver writes it, and the lane-manager reads it.
package transcript

import (
	"fmt"
	"io"
	"strings"
	"sync"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/redact"
)

// These are in bytes, and the first is the API's.
const (
	wordsLimit  = 64 << 10
	detailLimit = 4 << 10
)

// Transcript takes what an adapter reads from a program. It is safe for concurrent use.
type Transcript struct {
	secrets redact.Secrets
	log     io.Writer
	// endings hints that the ending has been set or withdrawn.
	endings chan struct{}

	mu         sync.Mutex
	activities *activityWriter
	price      *v1.Price
	// earlier is the conversation as the last run left it, if this one resumes it.
	earlier                                    *v1.Conversation
	lane, terms, session, restarted, lastWords string
	// settled is what the program has stated of this run, and running the tokens that were counted since.
	settled, running *v1.Usage
	// stated is the program's latest total for the conversation.
	stated *v1.Usage
	worked bool
	ending *Ending
}

// Setting is what a transcript must know of its run.
type Setting struct {
	// Lane and Terms go into the conversation as they are.
	Lane, Terms string
	Price       *v1.Price
	// Earlier is the conversation that the run resumes, if any.
	Earlier *v1.Conversation
}

// New returns a transcript that prints to log and appends to activities. Nothing that it writes holds a secret.
func New(setting Setting, secrets redact.Secrets, log, activities io.Writer) *Transcript {
	return &Transcript{
		secrets: secrets, log: log, endings: make(chan struct{}, 1), activities: &activityWriter{file: activities},
		price: setting.Price, earlier: setting.Earlier, lane: setting.Lane, terms: setting.Terms,
	}
}

// Session notes the program's id for the conversation.
func (t *Transcript) Session(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if id != "" {
		t.session = t.fit(id, detailLimit)
	}
}

// Restart notes that a new conversation takes the place of one that cannot be resumed.
func (t *Transcript) Restart(why string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.restarted = t.fit(why, detailLimit)
	t.earlier, t.session, t.stated, t.settled, t.running = nil, "", nil, nil, nil
	t.setEnding(nil)
	fmt.Fprintln(t.log, "[drainboard] starting a new conversation:", t.restarted)
}

// Think records the agent's reasoning.
func (t *Transcript) Think(text string) {
	t.work(v1.ActivityKind_ACTIVITY_KIND_THOUGHT, "thought: ", text, wordsLimit)
}

// Act records a tool call.
func (t *Transcript) Act(tool, input string) {
	t.work(v1.ActivityKind_ACTIVITY_KIND_ACTION, "> ", tool+" "+input, detailLimit)
}

// Respond records words for a person, which are the last words until others follow.
func (t *Transcript) Respond(text string) {
	t.work(v1.ActivityKind_ACTIVITY_KIND_RESPONSE, "", text, wordsLimit)
}

func (t *Transcript) work(kind v1.ActivityKind, prefix, text string, limit int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if text = t.record(kind, prefix, text, limit); text == "" {
		return
	}
	t.worked = true
	t.setEnding(nil)
	if kind == v1.ActivityKind_ACTIVITY_KIND_RESPONSE {
		t.lastWords = text
	}
}

// Complain records something that went wrong. It has no bearing on how the run ends.
func (t *Transcript) Complain(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.record(v1.ActivityKind_ACTIVITY_KIND_ERROR, "error: ", text, detailLimit)
}

// Result records what a tool gave back: in the log, and as an error if the tool failed.
func (t *Transcript) Result(output string, failed bool) {
	if failed {
		t.Complain(output)
	} else {
		t.Print(output)
	}
}

// Print adds text to the log alone.
func (t *Transcript) Print(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if text = t.fit(text, detailLimit); text != "" {
		fmt.Fprintln(t.log, "  "+strings.ReplaceAll(text, "\n", "\n  "))
	}
}

func (t *Transcript) record(kind v1.ActivityKind, prefix, text string, limit int) string {
	if text = t.fit(text, limit); text != "" {
		fmt.Fprintln(t.log, prefix+text)
		t.activities.write(&v1.Activity{Kind: kind, Text: text})
	}
	return text
}

// fit masks secrets first, so that the cut cannot leave a part of one.
func (t *Transcript) fit(text string, limit int) string {
	const ellipsis = "…"
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD")
	if text = strings.TrimSpace(t.secrets.Text(text)); len(text) > limit {
		return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
	}
	return text
}

// Began reports whether the program got as far as a conversation.
func (t *Transcript) Began() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.session != "" || t.worked
}

// Worked reports whether the model has said or done anything.
func (t *Transcript) Worked() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.worked
}
