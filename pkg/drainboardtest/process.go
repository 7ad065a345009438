package drainboardtest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/drainboard/drainboard/pkg/child"
)

// Process is a long-running child of the test.
type Process struct {
	command *exec.Cmd
	log     string
	exited  chan struct{}
}

// Start runs a program until the test ends. If the test fails, it shows the end of the program's output.
func Start(t testing.TB, environ []string, program string, args ...string) *Process {
	t.Helper()
	p := start(t, environ, program, args...)
	t.Cleanup(func() {
		_ = p.Stop() // A test that cares how it ends calls Stop itself.
		p.showIfFailed(t)
	})
	return p
}

func start(t testing.TB, environ []string, program string, args ...string) *Process {
	t.Helper()
	return startAs(t, nil, Dir(t), environ, program, args...)
}

// startAs runs a program in dir, under another account unless that is nil.
func startAs(t testing.TB, account *syscall.Credential, dir string, environ []string, program string, args ...string) *Process {
	t.Helper()
	p := &Process{log: filepath.Join(Dir(t), "output"), exited: make(chan struct{})}
	log := must(os.OpenFile(p.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))(t)
	defer log.Close()
	p.command = exec.CommandContext(context.WithoutCancel(t.Context()), program, args...)
	p.command.Env, p.command.Dir, p.command.Stdout, p.command.Stderr = environ, dir, log, log
	p.command.SysProcAttr = &syscall.SysProcAttr{Credential: account}
	child.EndWithParent(p.command.SysProcAttr, syscall.SIGKILL)
	check(t, p.command.Start())
	go func() {
		defer close(p.exited)
		_ = p.command.Wait()
	}()
	return p
}

// PID returns the process's id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Output returns all that the process has written so far.
func (p *Process) Output() string {
	content, _ := os.ReadFile(p.log)
	return string(content)
}

// AwaitLine returns the first whole line of output that holds the text.
func (p *Process) AwaitLine(t testing.TB, text string) (found string) {
	t.Helper()
	Eventually(t, fmt.Sprintf("%s to print %q", p, text), func() bool {
		exited := p.hasExited()
		for line := range strings.Lines(p.Output()) {
			if found = line; strings.Contains(line, text) && strings.HasSuffix(line, "\n") {
				return true
			}
		}
		if exited {
			t.Fatalf("%s ended with %s:\n%s", p, p.command.ProcessState, p.Output())
		}
		return false
	})
	return found
}

// Stop sends SIGTERM and waits. It returns an error unless the process exits 0.
func (p *Process) Stop() error {
	_ = p.command.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.Kill()
	}
	if !p.command.ProcessState.Success() {
		return fmt.Errorf("%s ended with %s", p, p.command.ProcessState)
	}
	return nil
}

// Kill sends SIGKILL and waits.
func (p *Process) Kill() {
	_ = p.command.Process.Kill()
	<-p.exited
}

func (p *Process) String() string {
	return filepath.Base(p.command.Path) + " " + strings.Join(p.command.Args[1:], " ")
}

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *Process) showIfFailed(t testing.TB) {
	if t.Failed() {
		t.Logf("the output of %s ends:\n%s", p, tail(strings.Split(p.Output(), "\n")))
	}
}

func tail(lines []string) string {
	const enough = 40
	return strings.Join(lines[max(0, len(lines)-enough):], "\n")
}

// Eventually waits for something of which no event tells, such as a file or another process.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// endStrays kills what outlives a server by design: agents, their supervisors and detached servers.
// It knows them by a program or a HOME inside this run's own folder, on systems that show those.
func endStrays(root string) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		program, _ := os.Readlink(filepath.Join(process, "exe"))
		environ, _ := os.ReadFile(filepath.Join(process, "environ"))
		ours := strings.HasPrefix(program, root+"/") || bytes.Contains(environ, []byte("HOME="+root+"/"))
		if pid, err := strconv.Atoi(filepath.Base(process)); err == nil && ours {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}
