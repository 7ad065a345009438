package landing

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/drainboard/drainboard/pkg/forge"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/assignment"
)

// These bound what one round of feedback takes from a forge.
const (
	mostFailedChecks = 20
	longestObjection = 16 << 10
)

// standing is what checks and reviewers say of a pull request. Its PullRequest counts the reviews as heard.
type standing struct {
	*fleetv1.ForgeObservation
	// digest changes when something does that may let the forge merge.
	digest string
}

func (s standing) objected() bool { return len(s.GetFailedChecks())+len(s.GetReviews()) > 0 }

func readStanding(ctx context.Context, a *assignment.Assignment, f forge.Forge, now *forge.PullRequest, known *v1.PullRequest) (standing, error) {
	checks, err := f.Checks(ctx, now)
	if err != nil {
		return standing{}, fmt.Errorf("read the checks of %s: %w", now.URL, err)
	}
	reviews, err := f.Reviews(ctx, now.Number)
	if err != nil {
		return standing{}, fmt.Errorf("read the reviews of %s: %w", now.URL, err)
	}
	objection := func(id, name, text, url string) *fleetv1.Objection {
		text = sayable(a, text)
		return &fleetv1.Objection{Id: id, Name: sayable(a, name), Text: assignment.Text(text[:min(len(text), longestObjection)]), Url: sayable(a, url)}
	}
	seen, facts := &fleetv1.ForgeObservation{PullRequest: proto.CloneOf(known)}, []string{now.Head, now.Readiness}
	for _, check := range checks {
		if check.Done {
			facts = append(facts, fmt.Sprint(check))
		}
		if check.Failed && len(seen.GetFailedChecks()) < mostFailedChecks {
			seen.FailedChecks = append(seen.FailedChecks, objection("", check.Name, check.Text, check.URL))
		}
	}
	for _, review := range reviews {
		if facts = append(facts, fmt.Sprint(review.ID, review.Approves)); !review.Approves && !slices.Contains(known.GetHeardReviews(), review.ID) {
			seen.Reviews = append(seen.Reviews, objection(review.ID, review.Author, review.Text, review.URL))
			seen.PullRequest.HeardReviews = append(seen.PullRequest.HeardReviews, review.ID)
		}
	}
	slices.Sort(facts)
	return standing{seen, fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, facts)))}, nil
}
