package forge

import (
	"regexp"
	"strings"
)

// joiner is invisible, and ends a mention or a reference before it has begun.
const joiner = "\u2060"

var (
	// reference matches the start of a mention, of an issue's number, or of a link to one, as any of the providers reads it.
	reference = regexp.MustCompile(`(?i)([@#!]|\bGH-|://)([\w\[])`)
	backticks = regexp.MustCompile("`+")
)

// Line makes a user's or an agent's text fit for a title or a commit's subject: one line of at most 200 characters,
// which mentions nobody and closes no issue.
func Line(text string) string { return clip(inert(strings.Join(strings.Fields(text), " ")), 200) }

// Span is Line for Markdown, in which it has no markup and no HTML.
func Span(text string) string {
	text = clip(inert(strings.Join(strings.Fields(text), " ")), 500)
	fence := fenceFor(text)
	return fence + " " + text + " " + fence
}

// inert is needed inside code too, since closing keywords are also read from raw text and from commit messages.
func inert(text string) string { return reference.ReplaceAllString(text, "${1}"+joiner+"${2}") }

func fenceFor(text string) string {
	length := 1
	for _, run := range backticks.FindAllString(text, -1) {
		length = max(length, len(run)+1)
	}
	return strings.Repeat("`", length)
}

func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}
