//go:build agents

package agents

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	"github.com/drainboard/drainboard/pkg/drainboardtest/model"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// requestCost is that of one scripted reply, at the default price and at those of the models that state a cost.
const requestCost = (model.InputTokens*3 + model.CachedTokens*0.3 + model.OutputTokens*15) / 1e6

func TestProgramLandsACardAfterRepairingItInTheSameConversation(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, p program) {
		b := newBench(t, p)
		b.model.Play(
			model.Step{Thought: "A file is wanted.", Shell: "echo wrong > answer && git add answer && git commit -qm 'First try' && echo " + key},
			model.Step{Shell: "echo '401 Unauthorized: you have hit your usage limit' >&2; exit 3"},
			model.Step{Tool: "add_comment", Arguments: map[string]any{"text": "Hello from the lane"}},
			model.Step{Text: "The first round is over."},
			model.Step{Shell: "echo right > answer && git commit -qam 'Second try'"},
			model.Step{Text: "It is repaired."},
		)
		card := b.Add("card", drainboardtest.Command(`grep right answer || { echo "the answer is $(cat answer)"; false; }`),
			func(c *v1.Card) { c.Prompt = "/usage is a word in the task" })

		runs := b.finish(t, card, drainboardtest.Delivered)

		wantText(t, "the history", b.Repo.Git("log", "--format=%s", "main"), "First try", "Second try")
		if files := b.Repo.Git("ls-tree", "-r", "--name-only", "main"); files != "README.md\nanswer" || len(runs) != 2 {
			t.Fatalf("%d runs landed %q", len(runs), files)
		}
		comments := must(b.Server.ListComments(t.Context(), &v1.ListCommentsRequest{Board: b.Key, Card: card}))(t)
		wantText(t, "the comments", comments.String(), "Hello from the lane")
		first, second := runs[0].GetOutcome(), runs[1].GetOutcome()
		if first.GetCause() != v1.Cause_CAUSE_CRITERION_FAILED || second.GetDeclaration().GetSummary() != "It is repaired." {
			t.Errorf("the runs ended in %v and %v", first, second)
		}
		if held := second.GetConversation(); held.GetId() != first.GetConversation().GetId() || held.GetRounds() != 2 || held.GetRestarted() != "" {
			t.Errorf("the conversations were %v and %v", first.GetConversation(), held)
		}
		requests := b.model.Requests()
		wantText(t, "the first request", requests[0], "/usage is a word in the task")
		wantText(t, "the second round's request", requests[4], "The first round is over.", "the answer is wrong")
		if told := strings.Count(requests[4], "/usage is a word in the task"); told != 1 {
			t.Errorf("the card was told %d times", told)
		}
		wantUsage(t, p, first.GetUsage(), 4)
		wantUsage(t, p, second.GetUsage(), 2)
		wantActivities(t, b, runs[0])
		for path, content := range b.files {
			if now := string(must(os.ReadFile(path))(t)); now != content {
				t.Errorf("%s was changed to:\n%s", path, now)
			}
		}
	})
}

func wantUsage(t *testing.T, p program, got *v1.Usage, requests int64) {
	t.Helper()
	stated := p.kind == v1.AgentKind_AGENT_KIND_CLAUDE || p.kind == v1.AgentKind_AGENT_KIND_OPENCODE
	if got.GetInputTokens() != requests*model.InputTokens || got.GetCachedTokens() != requests*model.CachedTokens ||
		got.GetOutputTokens() != requests*model.OutputTokens || math.Abs(got.GetCost()-float64(requests)*requestCost) > 1e-9 || got.GetEstimated() == stated {
		t.Errorf("%d requests used %v", requests, got)
	}
}

