package gitrepo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// Info is what a workspace's repository is like.
type Info struct {
	// Root is the top of the checkout, or the repository itself if that is bare. Empty for a URL.
	Root string
	// GitDir holds the objects and branches, which all worktrees share. Empty for a URL.
	GitDir string
	// Bare is whether the path has no checkout.
	Bare bool
	// FetchURL and PushURL are where the target is, for a URL or a `remote`. Empty if it is in GitDir.
	FetchURL, PushURL string
	// ObjectFormat is sha1 or sha256.
	ObjectFormat string
	// Target is the workspace's target, or else the repository's default branch.
	Target string
	// TargetExists is false for a target that is yet to be made from the workspace's base.
	TargetExists bool
}

// Inspect looks at a workspace's repository and changes nothing. Its errors name the cause and the remedy.
// With an error, Info has what was learned before it.
func Inspect(ctx context.Context, workspace *v1.Workspace) (Info, error) {
	return Git{}.Inspect(ctx, workspace)
}

// Inspect is the package's Inspect, in g's environment.
func (g Git) Inspect(ctx context.Context, workspace *v1.Workspace) (Info, error) {
	if _, err := g.Version(ctx); err != nil {
		return Info{}, err
	}
	info, err := g.locate(ctx, workspace)
	if err != nil {
		return info, err
	}
	g.Dir = cmp.Or(info.Root, "/")
	found, err := g.branches(ctx, info)
	if err != nil {
		return info, err
	}
	return found.resolve(info, workspace)
}

func (g Git) locate(ctx context.Context, workspace *v1.Workspace) (Info, error) {
	repository, remote := workspace.GetRepository(), workspace.GetRemote()
	if isURL(repository) {
		if remote != "" {
			return Info{}, fmt.Errorf("repository %s is a URL, so it has no remote %q: remove `remote`", repository, remote)
		}
		return Info{FetchURL: repository, PushURL: repository}, nil
	}
	if stat, err := os.Stat(repository); err != nil || !stat.IsDir() {
		return Info{}, fmt.Errorf("repository %s is not a directory: correct `repository`", repository)
	}
	g.Dir = repository
	info, err := g.locatePath(ctx)
	if err != nil || remote == "" {
		return info, err
	}
	if info.FetchURL, err = g.remoteURL(ctx, info.Root, "--", remote); err == nil {
		info.PushURL, err = g.remoteURL(ctx, info.Root, "--push", "--", remote)
	}
	if err != nil {
		return info, fmt.Errorf("repository %s has no remote %q: add it with `git remote add`, or correct `remote`", info.Root, remote)
	}
	return info, nil
}

func (g Git) locatePath(ctx context.Context) (Info, error) {
	out, err := g.Run(ctx, "rev-parse", "--is-inside-work-tree", "--path-format=absolute", "--git-common-dir")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return Info{}, fmt.Errorf("%s is not a git repository: run `git init` there and make a commit, or correct `repository`", g.Dir)
	} else if err != nil {
		return Info{}, fmt.Errorf("repository %s cannot be used: %w", g.Dir, err)
	}
	inside, gitDir, _ := strings.Cut(out, "\n")
	info := Info{Root: gitDir, GitDir: gitDir, Bare: inside != "true"}
	if !info.Bare {
		info.Root, err = g.Run(ctx, "rev-parse", "--show-toplevel")
	}
	return info, err
}

func (g Git) remoteURL(ctx context.Context, root string, args ...string) (string, error) {
	url, err := g.Run(ctx, append([]string{"remote", "get-url"}, args...)...)
	if err == nil && !isURL(url) && !filepath.IsAbs(url) {
		url = filepath.Join(root, url)
	}
	return url, err
}

// isURL applies git's rule: a colon before the first slash.
func isURL(repository string) bool {
	first, _, _ := strings.Cut(repository, "/")
	return strings.Contains(first, ":")
}
