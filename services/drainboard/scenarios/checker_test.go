package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
)

// checker is a workspace's check that notes each commit which passes it.
type checker struct {
	t      *testing.T
	passed string
}

func newChecker(t *testing.T) checker {
	return checker{t: t, passed: filepath.Join(drainboardtest.Dir(t), "passed")}
}

func (c checker) runs(script string) drainboardtest.Option {
	return withCheck(fmt.Sprintf("(%s) && git rev-parse HEAD >> %s", script, drainboardtest.Quote(c.passed)))
}

// wantGreenMoves checks that every commit to which main has been moved, but for the user's own, had passed.
// It returns how many such moves there were.
func (c checker) wantGreenMoves(repo *drainboardtest.Repo, users ...string) (moves int) {
	c.t.Helper()
	passed := strings.Fields(string(must(os.ReadFile(c.passed))(c.t)))
	users = append(users, repo.Git("rev-list", "--max-parents=0", "main"))
	for commit := range strings.FieldsSeq(repo.Git("rev-list", "--walk-reflogs", "main")) {
		if slices.Contains(users, commit) {
			continue
		}
		if moves++; !slices.Contains(passed, commit) {
			c.t.Errorf("main was moved to %s, which never passed the check", commit)
		}
	}
	return moves
}

// notBoth is a check that two cards of the default agent fail only together.
func notBoth(a, b string) string { return fmt.Sprintf("! { test -e %s.txt && test -e %s.txt; }", a, b) }

// onReturn is an agent that does as the default one, and runs a script instead when its card comes back.
func onReturn(script string) drainboardtest.Option {
	return drainboardtest.Agent(`if test -e $DRAINBOARD_CARD.txt; then ` + script + `; else echo $DRAINBOARD_CARD > $DRAINBOARD_CARD.txt; fi`)
}
