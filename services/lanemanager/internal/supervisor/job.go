// Package supervisor runs a command and all of its descendants under a process of their own, which
// writes their output and exit status to files and so can outlive the lane-manager.
package supervisor

import (
	"time"

	"github.com/drainboard/drainboard/services/lanemanager/internal/confine"
	"github.com/drainboard/drainboard/services/lanemanager/internal/redact"
)

const (
	// StopGrace lets a command flush its work between SIGTERM and SIGKILL.
	StopGrace = 5 * time.Second
	// LogLimit is the size at which a log stops taking output, apart from each command's tail.
	LogLimit = 16 << 20

	tailSize     = 8 << 10
	pollInterval = 50 * time.Millisecond
)

// Job is one command tree to run. It reaches the supervisor through a pipe, so its environment is never stored.
type Job struct {
	// Receipt must be new: a receipt is used once.
	Receipt Receipt
	Argv    []string
	Dir     string
	Env     []string
	// Stdin names the file to read, if any, and Log the file that stdout and stderr are appended to.
	Stdin, Log string
	// Secrets are masked in the output.
	Secrets redact.Secrets
	// MaxRuntime is how long it may run, and IdleTimeout how long it may print nothing. Zero is no limit.
	MaxRuntime, IdleTimeout time.Duration
	// Fence confines the command, unless it is nil.
	Fence *confine.Fence
	// Outlive keeps the command running when the lane-manager goes. Otherwise it is killed at once.
	Outlive bool
}

// mounts reports whether the job needs a supervisor that may mount.
func (j Job) mounts() bool { return j.Fence != nil && j.Fence.Method == confine.Namespaces }

// Exit is how a command ended. By the time it is known, the whole tree is gone.
type Exit struct {
	// Status is the exit status, or 128 plus the number of the signal.
	Status   int
	TimedOut bool
	// Silent says that it was stopped for printing nothing.
	Silent bool
	// Interrupted says that the supervisor itself was told to quit, as at a shutdown of the machine.
	Interrupted bool
	// Tail is the end of the output.
	Tail []byte
}

// reply is what a supervisor says about a job: once with neither field when it has started, and once when it has ended.
type reply struct {
	Exit    *Exit
	Failure string
}
