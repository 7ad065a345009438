package harmless

import (
	"io"
	"regexp"
	"unicode/utf8"
)

// longestSequence bounds what is held back. A longer sequence that is cut in two is escaped, not dropped.
const longestSequence = 80

var unfinishedSequence = regexp.MustCompile(`\r?(\x1b(\[[0-?]*[ -/]*)?)?$`)

// Writer applies Text to a stream. It holds back a character or a sequence that a write cuts in two.
type Writer struct {
	to   io.Writer
	held []byte
}

// NewWriter returns a Writer that must be closed after the last write.
func NewWriter(to io.Writer) *Writer { return &Writer{to: to} }

func (w *Writer) Write(p []byte) (int, error) {
	w.held = append(w.held, p...)
	return len(p), w.release(len(w.held) - unfinished(w.held))
}

// Close writes what is held back.
func (w *Writer) Close() error { return w.release(len(w.held)) }

func (w *Writer) release(n int) error {
	text := Text(string(w.held[:n]))
	w.held = append(w.held[:0], w.held[n:]...)
	_, err := io.WriteString(w.to, text)
	return err
}

// unfinished returns how many of the last bytes depend on those that follow.
func unfinished(p []byte) int {
	for n := 1; n < utf8.UTFMax && n <= len(p); n++ {
		if tail := p[len(p)-n:]; utf8.RuneStart(tail[0]) && !utf8.FullRune(tail) {
			return n
		}
	}
	return len(unfinishedSequence.Find(p[max(0, len(p)-longestSequence):]))
}
