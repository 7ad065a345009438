package driver

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/drainboard/drainboard/services/lanemanager/internal/adapter"
)

const (
	// exitLimit is how long a program has between SIGTERM and SIGKILL, and how long its children may hold its output
	// open after it. It is less than the supervisor gives the driver.
	exitLimit = 3 * time.Second
	// signalled is added to the number of a signal, to make an exit status.
	signalled = 128
	// complaintLines is how much of its stderr is quoted of a program that does not start. They are found within
	// complaintSize bytes.
	complaintLines, complaintSize = 5, 64 << 10
)

// program is a started agent program.
type program struct {
	streams adapter.Streams
	// status gets its exit status, just before its streams end.
	status chan int
	stderr head
}

// start starts a program, which is ended if ctx ends. The supervisor ends whatever it leaves behind.
func start(ctx context.Context, command adapter.Command) (*program, error) {
	cmd := exec.CommandContext(ctx, command.Argv[0], command.Argv[1:]...)
	cmd.Env, cmd.WaitDelay = append(os.Environ(), command.Env...), exitLimit
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, toStdout := io.Pipe()
	stderr, toStderr := io.Pipe()
	p := &program{streams: adapter.Streams{In: stdin, Out: stdout, Err: stderr}, status: make(chan int, 1)}
	cmd.Stdout, cmd.Stderr = toStdout, io.MultiWriter(&p.stderr, toStderr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer toStdout.Close()
		defer toStderr.Close()
		// The state says all that matters of the error.
		_ = cmd.Wait()
		if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			p.status <- signalled + int(status.Signal())
		} else {
			p.status <- cmd.ProcessState.ExitCode()
		}
	}()
	return p, nil
}

// complaint is the first lines of what a program that has exited wrote to stderr.
func (p *program) complaint() string {
	lines := strings.FieldsFunc(ansi.Strip(string(p.stderr)), func(r rune) bool { return r == '\n' })
	if len(lines) == 0 {
		return "it gave no reason"
	}
	return strings.Join(lines[:min(len(lines), complaintLines)], "\n")
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), complaintSize-len(*h))]...)
	return len(p), nil
}
