package supervisor

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"
)

// killInterval is how often a tree is swept again for children that were forked during the last sweep.
const killInterval = 2 * time.Millisecond

// tree is a command and all that it started.
type tree struct {
	leader int
	status int
	// exited closes once the command has ended, and gone once this process has no children at all.
	exited, gone chan struct{}
}

// startTree starts the command from a thread of its own, which is confined for it and ends with the tree.
func startTree(job Job, stdin, output *os.File) (*tree, error) {
	t, started := &tree{exited: make(chan struct{}), gone: make(chan struct{})}, make(chan error)
	go func() {
		// With no unlock, the thread ends with the goroutine. The command is killed if that comes first.
		runtime.LockOSThread()
		err := t.start(job, stdin, output)
		if started <- err; err == nil {
			t.reap()
		}
	}()
	return t, <-started
}

func (t *tree) start(job Job, stdin, output *os.File) (err error) {
	if job.Fence != nil {
		if err := job.Fence.Enter(); err != nil {
			return fmt.Errorf("confine it: %w", err)
		}
	}
	t.leader, err = syscall.ForkExec(job.Argv[0], job.Argv, &syscall.ProcAttr{
		Dir:   job.Dir,
		Env:   job.Env,
		Files: []uintptr{stdin.Fd(), output.Fd(), output.Fd()},
		Sys:   leaderAttributes(),
	})
	return err
}

func (t *tree) reap() {
	defer close(t.gone)
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if pid == t.leader {
			if t.status = status.ExitStatus(); status.Signaled() {
				t.status = 128 + int(status.Signal())
			}
			close(t.exited)
		}
	}
}

// kill ends every process of the tree, and returns the command's exit status.
func (t *tree) kill() int {
	for {
		select {
		case <-t.gone:
			killUnadopted(t.leader)
			return t.status
		case <-time.After(killInterval):
			t.signal(syscall.SIGKILL)
		}
	}
}

func (t *tree) signal(signal syscall.Signal) {
	children := childrenByParent()
	for queue := children[os.Getpid()]; len(queue) > 0; queue = queue[1:] {
		// The process may have ended since it was listed.
		_ = syscall.Kill(queue[0], signal)
		queue = append(queue, children[queue[0]]...)
		delete(children, queue[0])
	}
}
