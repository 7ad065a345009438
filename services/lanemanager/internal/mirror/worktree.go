package mirror

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drainboard/drainboard/pkg/gitrepo"
)

// worktree is one of the user's checkouts.
type worktree struct{ Root, GitDir string }

// Paths lists the folders of this machine that hold the workspace's repository or a checkout of it.
func (t *Target) Paths() []string {
	paths := []string{t.Info.GitDir, strings.TrimPrefix(t.Info.FetchURL, "file://"), strings.TrimPrefix(t.Info.PushURL, "file://")}
	if t.Info.GitDir != "" {
		for _, w := range t.worktrees() {
			paths = append(paths, w.Root)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

// worktrees lists the checkouts of the workspace's repository, from git's own files.
func (t *Target) worktrees() []worktree {
	var found []worktree
	common := t.Info.GitDir
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees"))
	for _, entry := range linked {
		gitDir := filepath.Join(common, "worktrees", entry.Name())
		link := ReadLine(gitDir, "gitdir")
		if !filepath.IsAbs(link) {
			link = filepath.Join(gitDir, link)
		}
		if ReadLine(link) != "" {
			found = append(found, worktree{Root: filepath.Dir(link), GitDir: gitDir})
		}
	}
	switch {
	case !t.Info.Bare && !slices.ContainsFunc(found, func(w worktree) bool { return sameFile(w.Root, t.Info.Root) }):
		found = append(found, worktree{Root: t.Info.Root, GitDir: common})
	case filepath.Base(common) == ".git" && exists(common, "index"):
		found = append(found, worktree{Root: filepath.Dir(common), GitDir: common})
	}
	return found
}

func (w worktree) git(host gitrepo.Git) gitrepo.Git {
	host.Dir = w.Root
	return host.With("GIT_DIR="+w.GitDir, "GIT_WORK_TREE="+w.Root)
}

func (w worktree) file(name string) string { return filepath.Join(w.GitDir, name) }

// isOn reports whether HEAD points at ref.
func (w worktree) isOn(ctx context.Context, host gitrepo.Git, ref string) bool {
	head := ReadLine(w.file("HEAD"))
	if head == "ref: refs/heads/.invalid" {
		// The refs are in a reftable, which only git reads.
		head, _ = w.git(host).Run(ctx, "symbolic-ref", "--quiet", "HEAD")
	}
	return strings.TrimPrefix(head, "ref: ") == ref
}

// operation names what the user is in the middle of, if that involves the branch, and the file that says so.
func (w worktree) operation(branch string, checkedOut bool) (name, file string) {
	for _, o := range []struct{ name, file, line string }{
		{"rebase", "rebase-merge/head-name", "refs/heads/" + branch},
		{"rebase", "rebase-merge/update-refs", "refs/heads/" + branch},
		{"rebase", "rebase-apply/head-name", "refs/heads/" + branch},
		{"bisect", "BISECT_START", branch},
	} {
		if slices.Contains(strings.Split(ReadText(w.file(o.file)), "\n"), o.line) {
			return o.name, w.file(o.file)
		}
	}
	for _, o := range []struct{ name, file string }{
		{"merge", "MERGE_HEAD"}, {"cherry-pick", "CHERRY_PICK_HEAD"}, {"revert", "REVERT_HEAD"}, {"`git am`", "rebase-apply"},
	} {
		if checkedOut && exists(w.file(o.file)) {
			return o.name, w.file(o.file)
		}
	}
	return "", ""
}

// checkout returns the worktree that has the target checked out, or nil if none has.
func (t *Target) checkout(ctx context.Context) (*worktree, error) {
	if t.Remote() {
		return nil, nil
	}
	var found *worktree
	for _, w := range t.worktrees() {
		on := w.isOn(ctx, t.host, t.ref())
		if name, file := w.operation(t.Name(), on); name != "" {
			return nil, obstructed([]string{file}, "a %s of %s is in progress in %s: finish or abort it", name, t.Name(), w.Root)
		}
		if on && found != nil {
			return nil, obstructed([]string{w.file("HEAD"), found.file("HEAD")},
				"%s is checked out in both %s and %s: switch one of them to another branch", t.Name(), found.Root, w.Root)
		}
		if on {
			found = &w
		}
	}
	return found, nil
}

func exists(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}

func sameFile(a, b string) bool {
	statA, errA := os.Stat(a)
	statB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(statA, statB)
}
