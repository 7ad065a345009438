package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drainboard/drainboard/pkg/gitrepo"
)

// lfsSettings make the mirror's git store a pointer for each LFS file, whatever the host's config says, and
// download nothing. Git starts the filter only for a repository that has such files, which is how UsesLFS knows.
const lfsSettings = `[filter "lfs"]
	required = true
	process = "command -v git-lfs >/dev/null || { echo 'the repository uses Git LFS: install git-lfs on the lane host' >&2; exit 1; }; ` +
	`mkdir -p \"$GIT_DIR/lfs/objects\" && git-lfs filter-process --skip"
[lfs]
	storage = lfs
	fetchInclude =
	fetchExclude =
`

// lfsRemote is what git-lfs is told to call the workspace's remote.
const lfsRemote = "drainboard"

func (m *Mirror) lfs() lfsStore { return lfsStore(filepath.Join(m.Dir, "lfs", "objects")) }

// UsesLFS reports whether any lane has held an LFS file. It runs no git.
func (m *Mirror) UsesLFS() bool { return exists(string(m.lfs()), ".") }

// ownLFS is the store of the workspace's local repository.
func (t *Target) ownLFS() lfsStore {
	storage := cmp.Or(t.config["lfs.storage"], "lfs")
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(t.Info.GitDir, storage)
	}
	return lfsStore(filepath.Join(storage, "objects"))
}

// ObtainLFS has in the mirror the objects that the files of commits point at, which are given by their files' names.
func (t *Target) ObtainLFS(ctx context.Context, objects map[string]string, commits ...string) error {
	fetched := false
	for name, object := range objects {
		var err error
		switch {
		case t.lfs().has(object):
		case !t.Remote():
			err = t.lfs().take(t.ownLFS(), object)
		case !fetched:
			fetched, err = true, t.runLFS(ctx, t.Info.FetchURL, commits[0], slices.Concat([]string{"fetch", lfsRemote}, commits))
		}
		if err == nil && !t.lfs().has(object) {
			err = fs.ErrNotExist
		}
		if err != nil {
			return fmt.Errorf("%w for %s: see that %s has it, with `git lfs fetch` or `git lfs push`: %w", ErrNoLFSObject, name, gitrepo.Shown(t.source()), err)
		}
	}
	return nil
}

// ErrNoLFSObject reports a pointer whose object cannot be had.
var ErrNoLFSObject = errors.New("there is no LFS object")

// ImportLFS copies in, from another repository, the objects of the pointers that tips reach and `have` does not.
func (m *Mirror) ImportLFS(ctx context.Context, gitDir string, tips, have []string) error {
	theirs := lfsStore(filepath.Join(gitDir, "lfs", "objects"))
	if !exists(string(theirs), ".") {
		return nil
	}
	objects, err := m.pointedAt(ctx, tips, have)
	for _, object := range objects {
		if theirs.has(object) {
			err = errors.Join(err, m.lfs().take(theirs, object))
		}
	}
	return err
}

// sendLFS gives the workspace's repository the objects of the pointers that commits add to the target. It must
// come before any ref there points at them. An object that the mirror lacks was never this host's to send.
func (t *Target) sendLFS(ctx context.Context, commits ...string) error {
	if !t.UsesLFS() || len(commits) == 0 {
		return nil
	}
	objects, err := t.pointedAt(ctx, commits, nil, "--not", "--glob=refs/targets/*")
	objects = slices.DeleteFunc(objects, func(object string) bool { return !t.lfs().has(object) })
	for some := range slices.Chunk(objects, pathsAtOnce) {
		if t.Remote() {
			err = errors.Join(err, t.runLFS(ctx, t.Info.PushURL, commits[0], slices.Concat([]string{"push", "--object-id", lfsRemote}, some)))
			continue
		}
		for _, object := range some {
			err = errors.Join(err, t.ownLFS().take(t.lfs(), object))
		}
	}
	if err != nil {
		return fmt.Errorf("send LFS objects: %w", err)
	}
	return nil
}

// pushedCommits picks the commits out of the arguments of a push.
func pushedCommits(args []string) (commits []string) {
	for _, arg := range args {
		if commit, _, _ := strings.Cut(strings.TrimPrefix(arg, "+"), ":"); IsObjectID(commit) {
			commits = append(commits, commit)
		}
	}
	return commits
}

// runLFS runs git-lfs against a remote. An agent can write .lfsconfig, so it never says where the host's credentials go.
func (t *Target) runLFS(ctx context.Context, url, commit string, args []string) error {
	if named, _ := t.Git.Run(ctx, "config", "--no-includes", "--blob", commit+":.lfsconfig", "lfs.url"); named != "" && t.config["lfs.url"] == "" {
		return errors.New(".lfsconfig names an LFS server, and the lane host takes that only from git's config: set lfs.url there")
	}
	ctx, cancel := context.WithTimeout(ctx, networkLimit)
	defer cancel()
	return t.transport.Do(ctx, slices.Concat([]string{"-c", "remote." + lfsRemote + ".url=" + url, "lfs"}, args)...)
}
