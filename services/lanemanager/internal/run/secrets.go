package run

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drainboard/drainboard/services/lanemanager/internal/lane"
)

// refuseSecrets fails if captured work would take a secret into the repository. One that the lane's commits
// had from the start is no secret of this run's. Nor is the run's token, which ends with the run.
func (r *run) refuseSecrets(ctx context.Context, captured lane.Captured) error {
	variables := map[string]string{}
	for name, secrets := range r.SecretVariables() {
		for _, mark := range secrets.Marks() {
			variables[mark] = name
		}
	}
	if len(variables) == 0 {
		return nil
	}
	start := r.record.Handover.Start
	tips := append(slices.Collect(maps.Values(captured.Sides)), captured.Work.Commit)
	leaked, err := r.workspace.Target.Introduced(ctx, slices.Collect(maps.Keys(variables)), tips, []string{start.Head, start.Tip})
	if err != nil || len(leaked) == 0 {
		return err
	}
	var names []string
	for _, mark := range leaked {
		names = append(names, variables[mark])
	}
	slices.Sort(names)
	return fmt.Errorf("it holds the value of %s, so none of it was put in the repository: if that is no secret, take it out of `env` and set it in the command",
		strings.Join(slices.Compact(names), " and "))
}

// maskObservation covers all that is free text. Paths, refs and commits are judged, so they stay exact.
// The output of commands comes masked from their supervisors.
func (r *run) maskObservation() {
	secrets, seen := r.Secrets(), r.seen
	seen.Declaration = secrets.Bytes(seen.GetDeclaration())
	secrets.Message(seen.GetFault())
	secrets.Message(seen.GetDiff())
	if report := seen.GetReport(); report != nil {
		report.LastWords, report.Message = secrets.Text(report.GetLastWords()), secrets.Text(report.GetMessage())
	}
}
