package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/drainboard/drainboard/pkg/child"
)

const (
	dataFolder    = "data"
	stagingFolder = "data.new"
	passwordFile  = "password"
	logFile       = "postgres.log"
	pidFile       = dataFolder + "/postmaster.pid"

	// evictionGrace is how long the processes of an earlier server get to leave.
	evictionGrace = 30 * time.Second
)

// cluster is the folder of one PostgreSQL. Every process that works in it inherits a lock on it, so
// the lock is free exactly when none is left, however their parent died.
type cluster struct {
	folder *os.File
	// account runs the programs. It is nil unless this process is root, which PostgreSQL refuses to be.
	account *syscall.Credential
	bin     string
}

func openCluster(ctx context.Context, dir string) (*cluster, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("make PostgreSQL's folder: %w", err)
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, fmt.Errorf("open PostgreSQL's folder: %w", err)
	}
	c := &cluster{folder: folder}
	if err := errors.Join(c.evict(ctx), c.admitAccount()); err != nil {
		_ = folder.Close()
		return nil, err
	}
	return c, nil
}

func (c *cluster) path(name string) string { return filepath.Join(c.folder.Name(), name) }

// evict takes the lock, ending the server that holds it, and clears what a killed server left.
func (c *cluster) evict(ctx context.Context) error {
	deadline := time.After(evictionGrace)
	for signaled := 0; ; {
		err := syscall.Flock(int(c.folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return errors.Join(os.RemoveAll(c.path(pidFile)), os.RemoveAll(c.path(stagingFolder)))
		} else if !errors.Is(err, syscall.EWOULDBLOCK) {
			return fmt.Errorf("lock %s: %w", c.folder.Name(), err)
		}
		if pid, _ := c.postmaster(); pid > 1 && pid != signaled {
			_ = syscall.Kill(pid, syscall.SIGINT) // If it is already leaving, the lock says so next.
			signaled = pid
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-deadline:
			return fmt.Errorf("an earlier PostgreSQL still uses %s: end its processes, and try again", c.folder.Name())
		case <-time.After(pollInterval):
		}
	}
}

// postmaster reads the server's pid file. The pid is zero if there is none.
func (c *cluster) postmaster() (pid int, ready bool) {
	const statusLine = 7
	content, _ := os.ReadFile(c.path(pidFile))
	lines := strings.Split(string(content), "\n")
	pid, _ = strconv.Atoi(lines[0])
	return pid, len(lines) > statusLine && strings.TrimSpace(lines[statusLine]) == "ready"
}

// major returns the version that the data is tied to, or zero if there is no data yet.
func (c *cluster) major() (int, error) {
	content, err := os.ReadFile(c.path(dataFolder + "/PG_VERSION"))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(content)))
}

// initialize returns the password. If there is no data it makes some, under another name until it is whole.
func (c *cluster) initialize(ctx context.Context) (string, error) {
	if _, err := os.Stat(c.path(dataFolder)); err == nil {
		password, err := os.ReadFile(c.path(passwordFile))
		if err != nil {
			return "", fmt.Errorf("read PostgreSQL's password: %w: restore the file, or move %s away to start empty", err, c.folder.Name())
		}
		return string(password), nil
	}
	password := rand.Text()
	err := errors.Join(c.writePassword(password), os.Mkdir(c.path(stagingFolder), 0o700), c.give(passwordFile), c.give(stagingFolder))
	if err != nil {
		return "", fmt.Errorf("prepare PostgreSQL's folder: %w", err)
	}
	output, err := c.command(ctx, "initdb", "--pgdata", c.pathInChild(stagingFolder), "--pwfile", c.pathInChild(passwordFile),
		"--username", superuser, "--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--no-instructions").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("initdb in %s: %w:\n%s", c.folder.Name(), err, lastLines(output))
	}
	if err := os.Rename(c.path(stagingFolder), c.path(dataFolder)); err != nil {
		return "", err
	}
	return password, c.folder.Sync()
}

func (c *cluster) writePassword(password string) error {
	file, err := os.OpenFile(c.path(passwordFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_SYNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(password)
	return errors.Join(err, file.Close())
}

// command prepares one of PostgreSQL's programs. It gets none of this process's environment, and a
// process group of its own, so that Ctrl-C does not stop it before its clients.
func (c *cluster) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(c.bin, program), args...)
	command.Dir, command.Env = "/", []string{"LC_ALL=C", "TZ=UTC", "PATH=/usr/bin:/bin"}
	command.ExtraFiles = []*os.File{c.folder}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: c.account}
	child.EndWithParent(command.SysProcAttr, syscall.SIGINT)
	return command
}

func (c *cluster) logTail() string {
	content, _ := os.ReadFile(c.path(logFile))
	return lastLines(content)
}

func lastLines(output []byte) string {
	const enough = 6
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return strings.Join(lines[max(0, len(lines)-enough):], "\n")
}
