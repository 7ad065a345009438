package redact

import (
	"bytes"
	"cmp"
	"io"
	"slices"
)

// Writer masks secrets in a stream, however that is cut into writes. It holds back only what may be the start of one.
type Writer struct {
	out   io.Writer
	forms [][]byte
	// held has not been passed on, and the first `masked` bytes of it are under the last mask.
	held   []byte
	masked int
	// scratch saves an allocation for each write.
	scratch []byte
}

// span is where a secret is, with end exclusive.
type span struct{ start, end int }

// Writer returns a writer to out, which must be closed at the end of the stream.
func (s Secrets) Writer(out io.Writer) *Writer { return &Writer{out: out, forms: s.forms()} }

func (w *Writer) Write(p []byte) (int, error) {
	data := p
	if len(w.held) > 0 {
		w.held = append(w.held, p...)
		data = w.held
	}
	if err := w.pass(data, w.undecided(data)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Close passes on what was held back. It does not close the writer underneath.
func (w *Writer) Close() error { return w.pass(w.held, len(w.held)) }

// undecided returns where the longest end of data begins that more input could make into a secret.
func (w *Writer) undecided(data []byte) int {
	first := len(data)
	for _, form := range w.forms {
		for i := max(0, len(data)-len(form)+1); i < first; i++ {
			if data[i] == form[0] && bytes.HasPrefix(form, data[i:]) {
				first = i
			}
		}
	}
	return first
}

// pass writes data up to cut, and holds the rest.
func (w *Writer) pass(data []byte, cut int) error {
	out, done := w.scratch[:0], w.masked
	for _, found := range w.find(data) {
		if found.start >= cut {
			break
		}
		if found.start >= done {
			out = append(append(out, data[done:found.start]...), Mask...)
		}
		done = max(done, found.end)
	}
	out = append(out, data[min(done, cut):cut]...)
	w.scratch, w.held, w.masked = out, append(w.held[:0], data[cut:]...), max(0, done-cut)
	if len(out) == 0 {
		return nil
	}
	_, err := w.out.Write(out)
	return err
}

// find lists every secret in data by its start, overlapping ones too.
func (w *Writer) find(data []byte) []span {
	var spans []span
	for _, form := range w.forms {
		for from := 0; ; from++ {
			i := bytes.Index(data[from:], form)
			if i < 0 {
				break
			}
			from += i
			spans = append(spans, span{from, from + len(form)})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans
}
