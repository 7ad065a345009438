package starter

import (
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/drainboard/internal/planfile"
)

func TestCommandsComeFromTheRepositorysFiles(t *testing.T) {
	t.Parallel()
	const tested = `{"scripts": {"test": "jest"}}`
	for _, c := range []struct {
		files        map[string]string
		setup, check string
	}{
		{map[string]string{"README": ""}, "", ""},
		{map[string]string{"go.mod": ""}, "go mod download", "go test ./..."},
		{map[string]string{"go.mod": "", "Makefile": "all:\ntest: all\n"}, "go mod download", "make test"},
		{map[string]string{"Makefile": "test := 1\ncheck:\n"}, "", "make check"},
		{map[string]string{"Cargo.toml": ""}, "cargo fetch", "cargo test"},
		{map[string]string{"package.json": tested, "package-lock.json": ""}, "npm ci", "npm test"},
		{map[string]string{"package.json": tested, "pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile", "pnpm run test"},
		{map[string]string{"package.json": `{"scripts": {"test": "echo no test specified && exit 1"}}`}, "npm install --no-package-lock", ""},
		{map[string]string{"pyproject.toml": "[tool.pytest]", "uv.lock": ""}, "uv sync --frozen", "uv run pytest"},
		{map[string]string{"pyproject.toml": ""}, "", ""},
	} {
		files := fstest.MapFS{}
		for name, content := range c.files {
			files[name] = &fstest.MapFile{Data: []byte(content)}
		}
		if got := toolchainOf(files); got.GetSetup() != c.setup || got.GetCheck() != c.check {
			t.Errorf("%v: got setup %q and check %q, want %q and %q", c.files, got.GetSetup(), got.GetCheck(), c.setup, c.check)
		}
	}
}

func TestAnyCommandReadsBackAsItWasGiven(t *testing.T) {
	t.Parallel()
	commands := []string{"null", "a: b", "a #b", `go test ./... -run "$1"`, "! true", "a\nb", "a - "}
	rapid.Check(t, func(t *rapid.T) {
		command := rapid.OneOf(rapid.SampledFrom(commands), rapid.StringN(1, -1, -1), rapid.StringMatching(`[a -/:-@]+`)).Draw(t, "command")
		want := &v1.Workspace{Repository: ".", Target: "work", Base: "main", Landing: v1.LandingMode_LANDING_MODE_MERGE, Check: command}
		text, err := Render(&v1.Plan{Workspace: want, Board: &v1.Board{Key: "a"}})
		if err != nil {
			t.Fatal(err)
		}
		if file := planfile.Parse("plan", []byte(text)); file.Err() != nil || !proto.Equal(file.Plan.GetWorkspace(), want) {
			t.Fatalf("got %v, %v", file.Plan.GetWorkspace(), file.Err())
		}
	})
}

func TestAnyFolderNameMakesAKey(t *testing.T) {
	t.Parallel()
	for folder, want := range map[string]string{"My App (2)": "my-app-2", ".dotfiles": "dotfiles", "看板": "看板", "🎉": "board", "a..b.lock": "a-b-lock"} {
		if got := keyOf(folder); got != want {
			t.Errorf("keyOf(%q) = %q, want %q", folder, got, want)
		}
	}
}
