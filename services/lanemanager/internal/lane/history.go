package lane

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// history is what an agent's refs point at. It is read from the files, so that none of the agent's config takes effect.
type history struct {
	// parents are HEAD and whatever is being merged into it. There are none if HEAD has no commit.
	parents []string
	// sides are its branches, tags, stashes and other worktrees, by a name that is valid in a ref.
	sides map[string]string
}

// readHistory leaves out the tags that the lane was given.
func readHistory(gitDir string, given map[string]string) history {
	refs := readRefs(gitDir)
	maps.DeleteFunc(refs, func(ref, object string) bool { return given[ref] == object })
	h := history{sides: map[string]string{}}
	head := mirror.ReadLine(gitDir, "HEAD")
	if branch, symbolic := strings.CutPrefix(head, "ref: "); symbolic {
		head = refs[branch]
	}
	if mirror.IsObjectID(head) {
		h.parents = append([]string{head}, slices.DeleteFunc(strings.Fields(mirror.ReadText(gitDir, "MERGE_HEAD")), func(word string) bool {
			return !mirror.IsObjectID(word)
		})...)
	}
	for ref, object := range refs {
		if name := strings.TrimPrefix(ref, "refs/"); strings.HasPrefix(name, "heads/") || strings.HasPrefix(name, "tags/") {
			h.add(name, object)
		}
	}
	stashes := []string{refs["refs/stash"]}
	for _, line := range slices.Backward(strings.Split(mirror.ReadText(gitDir, "logs", "refs", "stash"), "\n")) {
		if words := strings.Fields(line); len(words) > 1 {
			stashes = append(stashes, words[1])
		}
	}
	for i, stash := range slices.Compact(stashes) {
		h.add(fmt.Sprintf("stash/%d", i), stash)
	}
	worktrees, _ := os.ReadDir(path.Join(gitDir, "worktrees"))
	for _, worktree := range worktrees {
		h.add("worktrees/"+worktree.Name(), mirror.ReadLine(gitDir, "worktrees", worktree.Name(), "HEAD"))
	}
	return h
}

// add flattens a name to kind/name, so that no two can clash as a file and a directory.
func (h history) add(name, object string) {
	if !mirror.IsObjectID(object) {
		return
	}
	kind, rest, _ := strings.Cut(name, "/")
	for name = kind + "/" + mirror.RefName(rest); h.sides[name] != ""; {
		name += "_"
	}
	h.sides[name] = object
}

func readPackedRefs(file string) map[string]string {
	refs := map[string]string{}
	for line := range strings.SplitSeq(mirror.ReadText(file), "\n") {
		if object, ref, _ := strings.Cut(line, " "); mirror.IsObjectID(object) {
			refs[ref] = object
		}
	}
	return refs
}

func readRefs(gitDir string) map[string]string {
	refs := readPackedRefs(path.Join(gitDir, "packed-refs"))
	_ = fs.WalkDir(os.DirFS(gitDir), "refs", func(ref string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(ref, ".lock") {
			refs[ref] = mirror.ReadLine(gitDir, ref)
		}
		return nil
	})
	return refs
}
