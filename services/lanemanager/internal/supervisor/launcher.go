package supervisor

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/drainboard/drainboard/services/lanemanager/internal/confine"
)

// idleLimit is how many supervisors wait for another job. Each costs a few megabytes.
const idleLimit = 8

// Launcher starts jobs, each under a supervisor that has no other.
type Launcher struct {
	argv []string

	mu     sync.Mutex
	idle   []*process
	closed bool
}

// process is the lane-manager's end of a supervisor.
type process struct {
	// mounts says that it is in a user namespace, where it can confine commands with mounts and runs no others.
	mounts bool
	stdin  io.Closer
	jobs   *gob.Encoder
	// replies closes when the supervisor has exited. It has room for both replies to a job.
	replies chan reply
}

// NewLauncher starts supervisors with argv, a command that calls Serve.
func NewLauncher(argv []string) (*Launcher, error) {
	if len(argv) == 0 {
		return nil, errors.New("no command is configured to start a supervisor")
	}
	return &Launcher{argv: argv}, nil
}

func (l *Launcher) spawn(mounts bool) (*process, error) {
	cmd := exec.Command(l.argv[0], l.argv[1:]...) //nolint:noctx // It is this program, and must outlive any context.
	// A command can read its parent's environment, so that has nothing but where a race build reports to.
	cmd.Dir, cmd.Env = "/", []string{"GORACE=" + os.Getenv("GORACE")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if mounts {
		confine.Admit(cmd.SysProcAttr)
	}
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, fmt.Errorf("start a supervisor: %w", err)
	}
	p := &process{mounts: mounts, stdin: stdin, jobs: gob.NewEncoder(stdin), replies: make(chan reply, 2)}
	// The goroutine belongs to the supervisor, and ends by reaping it.
	go func() {
		for decoder := gob.NewDecoder(stdout); ; {
			var r reply
			if decoder.Decode(&r) != nil {
				break
			}
			p.replies <- r
		}
		close(p.replies)
		_ = cmd.Wait()
	}()
	return p, nil
}

// take returns a supervisor that is alive and has no job.
func (l *Launcher) take(mounts bool) (*process, error) {
	fits := func(p *process) bool { return p.mounts == mounts }
	l.mu.Lock()
	for i := slices.IndexFunc(l.idle, fits); i >= 0; i = slices.IndexFunc(l.idle, fits) {
		p := l.idle[i]
		l.idle = slices.Delete(l.idle, i, i+1)
		select {
		case <-p.replies:
		default:
			l.mu.Unlock()
			return p, nil
		}
	}
	l.mu.Unlock()
	return l.spawn(mounts)
}

func (l *Launcher) park(p *process) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.idle = append(l.idle, p); l.closed || len(l.idle) > idleLimit {
		l.idle[0].dismiss()
		l.idle = l.idle[1:]
	}
}

// dismiss lets the supervisor exit once it has no job that outlives the lane-manager.
func (p *process) dismiss() { _ = p.stdin.Close() }

// Close dismisses the idle supervisors.
func (l *Launcher) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.idle {
		p.dismiss()
	}
	l.idle, l.closed = nil, true
}

// Run runs a job to its end, and calls onStart once the command has started. If stop closes, the command is
// stopped. If ctx ends, Run returns at once, and the job's receipt can be waited for later.
func (l *Launcher) Run(ctx context.Context, job Job, stop <-chan struct{}, onStart func()) (Exit, error) {
	p, err := l.take(job.mounts())
	if err != nil {
		return Exit{}, err
	}
	// If the supervisor is gone, its replies close.
	_ = p.jobs.Encode(job)
	for {
		select {
		case <-ctx.Done():
			p.dismiss()
			return Exit{}, ctx.Err()
		case <-stop:
			if job.Receipt.Stop() == nil {
				stop = nil
			} else {
				time.Sleep(pollInterval)
			}
		case r, alive := <-p.replies:
			switch {
			case !alive:
				return job.Receipt.exit()
			case r.Failure != "":
				l.park(p)
				return Exit{}, errors.New(r.Failure)
			case r.Exit != nil:
				l.park(p)
				return *r.Exit, nil
			}
			onStart()
		}
	}
}
