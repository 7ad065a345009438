package drainboardtest

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

var binary shared[string]

// Binary returns the path of the drainboard program: DRAINBOARD_TEST_BINARY, or else one built from
// this checkout, with the race detector if the tests have it.
func Binary(t testing.TB) string {
	t.Helper()
	return binary.get(t, func() string {
		source := os.Getenv("DRAINBOARD_TEST_BINARY")
		if source == "" {
			var release func() error
			source, release = build(t)
			defer release() //nolint:errcheck // The process's exit releases it too.
		}
		// A copy, because another package's build may replace the original while these tests run.
		path := filepath.Join(Dir(t), "drainboard")
		output, err := exec.CommandContext(t.Context(), "cp", source, path).CombinedOutput()
		if err != nil {
			t.Fatalf("copy the program: %v\n%s", err, output)
		}
		return path
	})
}

// build links the program at a path that all packages share, so that only the first one pays for it.
// The path is the caller's until it calls release.
func build(t testing.TB) (path string, release func() error) {
	t.Helper()
	module := strings.TrimSpace(string(must(exec.CommandContext(t.Context(), "go", "env", "GOMOD").Output())(t)))
	root := filepath.Dir(module)
	dependOnSources(root)
	path, args := filepath.Join(root, ".tools", "test", "drainboard"), []string{"build", "-buildvcs=false"}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		path, args = path+"-race", append(args, "-race")
	}
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	turn := flock.New(path + ".lock")
	check(t, turn.Lock())
	command := exec.CommandContext(t.Context(), "go", append(args, "-o", path, "./services/drainboard")...)
	command.Dir = root
	if output, err := command.CombinedOutput(); err != nil {
		_ = turn.Close()
		t.Fatalf("build the program: %v\n%s", err, output)
	}
	return path, turn.Close
}

// dependOnSources opens the program's folders, which tells `go test` to forget a cached result when
// anything in them changes.
func dependOnSources(root string) {
	for _, folder := range []string{"pkg", "services"} {
		_ = filepath.WalkDir(filepath.Join(root, folder), func(string, fs.DirEntry, error) error { return nil })
	}
}
