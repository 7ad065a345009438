package assignment

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/lane"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
	"github.com/drainboard/drainboard/services/lanemanager/internal/workspace"
)

// fetchLimit bounds the fetch of one submodule.
const fetchLimit = 30 * time.Minute

// fetchScript takes an object format, a commit and sources. The protocols are those that run no program of the
// URL's choosing. A server that gives no commit by its id is asked for its branches and tags.
const fetchScript = `export GIT_ALLOW_PROTOCOL=file:git:http:https:ssh GIT_NO_LAZY_FETCH=1 GIT_DIR=.
export GIT_TERMINAL_PROMPT=0 GCM_INTERACTIVE=never SSH_ASKPASS_REQUIRE=never
git init --quiet --bare --template= --object-format="$1" || exit
commit=$2
shift 2
fetch() { git -c http.lowSpeedLimit=1 -c http.lowSpeedTime=120 fetch --quiet --no-tags --no-auto-gc --no-recurse-submodules "$@"; }
for source; do
	fetch --depth=1 -- "$source" "$commit" || fetch -- "$source" '+refs/heads/*:refs/heads/*' '+refs/tags/*:refs/tags/*'
	git rev-list --objects --quiet --no-walk "$commit^{commit}" -- 2>/dev/null && exit
done
exit 1`

var errUnfetched = errors.New("push it there, check it out in the workspace's checkout, or give lanes a way to read it")

// Submodules returns those of a lane. They are fetched by a command that is confined like the lane's own, and has
// the same variables, so no .gitmodules can make the host read what the lane could not.
func (s *Shell) Submodules(target *mirror.Target, l *lane.Lane) lane.Submodules {
	return lane.Submodules{Lane: l, Target: target, Fetch: func(ctx context.Context, dir, commit string, sources []string) error {
		fetcher := *s
		fetcher.Dir, fetcher.target, fetcher.MaxRuntime = dir, target, fetchLimit
		result, err := fetcher.Check(ctx, "the fetch of a submodule", fetchScript, append([]string{target.Info.ObjectFormat, commit}, sources...)...)
		if Failed(result) {
			return fmt.Errorf("commit %s cannot be fetched from %s: %w: %s", commit, sources[len(sources)-1], errUnfetched, bytes.TrimSpace(result.GetOutput()))
		}
		return err
	}}
}

// unready says who is at fault when a lane lacks a submodule or an LFS file. At the tip it is the workspace.
// Elsewhere it may be one card's work, and so counts as a failed set-up.
func (s *Shell) unready(start lane.Start, err error) (*fleetv1.CommandResult, error) {
	switch {
	case !errors.Is(err, errUnfetched) && !errors.Is(err, mirror.ErrNoLFSObject):
		return nil, err
	case start.Files() == start.Tip:
		return nil, &workspace.UnusableError{Cause: err}
	}
	cause := s.Assignment.Secrets().Text(err.Error())
	s.Assignment.Log.Note("%s", cause)
	return &fleetv1.CommandResult{ExitStatus: 1, Output: []byte(cause)}, nil
}
