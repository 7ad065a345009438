// Package lanemanager is the service that makes lanes, runs agents and checks in them, captures their work and lands it.
package lanemanager

import (
	"context"
	"fmt"
	"os"

	"github.com/drainboard/drainboard/pkg/telemetry"
	"github.com/drainboard/drainboard/services/lanemanager/internal/supervisor"
)

// Config is what a lane host needs.
type Config struct {
	// Server is the gateway's URL, which agents are given too. Token is a lane host's.
	Server, Token string
	// Dir holds all of its state. One lane-manager at a time may use it.
	Dir string
	// Name defaults to the machine's name with a random suffix, which is kept in Dir.
	Name string
	// Capacity is the most runs that it takes at once: 64 by default.
	Capacity int
	// Supervisor is a command that runs this program and has it call Supervise.
	Supervisor []string
	// Environ is the host's environment. Git inherits it, and a lane gets only the variables that it is allowed.
	Environ   []string
	Telemetry *telemetry.Telemetry
}

// Run works until ctx ends. It leaves agents running under their supervisors, for the next Run to adopt.
func Run(ctx context.Context, cfg Config) error {
	launcher, err := supervisor.NewLauncher(cfg.Supervisor)
	if err != nil {
		return err
	}
	defer launcher.Close()
	<-ctx.Done()
	return nil
}

// Supervise is the whole of a supervisor process, which takes its jobs on stdin. It returns the exit status.
func Supervise([]string) int {
	if err := supervisor.Serve(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}
