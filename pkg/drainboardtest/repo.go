package drainboardtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Repo is a git repository of the user's.
type Repo struct {
	Dir string

	t       testing.TB
	environ []string
}

// NewRepo returns a repository with main checked out, and one commit, which adds README.md.
func NewRepo(t testing.TB) *Repo {
	t.Helper()
	r := RepoAt(t, Dir(t))
	r.Git("init", "--initial-branch=main")
	r.Write("README.md", "# A repository\n")
	r.Commit("Begin")
	return r
}

// RepoAt makes a folder if it is missing and nothing more, for a test to init or clone into, or to look
// into a lane. Its commits are by "User", whom no configuration names.
func RepoAt(t testing.TB, dir string) *Repo {
	t.Helper()
	check(t, os.MkdirAll(dir, 0o755))
	return &Repo{Dir: dir, t: t, environ: append(Environ(t),
		"GIT_AUTHOR_NAME=User", "GIT_AUTHOR_EMAIL=user@example.com", "GIT_COMMITTER_NAME=User", "GIT_COMMITTER_EMAIL=user@example.com")}
}

// Git runs git, which must succeed, and returns its output without the last newline.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	output, err := r.TryGit(args...)
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return output
}

// TryGit is Git for a command that may fail. Then the output includes what git complained of.
func (r *Repo) TryGit(args ...string) (string, error) {
	var complaint strings.Builder
	command := exec.CommandContext(r.t.Context(), "git", args...)
	command.Dir, command.Env, command.Stderr = r.Dir, r.environ, &complaint
	output, err := command.Output()
	if err != nil {
		return string(output) + complaint.String(), err
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

// Write writes a file of the working tree, and the folders above it. A script that starts with #! is executable.
func (r *Repo) Write(path, content string) {
	r.t.Helper()
	path, mode := filepath.Join(r.Dir, path), os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	check(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(r.t, os.WriteFile(path, []byte(content), mode))
}

// Read returns a file of the working tree, whole.
func (r *Repo) Read(path string) string {
	r.t.Helper()
	return string(must(os.ReadFile(filepath.Join(r.Dir, path)))(r.t))
}

// Commit commits the whole working tree, and returns the commit.
func (r *Repo) Commit(message string) string {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Show returns a file as it is at a revision, without the last newline.
func (r *Repo) Show(revision, path string) string {
	r.t.Helper()
	return r.Git("show", revision+":"+path)
}

// Has reports whether a revision has a path.
func (r *Repo) Has(revision, path string) bool {
	r.t.Helper()
	return r.Git("ls-tree", revision, "--", path) != ""
}
