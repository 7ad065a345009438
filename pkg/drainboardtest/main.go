// Package drainboardtest tests Drainboard from outside: the built program, on real PostgreSQL, Redis and
// git, through the public API. Only the agent is scripted.
//
//	func TestMain(m *testing.M) { drainboardtest.Main(m) }
//
//	func TestDraggingToDoneLeavesDependentBlocked(t *testing.T) {
//		t.Parallel()
//		b := drainboardtest.NewBoard(t)
//		schema := b.Add("schema")
//		login := b.Add("login", drainboardtest.BlockedBy(schema))
//
//		b.Move(schema, "done")
//
//		b.WantWaiting(login, "schema")
//	}
package drainboardtest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

// Patience is how long a test waits for something that should happen. It is far above any normal
// delay, so that a loaded machine fails no test.
const Patience = 90 * time.Second

// suite is what the tests of one package share.
var suite struct {
	root string

	mu    sync.Mutex
	stops []func()
}

// Main runs a package's tests, and ends all that they started. A data race in any process of the
// program fails the run.
func Main(m *testing.M) {
	status, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "drainboardtest:", err)
		status = 1
	}
	os.Exit(status)
}

func run(m *testing.M) (int, error) {
	root, err := os.MkdirTemp("", "drainboardtest-")
	if err != nil {
		return 0, err
	}
	if suite.root, err = filepath.EvalSymlinks(root); err != nil {
		return 0, err
	}
	status := m.Run()
	for _, stop := range slices.Backward(suite.stops) {
		stop()
	}
	endStrays(suite.root)
	return status, errors.Join(races(), os.RemoveAll(root))
}

func races() (err error) {
	reports, _ := filepath.Glob(filepath.Join(suite.root, "race.*"))
	for _, path := range reports {
		report, readErr := os.ReadFile(path)
		err = errors.Join(err, readErr, fmt.Errorf("the program reported a data race:\n%s", report))
	}
	return err
}

// atExit has Main call stop after the last test.
func atExit(stop func()) {
	suite.mu.Lock()
	defer suite.mu.Unlock()
	suite.stops = append(suite.stops, stop)
}

// Dir returns a new folder. Unlike t.TempDir it lasts until the shared server has stopped using it.
func Dir(t testing.TB) string {
	t.Helper()
	if suite.root == "" {
		t.Fatal("call drainboardtest.Main from TestMain")
	}
	return must(os.MkdirTemp(suite.root, ""))(t) //nolint:usetesting // It must outlive the test.
}

// shared is a value that the first test to need it makes, for all of them.
type shared[T any] struct {
	once  sync.Once
	value T
	made  bool
}

func (s *shared[T]) get(t testing.TB, build func() T) T {
	t.Helper()
	s.once.Do(func() { s.value, s.made = build(), true })
	if !s.made {
		t.Fatal("the shared set-up failed: the first test that needed it says why")
	}
	return s.value
}

// must takes a call's results, and gives back its value or ends the test.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
