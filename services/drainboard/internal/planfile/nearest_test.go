package planfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/drainboard/drainboard/services/drainboard/internal/planfile"
)

func TestBoardKeyIsFoundDespiteMistakesElsewhere(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"block":         "board:\n  key: auth\ncards:\n  - title: a: b\n",
		"after columns": "board: # ours\n  columns:\n    - name: A\n      key: other\n\n# note\n  key: 'auth'\n  lanes: [\n",
		"flow":          "cards: [[\nboard: {key: auth}\n",
		"flow on lines": "board: {\n  key: auth,\n  lanes: 2\n  }\n",
		"CRLF and BOM":  "\ufeffboard:\r\n  key: auth\r\ncards: [[\r\n",
		"alias":         "cards:\n  - key: &name auth\nboard:\n  key: *name\n",
		"JSON":          `{"cards": [{"key": "other"}], "board": {"key": "auth"}, "agents": [oops`,
	} {
		if key, err := planfile.BoardKey("p", []byte(text)); key != "auth" || err != nil {
			t.Errorf("%s: got %q, %v", name, key, err)
		}
	}
	_, err := planfile.BoardKey("p", []byte("cards: []\nboard:\n  lanes: 2\n"))
	wantProblems(t, err, "p:2: board.key: is required")
}

func BenchmarkBoardKeyAfter10000Cards(b *testing.B) {
	content := []byte(manyCards(10000) + "board:\n  key: auth\n")
	for b.Loop() {
		if key, err := planfile.BoardKey("plan", content); key != "auth" {
			b.Fatal(err)
		}
	}
}

func TestRepositoryIsMadeAbsoluteThroughLinks(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.MkdirAll(root+"/repo/plans", 0o755)
	}
	if err == nil {
		err = os.Symlink(root+"/repo/plans", root+"/link")
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(root)
	t.Setenv("HOME", root)
	for typed, want := range map[string]string{
		"":                      root + "/repo/plans",
		"..":                    root + "/repo",
		"~/link":                root + "/repo/plans",
		"/elsewhere/":           "/elsewhere",
		"git@example.com:a/b":   "git@example.com:a/b",
		"https://example.com/a": "https://example.com/a",
	} {
		if got, err := planfile.Repository("link", typed); got != want || err != nil {
			t.Errorf("%q: got %q, %v, want %q", typed, got, err, want)
		}
	}
}
