package landing

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"

	"google.golang.org/protobuf/proto"

	"github.com/drainboard/drainboard/pkg/forge"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
	"github.com/drainboard/drainboard/services/lanemanager/internal/mirror"
)

// proposal is one attempt to take a candidate to the target by a pull request.
type proposal struct {
	*landing
	candidate *fleetv1.Candidate
	work      mirror.Work
	target    *mirror.Target
	forge     forge.Forge
	// proved is the commit that has passed the check.
	proved string
}

// throughForge is an attempt for a workspace with a forge.
func (l *landing) throughForge(ctx, stoppable context.Context) (err error) {
	if l.pull == nil {
		l.pull = proto.CloneOf(cmp.Or(l.task.GetForge().GetPullRequest(), &v1.PullRequest{}))
	}
	p := &proposal{landing: l, candidate: l.candidates[0], work: workOf(l.candidates[0].GetHandoff()), target: l.workspace.Target}
	if landed, err := p.settlePermit(ctx); landed || err != nil {
		return err
	}
	l.reports, l.flaky, l.pull.RefusedAt = nil, nil, ""
	if p.forge, err = l.Host.Connectors.Open(l.workspace.Settings.GetForge(), p.target.Info.FetchURL); err != nil {
		return err
	}
	if ended, err := p.recall(stoppable); ended || err != nil {
		return err
	}
	head, at, err := p.prepare(ctx, stoppable)
	if err != nil || head == "" {
		return err
	}
	if err := p.publish(stoppable, head, at); err != nil {
		return err
	}
	if l.task.GetMerge() {
		return p.merge(ctx, stoppable)
	}
	l.passed(p.result(fleetv1.LandingResult_LANDING_RESULT_PROPOSED))
	return nil
}

func (p *proposal) result(result fleetv1.LandingResult) *fleetv1.LandingReport {
	return &fleetv1.LandingReport{Result: result, Cards: []string{p.candidate.GetCard()}, Commit: p.tip}
}

// namePullRequest adds the card's pull request to the reports, however the landing ended.
func (l *landing) namePullRequest() {
	for _, seen := range l.reports {
		if l.pull.GetBranch() != "" && seen.GetForge() == nil {
			seen.Forge = &fleetv1.ForgeObservation{PullRequest: l.pull}
		}
	}
}

// recall finds out what has become of the work and its pull request, and reports whether that ends the landing.
func (p *proposal) recall(ctx context.Context) (ended bool, err error) {
	_, landed, err := compare(ctx, p.target, p.tip, p.candidate.GetHandoff())
	if err != nil {
		return false, err
	}
	was, commit := p.pull.GetState(), p.tip
	now := &forge.PullRequest{}
	if p.pull.GetNumber() != 0 {
		// One that is gone, or is in a repository that the workspace has left, is replaced.
		if now, err = p.forge.Get(ctx, p.pull.GetNumber()); forge.Status(err) == http.StatusNotFound {
			now = &forge.PullRequest{}
		} else if err != nil {
			return false, fmt.Errorf("read the pull request %s: %w", p.pull.GetUrl(), err)
		}
	}
	// An earlier round may have been merged while the agent worked on this one, which then needs its own.
	if p.pull.State = now.State; now.State == forge.Merged && p.pull.GetCandidate() == p.work.Commit && !landed {
		if landed, err = onTarget(ctx, p.target, now); err != nil {
			return false, err
		}
		if commit = now.Landed; !landed {
			p.pull.State = forge.Closed
		}
	}
	switch {
	case landed:
		p.landed(commit, p.candidate.GetCard())
	case p.pull.GetState() == forge.Closed && was != forge.Closed:
		p.reports = append(p.reports, p.result(fleetv1.LandingResult_LANDING_RESULT_CLOSED))
	default:
		return false, nil
	}
	return true, nil
}

// onTarget reports whether git shows a merged pull request on the target. One that went elsewhere counts as closed.
func onTarget(ctx context.Context, target *mirror.Target, merged *forge.PullRequest) (bool, error) {
	tip, err := target.Tip(ctx)
	if err != nil {
		return false, err
	}
	return target.IsAncestor(ctx, merged.Landed, tip)
}

