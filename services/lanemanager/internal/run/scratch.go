package run

import (
	"os"
	"path/filepath"
	"syscall"

	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
)

// makeScratch makes the lane of a board with no repository: an empty directory, or for a recheck, the one that is checked.
func (r *run) makeScratch() error {
	parent := filepath.Join(r.Host.Dir, "scratch")
	r.shell.Dir = filepath.Join(parent, r.GetId())
	r.seen.Lane = assignment.Text(r.shell.Dir)
	if checked := r.task.GetHandoff().GetRun(); r.task.GetAgent() == nil && checked != "" {
		if dir, err := filepath.EvalSymlinks(filepath.Join(parent, filepath.Base(checked))); err == nil {
			// The link lets a later recheck find the files from this one's id.
			if err := os.Symlink(dir, r.shell.Dir); !os.IsExist(err) {
				return err
			}
		}
	}
	return os.MkdirAll(r.shell.Dir, 0o700)
}

// releaseScratch removes the directory only if it is empty, since nothing else keeps what an agent left there.
func (r *run) releaseScratch() { _ = syscall.Rmdir(r.shell.Dir) }
