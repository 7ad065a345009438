package local

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Lock makes a process the one server of its home. It is a POSIX record lock, because the kernel names
// the holder of one and no child inherits it: a pid learned that way is never stale. Closing any
// descriptor of the file would drop it, so the holder must not call Find, Connect or Stop.
type Lock struct {
	home string
	file *os.File
}

// Acquire makes the home if it is missing, and takes its lock.
func Acquire(home string) (*Lock, error) {
	if err := makeHome(home); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(home, serverLockFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("lock the home: %w", err)
	}
	if err := unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}); err != nil {
		_ = file.Close()
		if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
			return nil, fmt.Errorf("a server is already running in %s: stop it with `drainboard down`, or set another DRAINBOARD_HOME", home)
		}
		return nil, fmt.Errorf("lock %s: %w", file.Name(), err)
	}
	lock := &Lock{home: home, file: file}
	lock.Withdraw()
	return lock, nil
}

// Announce lets clients find the server.
func (l *Lock) Announce(server Server) error {
	content, err := json.Marshal(server)
	if err != nil {
		return err
	}
	return l.Write(serverFile, string(content)+"\n")
}

// Withdraw makes new clients wait for the next server. An announcement that cannot be removed is
// harmless, since it counts only while its pid holds the lock.
func (l *Lock) Withdraw() {
	if !l.Lost() {
		_ = os.Remove(filepath.Join(l.home, serverFile))
	}
}

// Lost reports whether the home has been deleted, after which no client can find or stop this server.
func (l *Lock) Lost() bool {
	named, err := os.Stat(l.file.Name())
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	held, err := l.file.Stat()
	return err == nil && !os.SameFile(held, named)
}

// Close releases the lock.
func (l *Lock) Close() error { return l.file.Close() }

// holder returns the pid of the process that holds the home's lock, or ErrNotRunning.
func holder(home string) (int, error) {
	file, err := os.Open(filepath.Join(home, serverLockFile))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, ErrNotRunning
	} else if err != nil {
		return 0, fmt.Errorf("look for the server: %w: set DRAINBOARD_HOME to a folder of your own", err)
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	if err := unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock); err != nil {
		return 0, fmt.Errorf("read the lock %s: %w", file.Name(), err)
	}
	switch {
	case lock.Type == unix.F_UNLCK:
		return 0, ErrNotRunning
	case lock.Pid <= 0:
		return 0, fmt.Errorf("%s belongs to a server in another container or machine: set DRAINBOARD_SERVER, or another DRAINBOARD_HOME", home)
	}
	return int(lock.Pid), nil
}
