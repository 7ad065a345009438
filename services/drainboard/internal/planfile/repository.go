package planfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Repository turns a repository as typed in a folder into what a server needs: a URL as it is, or an
// absolute path without symbolic links. Nothing at all is the folder itself.
func Repository(dir, typed string) (string, error) {
	first, rest, _ := strings.Cut(typed, "/")
	switch {
	case strings.Contains(first, ":"):
		return typed, nil
	case first == "~":
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("expand ~: %w", err)
		}
		typed = filepath.Join(home, rest)
	case !filepath.IsAbs(typed):
		// Not Join, which would take a .. back across a symbolic link.
		typed = dir + "/" + typed
	}
	if !filepath.IsAbs(typed) {
		current, err := os.Getwd()
		if err != nil {
			return "", fmt.Errorf("find the current folder: %w", err)
		}
		typed = current + "/" + typed
	}
	// A path that is not here may be on the lane host.
	if resolved, err := filepath.EvalSymlinks(typed); err == nil {
		return resolved, nil
	}
	return filepath.Clean(typed), nil
}
