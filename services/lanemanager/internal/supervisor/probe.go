package supervisor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/drainboard/drainboard/services/lanemanager/internal/confine"
)

// Probe finds out whether a method of confinement works here, by running a command under it. It uses and removes dir.
func (l *Launcher) Probe(ctx context.Context, method confine.Method, dir string) error {
	own := filepath.Join(dir, "own")
	if err := os.MkdirAll(own, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	job := Job{
		Receipt: NewReceipt(dir), Argv: []string{"/bin/sh", "-c", ": > file && ! (: < ../log)"}, Dir: own, Log: filepath.Join(dir, "log"),
		Fence: confine.New(method),
	}
	job.Fence.Set(confine.Read, "/")
	job.Fence.Set(confine.Hidden, dir)
	job.Fence.Set(confine.Write, own)
	exit, err := l.Run(ctx, job, nil, func() {})
	if err == nil && exit.Status != 0 {
		return fmt.Errorf("a confined command exited %d: %s", exit.Status, exit.Tail)
	}
	return err
}
