package harmless_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/drainboard/drainboard/services/drainboard/internal/harmless"
)

func TestText(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"表\t🎉\n":                    "表\t🎉\n",
		"\x1b[31mred\x1b[0m\x1b[2J": "red",
		"\x1b]0;title\a":            `\x1b]0;title\x07`,
		"10%\r20%\r\n":              "10%\n20%\n",
		"a\x00\xff\u009b\u202e":     `a\x00` + "\ufffd" + `\x9b\u202e`,
		"\x1b\x1b[0m[2J":            `\x1b[2J`,
	} {
		if got := harmless.Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAStreamIsHarmlessHoweverItIsCut(t *testing.T) {
	t.Parallel()
	pieces := []string{"a", "表", "🎉", "\n", "\r\n", "\x1b[1;31m", "\x1b]52;c;", "\a", "\x00", "\xff", "\u009b", "\x1b"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		var out strings.Builder
		w := harmless.NewWriter(&out)
		for rest := []byte(text); len(rest) > 0; {
			n, err := w.Write(rest[:rapid.IntRange(1, len(rest)).Draw(t, "cut")])
			if err != nil {
				t.Fatal(err)
			}
			rest = rest[n:]
		}
		if err := w.Close(); err != nil || out.String() != harmless.Text(text) {
			t.Fatalf("got %q, %v, want %q", out.String(), err, harmless.Text(text))
		}
		if !utf8.ValidString(out.String()) || strings.ContainsFunc(out.String(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Fatalf("%q is not harmless", out.String())
		}
	})
}
