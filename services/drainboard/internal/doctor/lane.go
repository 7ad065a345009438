package doctor

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/gitrepo"
	"github.com/drainboard/drainboard/pkg/glob"
)

// lane predicts what a command will find in a lane of a workspace, which may be nil.
type lane struct {
	machine    Machine
	workspace  *v1.Workspace
	repository gitrepo.Info
}

func (l lane) target() Finding {
	where := gitrepo.Shown(cmp.Or(l.repository.FetchURL, l.repository.Root))
	if !l.repository.TargetExists {
		return Find("repository", OK, "%s, where %s will be made from %s", where, l.repository.Target, l.workspace.GetBase())
	}
	return Find("repository", OK, "%s, with target %s", where, l.repository.Target)
}

// commands only warns of a file that `check` or `test` lacks, since a card may be about to add it.
func (l lane) commands(ctx context.Context) []Finding {
	var findings []Finding
	add := func(subject, command string, absent Level) {
		if command != "" {
			findings = append(findings, l.program(ctx, subject, command, absent))
		}
	}
	add("setup", l.workspace.GetSetup(), Fatal)
	add("check", l.workspace.GetCheck(), Warning)
	add("test", l.workspace.GetTest(), Warning)
	return findings
}

func (l lane) copies() []Finding {
	var findings []Finding
	for _, pattern := range l.workspace.GetCopy() {
		if l.repository.Root == "" || l.repository.Bare {
			findings = append(findings, Find("copy", Fault, "the repository has no checkout to copy %s from: make the file in `setup`", pattern))
		} else if matches, _ := doublestar.Glob(os.DirFS(l.repository.Root), path.Clean(pattern)); len(matches) == 0 {
			findings = append(findings, Find("copy", Fault, "%s is not in %s: create it, or remove it from `copy`", pattern, l.repository.Root))
		} else {
			findings = append(findings, Find("copy", OK, "%s", pattern))
		}
	}
	return findings
}

// file checks a path that a command names relative to the lane. absent is the level if it exists nowhere.
func (l lane) file(ctx context.Context, subject, typed string, mustExecute bool, absent Level) Finding {
	name := path.Clean(typed)
	switch {
	case l.workspace == nil:
		return Find(subject, Fatal, "%s is not in a lane, which is empty on a board with no repository: give its absolute path", typed)
	case !filepath.IsLocal(name):
		return Find(subject, Fatal, "%s is outside the lane, and lanes are not beside the repository: give its absolute path", typed)
	case l.repository.Target == "" || l.repository.FetchURL != "" || glob.Covers(slices.Concat(l.workspace.GetCopy(), l.workspace.GetCache()), name):
		return Find(subject, OK, "%s is left for the first run to find", typed)
	}
	git, branch := gitrepo.Git{Dir: l.repository.Root}, l.startingBranch()
	mode, err := git.Run(ctx, "ls-tree", "--format=%(objectmode)", "refs/heads/"+branch, "--", name)
	switch {
	case err != nil:
		return Find(subject, Warning, "could not look for %s on %s: %v", typed, branch, err)
	case mode == "100644" && mustExecute:
		return Find(subject, Fatal, "%s is not executable on branch %s: run `chmod +x %[1]s`, and commit that there", typed, branch)
	case mode != "":
		return Find(subject, OK, "%s is committed on %s", typed, branch)
	}
	return l.uncommitted(ctx, subject, typed, absent)
}

func (l lane) uncommitted(ctx context.Context, subject, typed string, absent Level) Finding {
	_, err := os.Lstat(filepath.Join(l.repository.Root, typed))
	ignored, _ := gitrepo.Git{Dir: l.repository.Root}.Test(ctx, "check-ignore", "--quiet", "--", typed)
	switch {
	case subject != "setup" && l.workspace.GetSetup() != "" && (err != nil || ignored):
		return Find(subject, Warning, "%s is not on branch %s: unless `setup` makes it, commit it there", typed, l.startingBranch())
	case err == nil:
		return Find(subject, Fatal, "%s is not committed on branch %s, and lanes hold only commits: commit it there, or give its absolute path",
			typed, l.startingBranch())
	}
	return Find(subject, absent, "%s is not on branch %s: commit it there, or correct the command", typed, l.startingBranch())
}

func (l lane) startingBranch() string {
	if l.repository.TargetExists {
		return l.repository.Target
	}
	return l.workspace.GetBase()
}
