// Package redact keeps the values of secrets out of text, whole or as it streams.
package redact

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

const (
	// Mask takes the place of a secret, or of several that overlap.
	Mask = "[redacted]"
	// Shortest is the length in bytes below which a value is left alone: masking "1" or "true" would ruin any text.
	Shortest = 8
)

// Secrets are values to mask. Each is also known by every line of it, and by the way that JSON quotes those.
type Secrets []string

// Bytes returns data with every secret masked.
func (s Secrets) Bytes(data []byte) []byte {
	var out bytes.Buffer
	// A buffer takes every write.
	_ = s.Writer(&out).pass(data, len(data))
	return out.Bytes()
}

// Text is Bytes for a string.
func (s Secrets) Text(text string) string { return string(s.Bytes([]byte(text))) }

// Marks returns, for each secret, the line that best tells it from other text: its longest.
func (s Secrets) Marks() []string {
	var marks []string
	for _, value := range s {
		longest := slices.MaxFunc(append(lines(value), ""), func(a, b string) int { return len(a) - len(b) })
		if len(longest) >= Shortest {
			marks = append(marks, longest)
		}
	}
	return marks
}

// forms lists all that is masked. Lines count by themselves, since diffs, terminals and loggers put things between them.
func (s Secrets) forms() [][]byte {
	var forms [][]byte
	for _, value := range s {
		for _, part := range append(lines(value), strings.TrimSpace(value)) {
			if len(part) >= Shortest {
				forms = append(forms, []byte(part), quoted(part, false), quoted(part, true))
			}
		}
	}
	slices.SortFunc(forms, bytes.Compare)
	return slices.CompactFunc(forms, bytes.Equal)
}

func lines(value string) []string {
	var all []string
	for line := range strings.Lines(value) {
		all = append(all, strings.TrimSpace(line))
	}
	return all
}

// quoted is text as it appears inside a JSON string.
func quoted(text string, escapeHTML bool) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(escapeHTML)
	// Any string can be encoded.
	_ = encoder.Encode(text)
	return out.Bytes()[len(`"`) : out.Len()-len("\"\n")]
}