func wantActivities(t *testing.T, b *bench, run *v1.Run) {
	t.Helper()
	var lines strings.Builder
	for _, activity := range must(b.Server.ListActivities(t.Context(), &v1.ListActivitiesRequest{Board: b.Key, Run: run.GetId()}))(t).GetActivities() {
		lines.WriteString(activity.GetKind().String() + " " + activity.GetText() + "\n")
	}
	wantText(t, "the activities", lines.String(), "_THOUGHT", "A file is wanted.", "_ACTION", "First try", "add_comment", "_RESPONSE The first round is over.")
	if strings.Contains(lines.String()+b.LogOf(run.GetId()), key) {
		t.Errorf("the key shows in the log or in:\n%s", &lines)
	}
}

func TestBudgetStopsAProgramInMidRun(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, p program) {
		b := newBench(t, p)
		b.Apply(func(plan *v1.Plan) { plan.GetBoard().Budget = &v1.Budget{Card: requestCost / 2} })
		b.model.Play(model.Step{Shell: "true"}, model.Step{Shell: drainboardtest.NewLatch(t).Hold()})
		card := b.Add("card")

		runs := b.finish(t, card, func(c *v1.Card) bool {
			return drainboardtest.Ended(c) && c.GetWaiting().GetReason() == v1.WaitReason_WAIT_REASON_CARD_BUDGET
		})

		if outcome := runs[0].GetOutcome(); outcome.GetUsage().GetCost() < requestCost/2 || outcome.GetExitStatus() == 0 {
			t.Errorf("got %v", outcome)
		}
	})
}

func TestCodexKeepsToItsOwnSandboxWhereTheHostCannotConfine(t *testing.T) {
	t.Parallel()
	b := newBench(t, codex, "DRAINBOARD_CONFINEMENT=none")
	// The sandbox leaves /tmp open, where the checkout may be too.
	outside := must(os.MkdirTemp("/var/tmp", "drainboardtest-"))(t) + "/file" //nolint:usetesting // As above.
	t.Cleanup(func() { check(t, os.RemoveAll(filepath.Dir(outside))) })
	b.model.Play(model.Step{Shell: "touch " + drainboardtest.Quote(outside) + " || echo refused > answer; git add answer; git commit -qm Answer"}, model.Step{Text: "Done."})

	b.finish(t, b.Add("card", drainboardtest.Artifact("answer")), drainboardtest.Delivered)

	wantText(t, "the history", b.Repo.Git("log", "--format=%s", "main"), "Answer")
}

func TestProgramWorksUnderStrictLandlock(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, p program) {
		b := newBench(t, p, "DRAINBOARD_CONFINEMENT=landlock")
		b.Apply(func(plan *v1.Plan) {
			if plan.GetWorkspace().Confinement = v1.Confinement_CONFINEMENT_STRICT; p.kind == v1.AgentKind_AGENT_KIND_ACP {
				plan.GetWorkspace().Writable = []string{"~/.gemini"}
			}
		})
		b.model.Play(model.Step{Shell: "echo right > answer && git add answer && git commit -qm Answer"}, model.Step{Text: "Done."})

		b.finish(t, b.Add("card", drainboardtest.Artifact("answer")), drainboardtest.Delivered)

		wantText(t, "the history", b.Repo.Git("log", "--format=%s", "main"), "Answer")
	})
}

func TestConversationGoesOnInAnotherDirectory(t *testing.T) {
	t.Parallel()
	for _, p := range []program{claude, codex} {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, p)
			// With no repository, each run has a directory of its own.
			b.Board = drainboardtest.NewBoard(t, drainboardtest.On(b.Server), drainboardtest.NoWorkspace,
				drainboardtest.Plan(func(plan *v1.Plan) { plan.Agents = b.Plan.GetAgents() }))
			b.model.Play(model.Step{Text: "Nothing yet."}, model.Step{Shell: "touch answer"}, model.Step{Text: "Done."})

			runs := b.finish(t, b.Add("card", drainboardtest.Command("test -e answer")), drainboardtest.Delivered)

			if last := runs[len(runs)-1].GetOutcome(); last.GetConversation().GetRounds() != 2 || last.GetLane() == runs[0].GetOutcome().GetLane() {
				t.Errorf("got %v", last)
			}
		})
	}
}
