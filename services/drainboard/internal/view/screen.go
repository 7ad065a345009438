// Package view lays the API's messages out as text. Whatever users and agents wrote is made harmless on the way.
package view

import (
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/drainboard/drainboard/services/drainboard/internal/harmless"
)

// Screen is what a view may assume about where it is shown. The zero value is a pipe: no colour, and no line cut short.
type Screen struct {
	Width, Height int
	Color         bool
}

// ScreenOf describes a file as it is now.
func ScreenOf(file *os.File) Screen {
	width, height, err := term.GetSize(int(file.Fd()))
	if err != nil || os.Getenv("TERM") == "dumb" {
		return Screen{}
	}
	return Screen{Width: width, Height: height, Color: os.Getenv("NO_COLOR") == ""}
}

// Tone is the colour of a piece of text, by what it means.
type Tone string

// The tones, each as its terminal attribute.
const (
	Plain     Tone = ""
	Strong    Tone = "1"
	Quiet     Tone = "2"
	Bad       Tone = "31"
	Good      Tone = "32"
	Attention Tone = "33"
	Busy      Tone = "36"
)

// Paint returns text as one harmless line in a tone.
func (s Screen) Paint(tone Tone, text string) string {
	text = harmless.Line(text)
	if !s.Color || tone == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(tone) + "m" + text + ansi.ResetStyle
}

// fit cuts a line to the screen's width.
func (s Screen) fit(line string) string {
	if s.Width == 0 {
		return line
	}
	return ansi.Truncate(line, s.Width, "…")
}

// section is a heading with a body under it, or nothing if the body is empty.
func (s Screen) section(heading, body string) string {
	if strings.TrimSpace(body) == "" {
		return ""
	}
	return "\n" + s.Paint(Strong, heading) + "\n" + indent(body, "  ")
}

func indent(text, prefix string) string {
	var b strings.Builder
	for line := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
		b.WriteString(strings.TrimRight(prefix+line, " ") + "\n")
	}
	return b.String()
}

// ShortCommit abbreviates the id of a commit.
func ShortCommit(id string) string {
	const digits = 12
	return id[:min(digits, len(id))]
}

func list(items []string) string { return strings.Join(items, ", ") }

// when returns text if the condition holds, and nothing otherwise.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// labelled returns text after its label, or nothing if there is no text.
func labelled(label, text string) string { return when(text != "", label+text) }

// phrases joins those of its parts that are not empty.
func phrases(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
