package drainboardtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Latch holds a script, such as an agent or a check, at a point until the test releases it.
//
//	latch := drainboardtest.NewLatch(t)
//	b := drainboardtest.NewBoard(t, drainboardtest.Agent("echo a > a.txt; "+latch.Hold()))
//	b.Add("a")
//	b.Connect()
//	latch.Await()
//	latch.Release()
type Latch struct {
	t              testing.TB
	arrivals, shut string
	awaited        int
}

// NewLatch returns a latch that is shut until Release or the end of the test.
func NewLatch(t testing.TB) *Latch {
	t.Helper()
	dir := Dir(t)
	l := &Latch{t: t, arrivals: filepath.Join(dir, "arrivals"), shut: filepath.Join(dir, "shut")}
	check(t, os.WriteFile(l.arrivals, nil, 0o600))
	check(t, os.WriteFile(l.shut, nil, 0o600))
	t.Cleanup(l.Release)
	return l
}

// Arrive returns a shell command that tells Await of the script, and goes straight on.
func (l *Latch) Arrive() string { return "echo $$ >> " + Quote(l.arrivals) }

// Hold returns a shell command that arrives, and then waits for Release.
func (l *Latch) Hold() string {
	return fmt.Sprintf("{ %s; while [ -e %s ]; do sleep 0.05; done; }", l.Arrive(), Quote(l.shut))
}

// Await waits for the next script to arrive, and returns the pid of its shell.
func (l *Latch) Await() int {
	l.t.Helper()
	Eventually(l.t, "a script to arrive at the latch", func() bool { return len(l.Arrivals()) > l.awaited })
	l.awaited++
	return l.Arrivals()[l.awaited-1]
}

// Arrivals returns the pids of the shells that have arrived so far.
func (l *Latch) Arrivals() (pids []int) {
	l.t.Helper()
	for pid := range strings.FieldsSeq(string(must(os.ReadFile(l.arrivals))(l.t))) {
		pids = append(pids, must(strconv.Atoi(pid))(l.t))
	}
	return pids
}

// Release lets every script go on, now and later.
func (l *Latch) Release() {
	l.t.Helper()
	check(l.t, os.RemoveAll(l.shut))
}
