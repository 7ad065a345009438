// Package postgres runs a real PostgreSQL as a child process, on loopback and behind a generated password.
package postgres

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/drainboard/drainboard/pkg/child"
)

const (
	superuser = "drainboard"
	// pollInterval is how often PostgreSQL's pid file or lock is looked at while it starts or stops.
	pollInterval = 3 * time.Millisecond
	// portAttempts allows for a free port being taken before PostgreSQL binds it.
	portAttempts = 3
)

// Config says where a PostgreSQL keeps its data, and where its programs come from.
type Config struct {
	// Dir holds the data, the password and the log. Start ends any PostgreSQL that still uses it.
	Dir string
	// Programs says how to get the programs.
	Programs Programs
	// Settings are extra server parameters, such as "max_connections=300".
	Settings []string
}

// Server is a running PostgreSQL.
type Server struct {
	password string
	port     int
	process  *os.Process
	exited   chan struct{}
	exit     error
}

// Start makes the data folder if there is none, and returns once the server accepts connections.
// On Linux the server does not outlive this process.
func Start(ctx context.Context, cfg Config) (*Server, error) {
	c, err := openCluster(ctx, cfg.Dir)
	if err != nil {
		return nil, err
	}
	defer c.folder.Close()
	if c.bin, err = cfg.Programs.find(ctx, c); err != nil {
		return nil, err
	}
	password, err := c.initialize(ctx)
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		server := &Server{password: password, exited: make(chan struct{})}
		err := server.start(ctx, c, cfg.Settings)
		if err == nil {
			return server, nil
		}
		if attempt == portAttempts || !strings.Contains(err.Error(), "could not bind") {
			return nil, fmt.Errorf("start PostgreSQL: %w", err)
		}
	}
}

// URL returns the connection URL of a database. The one named "postgres" always exists.
func (s *Server) URL(database string) string {
	return fmt.Sprintf("postgres://%s:%s@127.0.0.1:%d/%s?sslmode=disable", superuser, s.password, s.port, database)
}

// Run stops the server when ctx ends. It returns an error if the server exits before that.
func (s *Server) Run(ctx context.Context) error {
	select {
	case <-s.exited:
		return s.exit
	case <-ctx.Done():
		s.Stop()
		return nil
	}
}

// Stop disconnects every client, and waits for a clean shutdown.
func (s *Server) Stop() {
	_ = s.process.Signal(syscall.SIGINT) // It fails only if the server has already gone.
	<-s.exited
}

func (s *Server) start(ctx context.Context, c *cluster, settings []string) (err error) {
	if s.port, err = child.FreePort(ctx); err != nil {
		return err
	}
	log, err := os.OpenFile(c.path(logFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	args := []string{"-D", c.pathInChild(dataFolder), "-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", "", "--jit=off"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	command := c.command(context.WithoutCancel(ctx), "postgres", args...)
	command.Stdout, command.Stderr = log, log
	started := make(chan error)
	go s.watch(command, c, started)
	if err := <-started; err != nil {
		return err
	}
	return s.awaitReady(ctx, c)
}

// watch starts the server and waits for its exit. It keeps one thread for both, because the kernel
// signals a child when the thread that started it ends.
func (s *Server) watch(command *exec.Cmd, c *cluster, started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(s.exited)
	err := command.Start()
	s.process = command.Process
	started <- err
	if err == nil {
		_ = command.Wait()
		s.exit = fmt.Errorf("PostgreSQL ended with %s; %s says:\n%s", command.ProcessState, c.path(logFile), c.logTail())
	}
}

func (s *Server) awaitReady(ctx context.Context, c *cluster) error {
	for {
		if _, ready := c.postmaster(); ready {
			return nil
		}
		select {
		case <-s.exited:
			return s.exit
		case <-ctx.Done():
			s.Stop()
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}
