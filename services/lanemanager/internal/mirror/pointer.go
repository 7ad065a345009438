package mirror

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// PointerLimit is the size that every LFS pointer is under.
const PointerLimit = 1024

var pointerPattern = regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/v1\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize \d+\n`)

// PointedAt returns the LFS object that a file's content points at, or "" if that is no pointer.
func PointedAt(content string) string {
	if match := pointerPattern.FindStringSubmatch(content); match != nil {
		return match[1]
	}
	return ""
}

// pointedAt lists the LFS objects of the pointers that tips reach and `have` does not. more is for rev-list.
func (m *Mirror) pointedAt(ctx context.Context, tips, have []string, more ...string) ([]string, error) {
	args := []string{"rev-list", "--objects", "--no-object-names", "--filter=object:type=blob", "--filter=blob:limit=" + strconv.Itoa(PointerLimit), "--stdin"}
	small, err := m.Git.Input(revisions(tips, have)).Run(ctx, append(args, more...)...)
	if err != nil || small == "" {
		return nil, err
	}
	rest, err := m.Git.Input(small+"\n").Run(ctx, "cat-file", "--batch=%(objectsize)")
	var objects []string
	for err == nil && rest != "" {
		var header string
		header, rest, _ = strings.Cut(rest, "\n")
		size, unreadable := strconv.Atoi(header)
		if unreadable != nil || size > len(rest) {
			return nil, fmt.Errorf("git cat-file answered %q", header)
		}
		if object := PointedAt(rest[:size]); object != "" {
			objects = append(objects, object)
		}
		rest = strings.TrimPrefix(rest[size:], "\n")
	}
	return slices.Compact(slices.Sorted(slices.Values(objects))), err
}

// streamLFS writes out those of the objects that pointedAt lists which the mirror has.
func (m *Mirror) streamLFS(ctx context.Context, to io.Writer, tips, have []string) error {
	if !m.UsesLFS() {
		return nil
	}
	objects, err := m.pointedAt(ctx, tips, have)
	for _, object := range objects {
		if m.lfs().has(object) {
			err = errors.Join(err, m.lfs().read(object, to))
		}
	}
	return err
}

// lfsStore is a directory of LFS objects, as git-lfs lays it out.
type lfsStore string

func (s lfsStore) path(object string) string {
	return filepath.Join(string(s), object[:2], object[2:4], object)
}

func (s lfsStore) has(object string) bool {
	stat, err := os.Stat(s.path(object))
	return err == nil && stat.Mode().IsRegular()
}

func (s lfsStore) read(object string, to io.Writer) error {
	file, err := os.Open(s.path(object))
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

// take copies an object from another store, hashing it on the way, and returns once it is on disk.
func (s lfsStore) take(from lfsStore, object string) error {
	if s.has(object) {
		return nil
	}
	dir := filepath.Dir(s.path(object))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, "draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	sum := sha256.New()
	if err := errors.Join(from.read(object, io.MultiWriter(draft, sum)), draft.Chmod(0o644), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if fmt.Sprintf("%x", sum.Sum(nil)) != object {
		return fmt.Errorf("%s is damaged", from.path(object))
	}
	return os.Rename(draft.Name(), s.path(object))
}
