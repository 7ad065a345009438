package supervisor

import (
	"cmp"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/drainboard/drainboard/services/lanemanager/internal/durable"
)

// supervisor is the process. It takes one job at a time, and another once that tree is gone, which keeps
// the cost of its own start away from all but the first.
type supervisor struct {
	replies *gob.Encoder
	// orphaned closes when the lane-manager has gone.
	orphaned chan struct{}
	quit     chan os.Signal
	priority *priority
}

// Serve runs the jobs that arrive on in, until it closes. It must be the only user of this process's children.
func Serve(in io.Reader, out io.Writer) error {
	// The process's first thread cannot end, so it is kept from the goroutines that confine theirs.
	runtime.LockOSThread()
	if err := adoptOrphans(); err != nil {
		return fmt.Errorf("become the reaper of a command's children: %w", err)
	}
	s := supervisor{replies: gob.NewEncoder(out), orphaned: make(chan struct{}), quit: make(chan os.Signal, 1), priority: yield()}
	signal.Notify(s.quit, syscall.SIGTERM, syscall.SIGINT)
	// These are caught, since a child would inherit their being ignored.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGHUP)

	jobs := make(chan Job)
	go s.read(gob.NewDecoder(in), jobs)
	for {
		select {
		case <-s.orphaned:
			return nil
		case <-s.quit:
			return nil
		case job := <-jobs:
			if exit, err := s.run(job); err != nil {
				s.say(reply{Failure: err.Error()})
			} else if s.say(reply{Exit: &exit}); exit.Interrupted {
				return nil
			}
		}
	}
}

func (s supervisor) read(in *gob.Decoder, jobs chan<- Job) {
	defer close(s.orphaned)
	for {
		var job Job
		if in.Decode(&job) != nil {
			return
		}
		jobs <- job
	}
}

// say may find the lane-manager gone. Its successor reads the files.
func (s supervisor) say(r reply) { _ = s.replies.Encode(r) }

func (s supervisor) run(job Job) (Exit, error) {
	lock, word, err := job.Receipt.claim(started)
	if err != nil {
		return Exit{}, err
	}
	defer lock.Close()
	if word != "" {
		return Exit{}, fmt.Errorf("the command was already %s", word)
	}
	stdin, err := os.Open(cmp.Or(job.Stdin, os.DevNull))
	if err != nil {
		return Exit{}, err
	}
	defer stdin.Close()
	out, err := openOutput(job)
	if err != nil {
		return Exit{}, err
	}
	processes, err := startTree(job, stdin, out.writer)
	if err != nil {
		out.finish()
		return Exit{}, fmt.Errorf("start %s: %w", job.Argv[0], err)
	}
	s.say(reply{})
	exit := s.watch(job, processes, out)
	s.priority.restore()
	exit.Status = processes.kill()
	exit.Tail = out.finish()
	// On a full disk the reply still carries the status.
	_ = durable.Save(job.Receipt.exitFile(), exit)
	return exit, nil
}

// watch returns when whatever is left of the tree should be killed.
func (s supervisor) watch(job Job, processes *tree, out *output) (exit Exit) {
	var deadline <-chan time.Time
	if job.MaxRuntime > 0 {
		deadline = time.After(job.MaxRuntime)
	}
	orphaned := s.orphaned
	if job.Outlive {
		orphaned = nil
	}
	// Silence is counted in ticks, which do not pile up while the machine sleeps or this process is stopped.
	var silence time.Duration
	var heard int64
	for tick := time.Tick(pollInterval); !exit.TimedOut && !exit.Silent && !exit.Interrupted && !job.Receipt.abandoned(); {
		select {
		case <-processes.exited:
			return exit
		case <-orphaned:
			return exit
		case <-deadline:
			exit.TimedOut = true
		case <-s.quit:
			exit.Interrupted = true
		case <-tick:
			silence += pollInterval
			if printed := out.printed.Load(); printed > heard {
				silence, heard = 0, printed
				s.priority.weigh(processes.leader, printed)
			}
			exit.Silent = job.IdleTimeout > 0 && silence >= job.IdleTimeout
		}
	}
	processes.signal(syscall.SIGTERM)
	select {
	case <-processes.gone:
	case <-orphaned:
	case <-time.After(StopGrace):
	}
	return exit
}
