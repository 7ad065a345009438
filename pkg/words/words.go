// Package words makes what agents and people wrote fit for a one-line message.
package words

import (
	"strings"
	"unicode"
)

const excerptLength = 300

// Excerpt shortens text to what fits in one line of a message.
func Excerpt(text string) string {
	runes := []rune(Printable(strings.Join(strings.Fields(text), " ")))
	if len(runes) > excerptLength {
		return string(runes[:excerptLength]) + "…"
	}
	return string(runes)
}

// Printable keeps terminal escapes out of a message.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// WithoutDigits drops what most often differs between two reports of one failure, such as times and lane numbers.
func WithoutDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, text)
}
