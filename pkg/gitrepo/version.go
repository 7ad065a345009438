package gitrepo

import (
	"context"
	"fmt"
)

// The oldest git that can merge without a work tree.
const (
	minimumMajor, minimumMinor = 2, 38
	minimumVersion             = "2.38"
)

// Version returns git's version, such as 2.39, and an error if git is missing or too old.
func (g Git) Version(ctx context.Context) (string, error) {
	g.Dir = ""
	out, err := g.Run(ctx, "version")
	if err != nil {
		return "", err
	}
	var major, minor int
	if _, err := fmt.Sscanf(out, "git version %d.%d", &major, &minor); err != nil {
		return "", fmt.Errorf("git calls itself %q: install git %s or later", out, minimumVersion)
	}
	version := fmt.Sprintf("%d.%d", major, minor)
	if major < minimumMajor || major == minimumMajor && minor < minimumMinor {
		return version, fmt.Errorf("git %s is too old: install git %s or later", version, minimumVersion)
	}
	return version, nil
}
