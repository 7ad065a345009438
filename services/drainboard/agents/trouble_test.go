//go:build agents

package agents

import (
	"testing"
	"time"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	"github.com/drainboard/drainboard/pkg/drainboardtest/model"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func authRequired(c *v1.Card) bool { return c.GetState() == v1.CardState_CARD_STATE_AUTH_REQUIRED }

// wantSpared checks that a card had one run, which ended for the cause and spent no attempt.
func wantSpared(t *testing.T, b *bench, runs []*v1.Run, cause v1.Cause) {
	t.Helper()
	if c := b.Card(runs[0].GetCard()); len(runs) != 1 || runs[0].GetOutcome().GetCause() != cause || c.GetFailures() != 0 {
		t.Fatalf("after %d runs: %v", len(runs), c)
	}
}

func TestRejectedKeyIsAuthRequiredWithoutEveryRetry(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, p program) {
		b := newBench(t, p)
		b.model.Play(model.Step{Refusal: model.BadKey})

		wantSpared(t, b, b.finish(t, b.Add("card"), authRequired), v1.Cause_CAUSE_CREDENTIAL)

		// Claude Code would make eleven, over three minutes.
		if requests := len(b.model.Requests()); requests == 0 || requests > 6 {
			t.Errorf("it made %d requests", requests)
		}
	})
}

func TestMissingKeyIsAuthRequired(t *testing.T) {
	t.Parallel()
	for _, p := range []program{claude, codex, gemini} {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, p, p.credential+"=")

			wantSpared(t, b, b.finish(t, b.Add("card"), authRequired), v1.Cause_CAUSE_CREDENTIAL)
		})
	}
}

var limited = drainboardtest.Waiting(v1.WaitReason_WAIT_REASON_USAGE_LIMIT)

func TestUsageLimitPausesTheAgentAndKeepsTheWork(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, p program) {
		variables := map[string][]string{"claude": {"ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=" + key}}[p.name]
		b := newBench(t, p, variables...)
		b.model.Play(model.Step{Shell: "echo begun > begun"}, model.Step{Refusal: model.UsageLimit})

		runs := b.finish(t, b.Add("card"), limited)

		wantSpared(t, b, runs, v1.Cause_CAUSE_USAGE_LIMIT)
		outcome := runs[0].GetOutcome()
		if !b.Repo.Has(outcome.GetCommit(), "begun") || outcome.GetUsage().GetCost() == 0 {
			t.Errorf("got %v", outcome)
		}
		// Only these say when it lifts.
		off := time.Until(outcome.GetResetTime().AsTime()) - model.LimitLasts
		if (p.name == "claude" || p.name == "codex") && off.Abs() > 5*time.Minute {
			t.Errorf("it lifts at %v", outcome.GetResetTime())
		}
	})
}

func TestProgramRetriesAnOverloadByItself(t *testing.T) {
	t.Parallel()
	for _, p := range []program{claude, codex, openCode} {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, p)
			b.model.Play(model.Step{Refusal: model.Overloaded}, model.Step{Refusal: model.RateLimit}, model.Step{Shell: "touch answer"}, model.Step{Text: "Done."})

			if runs := b.finish(t, b.Add("card"), drainboardtest.Delivered); len(runs) != 1 {
				t.Errorf("it took %d runs", len(runs))
			}
		})
	}
}

func TestRefusedArgumentPausesTheAgent(t *testing.T) {
	t.Parallel()
	for _, p := range []program{claude, codex, gemini, openCode} {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, p)
			b.Apply(func(plan *v1.Plan) { plan.GetAgents()[0].Args = []string{"--no-such-flag"} })

			wantSpared(t, b, b.finish(t, b.Add("card"), drainboardtest.Ended), v1.Cause_CAUSE_PROGRAM_MISSING)
		})
	}
}
