package checkout

import (
	"cmp"
	"context"
	"fmt"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/gitrepo"
)

// source is the repository that holds the target and the work of runs.
func source(repository gitrepo.Info) string { return cmp.Or(repository.FetchURL, repository.Root) }

// targetRef is the target, or the branch that it is yet to be made from.
func targetRef(repository gitrepo.Info, workspace *v1.Workspace) string {
	if repository.TargetExists {
		return "refs/heads/" + repository.Target
	}
	return "refs/heads/" + workspace.GetBase()
}

// fetch returns the commit at a ref of the source. It moves no local ref.
func fetch(ctx context.Context, git gitrepo.Git, repository gitrepo.Info, ref string) (string, error) {
	if err := git.Do(ctx, "fetch", "--no-tags", "--", source(repository), ref); err != nil {
		return "", fmt.Errorf("fetch %s from %s: %w", ref, gitrepo.Shown(source(repository)), err)
	}
	return git.Run(ctx, "rev-parse", "FETCH_HEAD")
}
