package gitrepo

import (
	"errors"
	"fmt"
	"strings"
)

// stderrLimit keeps a talkative hook from filling a card's message. The end is kept, since the cause comes last.
const stderrLimit = 4 << 10

// Error is a git command that ran and failed.
type Error struct {
	// Verb is the subcommand, such as fetch.
	Verb string
	// Status is the exit status, or -1 if a signal ended it.
	Status int
	// Stderr is the end of what git said, as valid UTF-8.
	Stderr string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s exited with status %d", e.Verb, e.Status)
	}
	return fmt.Sprintf("git %s: %s", e.Verb, e.Stderr)
}

// Status returns the exit status of the git command that err reports, or 0 if it reports none.
func Status(err error) int {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Status
	}
	return 0
}

func verb(args []string) string {
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || args[i-1] != "-c") {
			return arg
		}
	}
	return strings.Join(args, " ")
}

func readable(stderr string) string {
	stderr = stderr[max(0, len(stderr)-stderrLimit):]
	return strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(stderr, "\x00", ""), "\uFFFD"))
}
