package lane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// Start is the state of git that commands find in a lane.
type Start struct {
	// Head is checked out. Tip is where the target's branch is.
	Head, Tip string
	// Tree is set when Head and Tip conflict, to the files with their markers. Stages are the conflicts' index entries.
	Tree   string
	Stages []string
	// Merging says that Tip is being merged into Head.
	Merging bool
}

// Files is the commit or tree that the lane's files start as.
func (s Start) Files() string { return cmp.Or(s.Tree, s.Head) }

// Furnish gives a lane that was just Reset a new .git, on a branch for the card or the scout. Git ignores the private paths there.
func (l *Lane) Furnish(ctx context.Context, target *mirror.Target, start Start, card string, private Paths) error {
	l.clean = false
	if err := l.fillPointers(ctx, target, start); err != nil {
		return err
	}
	branch := "scout"
	if card != "" {
		branch = "card-" + mirror.RefName(card)
	}
	if strings.HasPrefix(target.Name()+"/", branch+"/") {
		branch += "-work"
	}
	tags, err := l.giveTags(ctx, branch, target.Name())
	if err != nil {
		return err
	}
	files := map[string]string{
		"HEAD":                    "ref: refs/heads/" + branch,
		"config":                  l.mirror.SharedSettings + lfsSettings + settings(target.Identity),
		"packed-refs":             fmt.Sprintf("%s%s refs/heads/%s\n%s refs/heads/%s", tags, start.Head, branch, start.Tip, target.Name()),
		"objects/info/alternates": l.mirror.Objects(),
		"info/exclude":            strings.Join(private.ignoreRules(), "\n"),
	}
	if boundary := mirror.ReadText(l.mirror.Dir, "shallow"); boundary != "" {
		files["shallow"] = strings.TrimSpace(boundary)
	}
	if start.Merging {
		files["MERGE_HEAD"], files["MERGE_MSG"] = start.Tip, "Merge "+target.Name()
	}
	if err := writeGitDir(l.gitDir(), l.index(), files); err != nil {
		return err
	}
	return l.stageConflicts(ctx, start)
}

// writeGitDir makes a repository out of files and a copy of an index.
func writeGitDir(gitDir, index string, files map[string]string) (err error) {
	for _, dir := range []string{"", "refs", "hooks", "info", "objects", "objects/info"} {
		err = errors.Join(err, os.Mkdir(filepath.Join(gitDir, dir), 0o755))
	}
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(gitDir, name), []byte(content+"\n"), 0o644))
	}
	return errors.Join(err, mirror.CopyIndex(index, filepath.Join(gitDir, "index")))
}

// giveTags returns the repository's tags as lines of packed-refs, apart from any that would win over a branch of the
// same name. It notes them outside the lane, since they may have changed in the repository by the time of the capture.
func (l *Lane) giveTags(ctx context.Context, branches ...string) (string, error) {
	tags, err := l.mirror.Tags(ctx)
	if err != nil {
		return "", err
	}
	var lines strings.Builder
	for ref, object := range tags {
		if !slices.Contains(branches, strings.TrimPrefix(ref, "refs/tags/")) {
			lines.WriteString(object + " " + ref + "\n")
		}
	}
	if err := removeIfAny(l.givenTags()); err != nil || lines.Len() == 0 {
		return "", err
	}
	return lines.String(), os.WriteFile(l.givenTags(), []byte(lines.String()), 0o600)
}

func (l *Lane) givenTags() string { return filepath.Join(l.home, "tags") }

func (l *Lane) agentIndex() string { return filepath.Join(l.gitDir(), "index") }

// settings leave signing to the lane-manager, since a lane cannot reach the user's key agent.
func settings(identity mirror.Identity) string {
	return fmt.Sprintf("[core]\n\tbare = false\n\tlogAllRefUpdates = true\n[gc]\n\tauto = 0\n[commit]\n\tgpgSign = false\n[user]\n\tname = %s\n\temail = %s",
		quoted(identity.Name), quoted(identity.Email))
}

// quoted makes text into a value, or a section's name, of git's config.
func quoted(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
}

// stageConflicts makes `git status` show the conflicts as it would after a merge.
func (l *Lane) stageConflicts(ctx context.Context, start Start) error {
	if len(start.Stages) == 0 {
		return nil
	}
	var removals, stages strings.Builder
	for _, stage := range start.Stages {
		_, name, _ := strings.Cut(stage, "\t")
		fmt.Fprintf(&removals, "0 %s\t%s\x00", strings.Repeat("0", len(start.Head)), name)
		stages.WriteString(stage + "\x00")
	}
	return l.git().With("GIT_INDEX_FILE="+l.agentIndex()).Input(removals.String()+stages.String()).Do(ctx, "update-index", "-z", "--index-info")
}
