package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drainboard/drainboard/pkg/gitrepo"
)

// signLimit is enough to touch a hardware key, and ends a signer that waits for a passphrase which nobody will type.
const signLimit = 30 * time.Second

// ErrUnsigned reports a signer that failed or did not answer.
var ErrUnsigned = errors.New("commit.gpgSign is set, and a commit could not be signed")

// signer is the user's way to sign commits.
type signer struct {
	// options give git the user's settings, which the mirror's config lacks.
	options []string
	limit   time.Duration
}

// signerOf returns nil if the given git config does not sign commits.
func signerOf(config map[string]string) *signer {
	if value, set := config["commit.gpgsign"]; !set || slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(value)) {
		return nil
	}
	s := &signer{limit: signLimit}
	for key, value := range config {
		if key == "user.signingkey" || strings.HasPrefix(key, "gpg.") {
			s.options = append(s.options, "-c", key+"="+value)
		}
	}
	return s
}

// run signs the commit that the arguments of commit-tree describe.
func (s *signer) run(ctx context.Context, git gitrepo.Git, args []string) (string, error) {
	bounded, cancel := context.WithTimeoutCause(ctx, s.limit, fmt.Errorf("the signer did not answer in %s, as when it waits for a passphrase", s.limit))
	defer cancel()
	commit, err := git.Run(bounded, slices.Concat(s.options, args, []string{"--gpg-sign"})...)
	if err != nil && ctx.Err() == nil {
		return "", fmt.Errorf("%w: unlock the key in an agent that the lane host can reach: %w", ErrUnsigned, err)
	}
	return commit, err
}

// Sign returns work with a signature on each commit that was made in the user's name, if the user signs commits.
// With an error, it returns work as it is.
func (t *Target) Sign(ctx context.Context, work Work) (Work, error) {
	if t.signer == nil {
		return work, nil
	}
	commits, err := t.Git.Run(ctx, "rev-list", "--topo-order", "--reverse", work.Commit, "^"+work.Base)
	if err != nil {
		return work, err
	}
	signed := Rewritten{}
	for commit := range strings.FieldsSeq(commits) {
		if signed[commit], err = t.signAgain(ctx, commit, signed); err != nil {
			return work, err
		}
	}
	return Work{Base: work.Base, Commit: signed.Of(work.Commit)}, nil
}

// signAgain returns a signed commit like the given one, on the replacements of its parents. One that is signed, or
// someone else's, stays as it is unless a parent was replaced.
func (t *Target) signAgain(ctx context.Context, commit string, signed Rewritten) (string, error) {
	var original strings.Builder
	if err := t.Git.Stream(ctx, &original, "cat-file", "commit", commit); err != nil {
		return "", err
	}
	header, message, _ := strings.Cut(original.String(), "\n\n")
	git, replace := t.authoring(), false
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		key, value, _ := strings.Cut(line, " ")
		name, rest, _ := strings.Cut(value, " <")
		email, date, _ := strings.Cut(rest, "> ")
		switch key {
		case "parent":
			parents, replace = append(parents, signed.Of(value)), replace || signed.Of(value) != value
		case "author":
			git = git.With("GIT_AUTHOR_NAME="+name, "GIT_AUTHOR_EMAIL="+email, "GIT_AUTHOR_DATE=@"+date)
		case "committer":
			replace = replace || email == t.Identity.Email && !strings.Contains(header, "\ngpgsig")
		}
	}
	if !replace {
		return commit, nil
	}
	return t.commit(ctx, git, t.signer, commit+"^{tree}", message, parents)
}
