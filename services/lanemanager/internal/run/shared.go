package run

import (
	"fmt"
	"io"
	"os"
	"syscall"
)

// openShared opens a file that the agent can replace. It refuses all but a regular one, since a link would be
// followed with the lane-manager's rights, and a pipe would block.
func (r *run) openShared(name string) (*os.File, error) {
	file, err := os.OpenFile(r.File(name), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if stat, err := file.Stat(); err != nil || !stat.Mode().IsRegular() {
		_ = file.Close()
		return nil, fmt.Errorf("%s is not a regular file", file.Name())
	}
	return file, nil
}

// readShared returns the start of such a file, or nil.
func (r *run) readShared(name string, limit int64) []byte {
	file, err := r.openShared(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, limit))
	return data
}
