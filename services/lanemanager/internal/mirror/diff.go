package mirror

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/gitrepo"
)

const (
	patchLimit = 4 << 20
	// pathsAtOnce keeps a command line well under the system's limit.
	pathsAtOnce = 100
	// GitlinkMode marks a submodule's entry.
	GitlinkMode = "160000"
)

// Change is one path that differs.
type Change struct {
	// Status is git's letter: A, D, M, T or U.
	Status byte
	Path   string
	// Mode and Object are the path's new ones, and all zeros if it is deleted.
	Mode, Object string
	OldMode      string
}

// IndexEntries makes changes into input for `update-index -z --index-info`.
func IndexEntries(changes []Change) string {
	var entries strings.Builder
	for _, c := range changes {
		entries.WriteString(c.Mode + " " + c.Object + "\t" + c.Path + "\x00")
	}
	return entries.String()
}

// ParseChanges reads the output of one of git's diff commands with --raw -z.
func ParseChanges(fields []string, err error) ([]Change, error) {
	var changes []Change
	for ; len(fields) >= 2; fields = fields[2:] {
		if words := strings.Fields(fields[0]); len(words) == 5 {
			changes = append(changes, Change{Status: words[4][0], Path: fields[1], Mode: words[1], Object: words[3], OldMode: words[0][1:]})
		}
	}
	return changes, err
}

// changesOf lists the paths that a move changes.
func (m *Mirror) changesOf(ctx context.Context, move *v1.Permit) ([]Change, error) {
	work := Work{Base: move.GetOldCommit(), Commit: move.GetNewCommit()}
	if changes, ok := m.changes.Get(work); ok {
		return changes, nil
	}
	changes, err := ParseChanges(m.Git.List(ctx, "diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none", work.Base, work.Commit))
	if err == nil {
		m.changes.Add(work, changes)
	}
	return changes, err
}

// Diff returns every path that work changes, and the start of its patch.
func (m *Mirror) Diff(ctx context.Context, work Work) ([][]byte, *v1.Diff, error) {
	var out diffOutput
	err := m.Git.Stream(ctx, &out, "diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none", "--patch", "--binary", work.Base, work.Commit)
	diff := &v1.Diff{Patch: out.patch[:min(len(out.patch), patchLimit)], Truncated: len(out.patch) > patchLimit}
	if diff.GetTruncated() {
		err = nil
	}
	changes, err := ParseChanges(strings.Split(string(out.raw), "\x00"), err)
	if err != nil {
		return nil, nil, err
	}
	m.changes.Add(work, changes)
	paths := make([][]byte, len(changes))
	for i, change := range changes {
		paths[i] = []byte(change.Path)
	}
	return paths, diff, nil
}

// diffOutput splits git's output at the empty field that ends the list of paths, and stops git once it has enough.
type diffOutput struct{ raw, patch []byte }

func (d *diffOutput) Write(p []byte) (int, error) {
	if d.patch != nil {
		if d.patch = append(d.patch, p...); len(d.patch) > patchLimit {
			return 0, errors.New("the patch is long enough")
		}
		return len(p), nil
	}
	from := max(0, len(d.raw)-1)
	d.raw = append(d.raw, p...)
	if i := bytes.Index(d.raw[from:], []byte{0, 0}); i >= 0 {
		d.raw, d.patch = d.raw[:from+i], append([]byte{}, d.raw[from+i+2:]...)
	}
	return len(p), nil
}

// HasPath reports whether a file or directory is in a commit.
func (m *Mirror) HasPath(ctx context.Context, commit, name string) (bool, error) {
	entry, err := m.Git.Run(ctx, "--literal-pathspecs", "ls-tree", commit, "--", path.Clean(name))
	return entry != "", err
}

// Marked returns those of paths that have conflict markers in a commit.
func (m *Mirror) Marked(ctx context.Context, commit string, paths []string) ([]string, error) {
	var marked []string
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(paths))), pathsAtOnce) {
		args := []string{"--literal-pathspecs", "grep", "--no-color", "-I", "-l", "-z", "-E", "^(<{7,}|>{7,}) ", commit, "--"}
		found, err := m.Git.List(ctx, append(args, some...)...)
		if err != nil && gitrepo.Status(err) != 1 {
			return nil, err
		}
		for _, name := range found {
			marked = append(marked, strings.TrimPrefix(name, commit+":"))
		}
	}
	return marked, nil
}
