package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
)

// BackgroundFlag is the flag of `up` that tells it that Start is its parent.
const BackgroundFlag = "background"

// rotateSize is the size past which a start moves the log aside.
const rotateSize = 16 << 20

// Start returns the home's server, and whether it had to start it in the background.
// Processes that call it together get the same server.
func Start(ctx context.Context, home string, stderr io.Writer) (server Server, started bool, err error) {
	if server, err = Running(ctx, home); !errors.Is(err, ErrNotRunning) {
		return server, false, err
	}
	if err := makeHome(home); err != nil {
		return Server{}, false, err
	}
	turn := flock.New(filepath.Join(home, startLockFile))
	if _, err := turn.TryLockContext(ctx, pollInterval); err != nil {
		return Server{}, false, fmt.Errorf("wait to start the server: %w", err)
	}
	defer turn.Close()
	if server, err = Running(ctx, home); !errors.Is(err, ErrNotRunning) {
		return server, false, err
	}
	failure, err := spawn(ctx, home, stderr)
	if err != nil {
		return Server{}, false, fmt.Errorf("start the server: %w", err)
	}
	if server, err = Running(ctx, home); !errors.Is(err, ErrNotRunning) {
		return server, err == nil && failure == "", err
	}
	if failure == "" {
		failure = "it exited without a word: read " + LogPath(home)
	}
	return Server{}, false, fmt.Errorf("the server did not start: %s", failure)
}

// spawn starts `up` in a session of its own, and returns the failure that it reports.
func spawn(ctx context.Context, home string, stderr io.Writer) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	log, err := openLog(home)
	if err != nil {
		return "", err
	}
	defer log.Close()
	reader, writer, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer reader.Close()

	up := exec.CommandContext(context.WithoutCancel(ctx), self, "up", "--"+BackgroundFlag)
	up.Env = append(os.Environ(), "DRAINBOARD_HOME="+home)
	up.Dir, up.Stderr, up.ExtraFiles = "/", log, []*os.File{writer}
	up.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(up.Start(), writer.Close()); err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() { _ = reader.Close() })()
	failure := readReport(reader, stderr)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if failure != "" {
		_ = up.Wait()
	}
	return failure, nil
}

func openLog(home string) (*os.File, error) {
	path := LogPath(home)
	if info, err := os.Stat(path); err == nil && info.Size() > rotateSize {
		if err := os.Rename(path, path+".1"); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}