// prepare checks the work, with what people have added, on top of the target. It returns the commit to push and
// where the branch is now, or no commit if the landing has its result.
func (p *proposal) prepare(ctx, stoppable context.Context) (head, at string, err error) {
	card, run := p.candidate.GetCard(), p.candidate.GetHandoff().GetRun()
	gathered, err := p.gather(stoppable)
	if err != nil {
		return "", "", err
	}
	merge, err := p.target.Merge(stoppable, p.tip, gathered.Work)
	conflict := p.result(fleetv1.LandingResult_LANDING_RESULT_CONFLICT)
	switch {
	case err != nil:
		return "", "", err
	case len(gathered.Conflicts) > 0:
		conflict.Branch, merge.Conflicts = p.pull.GetBranch(), gathered.Conflicts
		fallthrough
	case merge.Conflicted:
		conflict.Paths, p.reports = assignment.Texts(merge.Conflicts), append(p.reports, conflict)
		return "", "", nil
	case merge.Held:
		return "", "", fmt.Errorf("branch %s has been reset, and has nothing that %s lacks: delete it", p.pull.GetBranch(), p.target.Name())
	}
	merged, err := p.target.Result(stoppable, p.tip, gathered.Work, merge, mirror.Message("Bring "+card+" up to date with "+p.target.Name(), card, run))
	if err != nil {
		return "", "", err
	}
	if passed := p.pull.GetCheckedWith() == p.commands() && p.pull.GetPushedCommit() == merged; !passed && p.workspace.Settings.GetCheck() != "" {
		if s, err := p.prove(ctx, stoppable, stack{tip: p.tip, layers: []layer{{Candidate: p.candidate, commit: merged}}}); err != nil || len(s.layers) == 0 {
			return "", "", err
		}
	}
	// A head that has the target in it merges to exactly the tree that was checked, in whatever style.
	if head = gathered.Commit; p.task.GetMerge() || merge.Replayed {
		head = merged
	}
	p.proved = merged
	return head, gathered.At, nil
}

// gather also finds a branch that the board was never told of, as after a crash, so that no second one is made.
func (p *proposal) gather(ctx context.Context) (mirror.Gathered, error) {
	card, run := p.candidate.GetCard(), p.candidate.GetHandoff().GetRun()
	if p.pull.GetBranch() == "" {
		branch, at, err := p.target.Left(ctx, p.work, p.GetBoard(), card, run)
		if err != nil || branch == "" {
			return mirror.Gathered{Work: p.work}, err
		}
		p.pull.Branch, p.pull.PushedCommit, p.pull.Candidate = branch, at, p.work.Commit
	}
	return p.target.Gather(ctx, p.tip, p.work, p.pull, card, run)
}

// publish puts a commit on the card's branch, and opens or updates its pull request.
func (p *proposal) publish(ctx context.Context, head, at string) (err error) {
	if p.pull.GetBranch() == "" {
		p.pull.Branch, err = p.target.Leave(ctx, head, p.GetBoard(), p.candidate.GetCard(), p.candidate.GetHandoff().GetRun())
	} else if err = p.replace(ctx, at, head); err != nil {
		if now, unread := p.target.BranchTip(ctx, p.pull.GetBranch()); unread == nil && now != at {
			return errLookAgain
		}
	}
	if err != nil {
		return err
	}
	if p.pull.GetState() != forge.Open {
		p.pull.Number, p.pull.Url, p.pull.State, p.pull.HeardReviews = 0, "", v1.PullRequestState_PULL_REQUEST_STATE_UNSPECIFIED, nil
	}
	if p.pull.PushedCommit, p.pull.Candidate, p.pull.CheckedWith = head, p.work.Commit, ""; head == p.proved {
		p.pull.CheckedWith = p.commands()
	}
	opened, err := forge.Propose(ctx, p.forge, forge.Proposal{
		Branch: p.pull.GetBranch(), Base: p.target.Name(), Title: forge.Line(p.candidate.GetTitle()),
		Body: cardBody(p.GetBoard(), p.candidate, p.task.GetForge().GetCriteria(), p.workspace.Settings.GetCheck() != ""),
	})
	if err == nil {
		p.pull.Number, p.pull.Url, p.pull.State = opened.Number, opened.URL, forge.Open
		p.Log.Note("%s is in the pull request %s", head, opened.URL)
	}
	return err
}

// commands is a digest of what a tree must pass today.
func (p *proposal) commands() string {
	settings := p.workspace.Settings
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(settings.GetSetup()+"\x00"+settings.GetCheck())))
}

// replace moves the card's branch. What that would drop may hold a person's commits, so it is kept under a ref first.
func (p *proposal) replace(ctx context.Context, at, head string) error {
	if at != "" && !p.target.Reaches(ctx, head, []string{at}) {
		ref := mirror.RunRef(p.candidate.GetHandoff().GetRun(), "replaced/"+at)
		if err := p.target.Keep(ctx, map[string]string{ref: at}); err != nil && !errors.Is(err, mirror.ErrOnlyInMirror) {
			return err
		}
		p.Log.Note("what branch %s had is kept as %s", p.pull.GetBranch(), ref)
	}
	return p.target.Replace(ctx, p.pull.GetBranch(), at, head)
}
