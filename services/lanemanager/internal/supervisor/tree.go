package supervisor

import (
	"errors"
	"os"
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

func startTree(job Job, stdin, output *os.File) (*tree, error) {
	leader, err := syscall.ForkExec(job.Argv[0], job.Argv, &syscall.ProcAttr{
		Dir:   job.Dir,
		Env:   job.Env,
		Files: []uintptr{stdin.Fd(), output.Fd(), output.Fd()},
		Sys:   leaderAttributes(),
	})
	if err != nil {
		return nil, err
	}
	t := &tree{leader: leader, exited: make(chan struct{}), gone: make(chan struct{})}
	go t.reap()
	return t, nil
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
