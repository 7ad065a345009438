package gitrepo_test

import (
	"testing"

	"github.com/drainboard/drainboard/pkg/gitrepo"
)

func TestShownDropsOnlyTheCredentialsOfAURL(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"https://ada:s3cr@t@example.com/o/r.git": "https://example.com/o/r.git",
		"http://token@example.com:3000/o/r":      "http://example.com:3000/o/r",
		"https://example.com/o/r@v1":             "https://example.com/o/r@v1",
		"git@example.com:o/r.git":                "git@example.com:o/r.git",
	} {
		if got := gitrepo.Shown(address); got != want {
			t.Errorf("%s is shown as %s", address, got)
		}
	}
}
