package lane

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"
)

// Copy copies paths from a checkout into the lane, and returns those that match nothing there.
// It replaces no file that the lane has, and writes nothing outside it.
func (l *Lane) Copy(checkout string, paths Paths) (missing []string, err error) {
	if checkout == "" || len(paths) == 0 {
		return paths, nil
	}
	lane, err := os.OpenRoot(l.Dir())
	if err != nil {
		return nil, err
	}
	defer lane.Close()
	source := os.DirFS(checkout)
	for _, pattern := range paths {
		matches := []string{pattern}
		if _, err := fs.Stat(source, pattern); err != nil {
			// A pattern that is not valid matches nothing.
			matches, _ = doublestar.Glob(source, pattern, doublestar.WithNoFollow())
		}
		if len(matches) == 0 {
			missing = append(missing, pattern)
		}
		for _, match := range matches {
			if err := copyTree(checkout, match, lane); err != nil {
				return nil, fmt.Errorf("copy %s into the lane: %w", match, err)
			}
		}
	}
	return missing, nil
}

// copyTree follows a link at the top, as a .env often is, and copies those further down as links.
func copyTree(checkout, top string, lane *os.Root) error {
	return fs.WalkDir(os.DirFS(checkout), top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type()&^fs.ModeSymlink != 0:
			return nil
		}
		if err = lane.MkdirAll(path.Dir(name), 0o755); err == nil {
			err = copyEntry(filepath.Join(checkout, name), entry, lane, name)
		}
		if errors.Is(err, fs.ErrExist) {
			return nil
		}
		return err
	})
}

func copyEntry(from string, entry fs.DirEntry, lane *os.Root, name string) error {
	if entry.Type() == fs.ModeSymlink {
		destination, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return lane.Symlink(destination, name)
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := lane.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}
