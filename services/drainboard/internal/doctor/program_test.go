package doctor

import (
	"strings"
	"testing"
)

func TestOnlyWhatIsCertainIsTakenForAProgram(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		"make test":               "make|test",
		"CI=1 exec 'my agent' -p": "my agent",
		"~/bin/agent":             "/home/me/bin/agent",
		"npm ci&&npm test":        "npm|ci",
		"cat>out.txt":             "cat",
		"sh -c 'nope'":            "sh",
		"python3 $SCRIPT":         "python3",
		"PATH=./bin:$PATH tool":   "",
		"$HOME/agent":             "",
		"$(which agent)":          "",
		"(cd web && make)":        "",
		"{ a; b; }":               "",
		"! grep TODO":             "",
		"[ -f a ]":                "",
		"# comment\nagent":        "",
		"n=$((1+1)); agent":       "",
		"f() { a; }; f":           "",
		"> out.txt":               "",
		"2>/dev/null agent":       "",
	} {
		if got := strings.Join(leadingWords(command, "/home/me"), "|"); got != want {
			t.Errorf("%q: got %q, want %q", command, got, want)
		}
	}
}
