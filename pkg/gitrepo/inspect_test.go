package gitrepo_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/gitrepo"
)

func TestMain(m *testing.M) { drainboardtest.Main(m) }

func inspect(t *testing.T, workspace *v1.Workspace) (gitrepo.Info, error) {
	t.Helper()
	// A hook or an alias may have started the program with these.
	environ := append(drainboardtest.Environ(t), "GIT_DIR=/nowhere", "GIT_WORK_TREE=/nowhere")
	return gitrepo.Git{Environ: environ}.Inspect(t.Context(), workspace)
}

func TestDefaultBranch(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ commands, want string }{
		"the usual name":            {"status", "main"},
		"not the feature in hand":   {"switch -c feature", "main"},
		"the only branch":           {"branch -m stable", "stable"},
		"the only one, if detached": {"branch -m stable; switch --detach", "stable"},
		"what origin calls its own": {"branch develop; update-ref refs/remotes/origin/develop HEAD; symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/develop", "develop"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := drainboardtest.NewRepo(t)
			for command := range strings.SplitSeq(test.commands, ";") {
				repo.Git(strings.Fields(command)...)
			}
			info, err := inspect(t, &v1.Workspace{Repository: repo.Dir})
			if err != nil || info.Target != test.want || !info.TargetExists || info.Root != repo.Dir || info.Bare {
				t.Errorf("got %+v, %v; want target %s", info, err, test.want)
			}
		})
	}
}

func TestRelativeRemoteIsFoundFromASubdirectory(t *testing.T) {
	t.Parallel()
	origin, repo := drainboardtest.NewRepo(t), drainboardtest.NewRepo(t)
	origin.Git("switch", "-c", "release")
	repo.Git("remote", "add", "up", "../"+filepath.Base(origin.Dir))
	repo.Write("sub/file", "")

	info, err := inspect(t, &v1.Workspace{Repository: filepath.Join(repo.Dir, "sub"), Remote: "up"})

	if err != nil || info.Root != repo.Dir || info.PushURL != origin.Dir || info.Target != "release" {
		t.Errorf("got %+v, %v", info, err)
	}
}

func TestErrorsNameTheRemedy(t *testing.T) {
	t.Parallel()
	repo, empty := drainboardtest.NewRepo(t), drainboardtest.RepoAt(t, t.TempDir())
	empty.Git("init")
	for want, workspace := range map[string]*v1.Workspace{
		"correct `repository`": {Repository: filepath.Join(repo.Dir, "absent")},
		"run `git init`":       {Repository: t.TempDir()},
		"make a first commit":  {Repository: empty.Dir},
		"or set `base`":        {Repository: repo.Dir, Target: "next"},
		"correct `base`":       {Repository: repo.Dir, Target: "next", Base: "absent"},
		"another `target`":     {Repository: repo.Dir, Target: "main/next", Base: "main"},
		"git remote add":       {Repository: repo.Dir, Remote: "origin"},
		"check the address":    {Repository: "file://" + repo.Dir + "/absent"},
	} {
		if _, err := inspect(t, workspace); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", workspace, err, want)
		}
	}
}

func TestOldOrMissingGitIsRefused(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if _, err := (gitrepo.Git{}).Version(t.Context()); err == nil || !strings.Contains(err.Error(), "not on PATH") {
		t.Errorf("with no git: %v", err)
	}
	if err := os.WriteFile(filepath.Join(dir, "git"), []byte("#!/bin/sh\necho git version 2.9.1\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	if _, err := (gitrepo.Git{}).Version(t.Context()); err == nil || !strings.Contains(err.Error(), "2.9 is too old") {
		t.Errorf("with an old git: %v", err)
	}
}
