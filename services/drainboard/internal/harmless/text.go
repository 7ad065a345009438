// Package harmless makes text from users and agents safe to show on a terminal. No control character but
// newline and tab gets through, so the text cannot move the cursor, retitle a window or reorder a line.
package harmless

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// controlSequence matches the sequences with which programs colour and redraw their output.
var controlSequence = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]`)

// Text drops colours and cursor movements, ends lines with a plain newline, and escapes the rest.
func Text(s string) string {
	if strings.ContainsAny(s, "\x1b\r") {
		s = controlSequence.ReplaceAllString(s, "")
		s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
	}
	return Escape(s)
}

// Line is Text on one line.
func Line(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return ' '
		}
		return r
	}, strings.TrimSpace(Text(s)))
}

// Escape drops nothing: it spells each control character out, as \x1b, and marks bytes that are not UTF-8.
func Escape(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for _, r := range s {
		switch {
		case r != '\n' && r != '\t' && unicode.IsControl(r):
			fmt.Fprintf(&b, `\x%02x`, r)
		case r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
