package lane

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// lfsSettings have a lane's own git use LFS whatever the user's config says. It finds the mirror's objects by itself.
const lfsSettings = "[filter \"lfs\"]\n\trequired = true\n\tprocess = git-lfs filter-process\n[lfs]\n\tstorage = lfs\n"

// fillPointers puts the real files in the place of LFS pointers. A recycled lane has most of them already.
func (l *Lane) fillPointers(ctx context.Context, target *mirror.Target, start Start) error {
	if !l.mirror.UsesLFS() {
		return nil
	}
	names, err := l.git().List(ctx, "ls-files", "-z", ":(attr:filter=lfs)")
	objects := map[string]string{}
	for _, name := range names {
		if stamp := l.stamp(name); stamp.Mode.IsRegular() && stamp.Size < mirror.PointerLimit {
			if object := mirror.PointedAt(mirror.ReadText(l.Dir(), name)); object != "" {
				objects[name] = object
			}
		}
	}
	if err != nil || len(objects) == 0 {
		return err
	}
	commits := []string{start.Head}
	if start.Tree != "" {
		commits = append(commits, start.Tip)
	}
	if err := target.ObtainLFS(ctx, objects, commits...); err != nil {
		return err
	}
	// Git writes no file that it takes to be up to date.
	for name := range objects {
		if err := removeIfAny(l.path(name)); err != nil {
			return err
		}
	}
	// A URL that leads nowhere overrides the lane's .lfsconfig, so that the filter can fetch nothing on an agent's word.
	return l.git().Input(strings.Join(slices.Collect(maps.Keys(objects)), "\x00")+"\x00").Do(ctx,
		"-c", "filter.lfs.process=git-lfs filter-process", "-c", "lfs.url=file:///dev/null", "checkout-index", "--index", "-z", "--stdin")
}
