package adapter

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

// follow serves a program that reads its prompt to the end, and prints one JSON event on each line. diagnostic gets
// each line of its stderr.
func follow[Event any](prompt string, streams Streams, t *transcript.Transcript, handle func(Event), diagnostic func(string)) {
	var aside sync.WaitGroup
	defer aside.Wait()
	aside.Go(func() {
		// A program that does not take its prompt shows that by how it ends.
		_, _ = io.WriteString(streams.In, prompt)
		_ = streams.In.Close()
	})
	aside.Go(func() { eachLine(streams.Err, func(line []byte) { diagnostic(string(line)) }) })
	eachLine(streams.Out, func(line []byte) {
		if event, ok := decode[Event](line); ok {
			handle(event)
		} else {
			t.Print(string(line))
		}
	})
}

// decode reads what it can of a JSON object: a field whose type has changed is left empty.
func decode[T any](data []byte) (value T, ok bool) {
	err := json.Unmarshal(data, &value)
	_, mismatch := errors.AsType[*json.UnmarshalTypeError](err)
	return value, (err == nil || mismatch) && bytes.HasPrefix(bytes.TrimSpace(data), []byte("{"))
}

// describe shows a tool's input: its command if it has one, and otherwise all of it.
func describe(input json.RawMessage) string {
	if shell, _ := decode[struct{ Command string }](input); shell.Command != "" {
		return shell.Command
	}
	if all := string(input); all != "null" && all != "{}" {
		return all
	}
	return ""
}

type object = map[string]any

// encode is for maps of plain values, which cannot fail.
func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// joinTexts puts the text of each part on a line of its own.
func joinTexts[Part any](parts []Part, text func(Part) string) string {
	lines := make([]string, len(parts))
	for i, part := range parts {
		lines[i] = text(part)
	}
	return strings.Join(lines, "\n")
}
