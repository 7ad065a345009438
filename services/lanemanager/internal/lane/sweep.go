package lane

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// sweeper removes all but the tracked files and the cache. Unlike `git clean`, it also removes nested
// repositories, special files and directories that were made read-only. It never follows a link.
type sweeper struct {
	root    string
	tracked map[string]bool
	cache   Paths
}

func sweep(root string, tracked []string, cache Paths) error {
	s := sweeper{root: root, tracked: make(map[string]bool, len(tracked)), cache: cache}
	for _, name := range tracked {
		s.tracked[name] = true
	}
	_, err := s.directory("")
	return err
}

// Remove deletes a directory that commands have written to, if there is one, even where they made it read-only.
func Remove(dir string) error {
	if err := sweep(dir, nil, nil); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return removeIfAny(dir)
}

// directory sweeps the directory whose entries' names start with prefix, and reports whether any is left.
func (s sweeper) directory(prefix string) (bool, error) {
	const ownerAccess = 0o700
	dir := filepath.Join(s.root, prefix)
	if stat, err := os.Lstat(dir); err == nil && stat.Mode().Perm()&ownerAccess != ownerAccess {
		if err := os.Chmod(dir, 0o755); err != nil {
			return false, err
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return false, err
	}
	anyLeft := false
	for _, entry := range entries {
		name := prefix + entry.Name()
		keep, err := s.keeps(name, entry)
		if err == nil && !keep {
			err = os.Remove(filepath.Join(s.root, name))
		}
		if err != nil {
			return false, err
		}
		anyLeft = anyLeft || keep
	}
	return anyLeft, nil
}

func (s sweeper) keeps(name string, entry fs.DirEntry) (bool, error) {
	switch {
	case s.tracked[name] && entry.Type()&^fs.ModeSymlink == 0:
		return true, nil
	case name == ".git":
		s.cache = nil
	case s.cache.match(name):
		return true, nil
	}
	if entry.IsDir() {
		return s.directory(name + "/")
	}
	return false, nil
}
