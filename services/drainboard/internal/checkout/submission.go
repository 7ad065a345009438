package checkout

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/gitrepo"
)

// submissionRefs is where people's commits are kept in a workspace's repository, each under its own id.
const submissionRefs = "refs/drainboard/submissions/"

// namedChanges is how many uncommitted files a refusal names.
const namedChanges = 20

// Resolve returns the commit that a revision names in the repository of a folder, or "" if there is none.
func Resolve(ctx context.Context, dir, revision string) string {
	commit, _ := gitrepo.Git{Dir: dir}.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	return commit
}

// RequireClean refuses a checkout with changes that its HEAD does not hold, and names them.
func (c *Checkout) RequireClean(ctx context.Context) error {
	entries, err := gitrepo.Git{Dir: c.Dir}.List(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal")
	if err != nil || len(entries) == 0 {
		return err
	}
	var paths []string
	for _, entry := range entries[:min(len(entries), namedChanges)] {
		paths = append(paths, entry[len("XY "):])
	}
	if more := len(entries) - len(paths); more > 0 {
		paths = append(paths, fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("%s has uncommitted changes (%s): commit or remove them, and submit again", c.Dir, strings.Join(paths, ", "))
}

// Publish puts a commit from the repository of a folder into a workspace's repository, under a ref of its own.
// It refuses one that shares no history with the target, so that another project's is never pushed there.
func Publish(ctx context.Context, workspace *v1.Workspace, dir, commit string) error {
	repository, err := gitrepo.Inspect(ctx, workspace)
	if err != nil {
		return err
	}
	git := gitrepo.Git{Dir: dir}
	tip, err := fetch(ctx, git, repository, targetRef(repository, workspace))
	if err != nil {
		return err
	}
	if related, err := git.Test(ctx, "merge-base", tip, commit); err != nil {
		return err
	} else if !related {
		return fmt.Errorf("commit %s shares no history with %s of %s: submit from a clone of that repository", commit, repository.Target, gitrepo.Shown(source(repository)))
	}
	destination := cmp.Or(repository.PushURL, repository.Root)
	if err := git.Do(ctx, "push", "--no-follow-tags", "--", destination, commit+":"+submissionRefs+commit); err != nil {
		return fmt.Errorf("push the commit to %s: %w", gitrepo.Shown(destination), err)
	}
	return nil
}
