package redact_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/redact"
)

func TestSecretsAreMasked(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		secrets    redact.Secrets
		text, want string
	}{
		"several":          {redact.Secrets{"password1", "password2"}, "a password2 b password1password1", "a # b ##"},
		"overlapping":      {redact.Secrets{"abcdefgh", "efghijkl"}, "(abcdefghijkl)", "(#)"},
		"one in another":   {redact.Secrets{"abcdefgh", "xxabcdefghxx"}, "xxabcdefghxx xxabcdefghx", "# xx#x"},
		"over itself":      {redact.Secrets{"abababab"}, "abababababa", "#a"},
		"several lines":    {redact.Secrets{"first line\nsecond line\n"}, "first line\nsecond line\n", "#\n"},
		"lines of a diff":  {redact.Secrets{"first line\nsecond line"}, "+first line\r\n+second line", "+#\r\n+#"},
		"quoted in JSON":   {redact.Secrets{"a\"b\\c<d>\nefg"}, `{"a":"a\"b\\c<d>\nefg","b":"a\"b\\c\u003cd\u003e\nefg"}`, `{"a":"#","b":"#"}`},
		"too short":        {redact.Secrets{"", "1", "seven77"}, "1 seven77", "1 seven77"},
		"only a beginning": {redact.Secrets{"password1"}, "a password", "a password"},
	} {
		if got, want := c.secrets.Text(c.text), strings.ReplaceAll(c.want, "#", redact.Mask); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestStreamIsMaskedAlikeHoweverItIsCut(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		secrets := redact.Secrets(rapid.SliceOfN(rapid.StringMatching(`[ab]{8,11}`), 1, 4).Draw(t, "secrets"))
		piece := rapid.OneOf(rapid.SampledFrom(secrets), rapid.StringMatching(`[ab ]{0,9}`))
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		var out strings.Builder
		w := secrets.Writer(&out)
		for rest := text; rest != ""; {
			n := rapid.IntRange(1, min(len(rest), 20)).Draw(t, "write")
			if _, err := w.Write([]byte(rest[:n])); err != nil {
				t.Fatal(err)
			}
			rest = rest[n:]
		}
		if err := w.Close(); err != nil || out.String() != secrets.Text(text) {
			t.Fatalf("got %q, %v; want %q", out.String(), err, secrets.Text(text))
		}
		for _, secret := range secrets {
			if strings.Contains(out.String(), secret) {
				t.Fatalf("%q is left in %q", secret, out.String())
			}
		}
	})
}

func TestMessageIsMaskedAtAnyDepth(t *testing.T) {
	t.Parallel()
	observation := func(word string) *fleetv1.RunObservation {
		return &fleetv1.RunObservation{
			Fault: &fleetv1.Fault{Message: "no " + word}, ConflictedPaths: []string{"a", word},
			Handles: []*fleetv1.HandleResult{{Result: &fleetv1.HandleResult_Command{Command: &fleetv1.CommandResult{Output: []byte(word)}}}},
		}
	}
	got := observation("password1")
	if (redact.Secrets{"password1"}).Message(got); !proto.Equal(got, observation(redact.Mask)) {
		t.Errorf("got %v", got)
	}
}
