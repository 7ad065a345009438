// Package gitrepo runs the git program, and finds out what a workspace's repository is like.
package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// exitGrace bounds the wait for a git that was told to stop, and for a hook's child that holds its output open.
const exitGrace = 2 * time.Second

// Git says where and how git runs. The zero value runs it in the current directory.
// It never prompts, and ignores inherited variables that would point it at another repository.
type Git struct {
	// Dir is the directory that git runs in.
	Dir string
	// Environ is the environment to inherit. When nil, it is this process's.
	Environ []string
	// Access, if set, returns the options with which a command that reaches a remote finds its credentials.
	Access func() []string

	variables []string
	stdin     io.Reader
}

// With returns a Git that also sets the given NAME=value variables.
func (g Git) With(variables ...string) Git {
	g.variables = slices.Concat(g.variables, variables)
	return g
}

// Reading returns a Git for one command, which has stdin as its input.
func (g Git) Reading(stdin io.Reader) Git {
	g.stdin = stdin
	return g
}

// Input returns a Git for one command, which has text as its input.
func (g Git) Input(text string) Git { return g.Reading(strings.NewReader(text)) }

// Run runs git and returns its output without the final newline, even if it fails.
func (g Git) Run(ctx context.Context, args ...string) (string, error) {
	var stdout strings.Builder
	err := g.Stream(ctx, &stdout, args...)
	return strings.TrimSuffix(stdout.String(), "\n"), err
}

// Do runs git for its effect.
func (g Git) Do(ctx context.Context, args ...string) error { return g.Stream(ctx, nil, args...) }

// List runs git and returns the NUL-terminated fields of its output.
func (g Git) List(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.Run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Test runs a git command that answers yes with exit status 0, and no with 1.
func (g Git) Test(ctx context.Context, args ...string) (bool, error) {
	err := g.Do(ctx, args...)
	if Status(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// Stream runs git with its output going to stdout. A failure of git itself is an *Error.
func (g Git) Stream(ctx context.Context, stdout io.Writer, args ...string) error {
	var stderr bytes.Buffer
	if g.Access != nil && slices.Contains([]string{"fetch", "push", "ls-remote", "lfs"}, verb(args)) {
		args = slices.Concat(g.Access(), args)
	}
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = g.Dir, g.environment()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = g.stdin, stdout, &stderr
	// With no terminal, neither ssh nor a credential helper can ask a question.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// SIGTERM lets git remove its lock files.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = exitGrace

	err := cmd.Run()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("git %s: %w", verb(args), context.Cause(ctx))
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("git is not on PATH: install git %s or later", minimumVersion)
	case cmd.ProcessState == nil || cmd.ProcessState.Success():
		return fmt.Errorf("run git %s: %w", verb(args), err)
	}
	return &Error{Verb: verb(args), Status: cmd.ProcessState.ExitCode(), Stderr: readable(stderr.String())}
}

func (g Git) environment() []string {
	inherited := g.Environ
	if inherited == nil {
		inherited = os.Environ()
	}
	quiet := []string{"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never", "LANGUAGE=en"}
	return slices.Concat(slices.DeleteFunc(slices.Clone(inherited), withheld), quiet, g.variables)
}

// withheld reports whether a variable ties git to one repository, or is the server's own and so not for a hook to see.
func withheld(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
		"GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE",
		"GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE", "GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS":
		return true
	}
	return strings.HasPrefix(name, "DRAINBOARD_") || strings.HasSuffix(name, "_PATHSPECS")
}
