package scenarios

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestAnAgentsWordIsNotAnArtifact(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Agent(`echo done; echo other > other.txt; echo '{"summary":"done","verdict":"pass"}' > "$DRAINBOARD_RESULT"`))
	schema := b.Add("schema", drainboardtest.Artifact("db/users.sql"))
	login := b.Add("login", drainboardtest.BlockedBy(schema))

	b.Drain()

	outcome := b.Card(schema).GetOutcome()
	if outcome.GetSucceeded() || outcome.ExitStatus == nil || outcome.GetExitStatus() != 0 || outcome.GetCause() != v1.Cause_CAUSE_CRITERION_FAILED {
		t.Fatalf("want exit 0 and a failed criterion, got %v", outcome)
	}
	b.WantWaiting(schema, "db/users.sql", "card retry schema")
	b.WantWaiting(login, "schema")
	if len(b.Runs(schema)) != 2 || b.Repo.Has("main", "other.txt") {
		t.Fatalf("want two attempts and nothing landed, got %v", b.Runs(schema))
	}
}

func TestAllOfAnAgentsWorkIsInTheCandidate(t *testing.T) {
	t.Parallel()
	const commit = "echo $n > $n.txt; git add $n.txt; git commit -qm $n"
	for name, script := range map[string]string{
		"no commit":      "for n in 1 2 3; do echo $n > $n.txt; done",
		"three commits":  "for n in 1 2 3; do " + commit + "; done",
		"another branch": "n=1; " + commit + "; git switch -qc other; n=2; " + commit + "; echo 3 > 3.txt",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := drainboardtest.NewBoard(t, drainboardtest.Agent(script))
			card := b.Add("card")

			b.Drain()

			b.WantDelivered(card)
			if got := b.Outcome(card).GetWriteSet(); !slices.Equal(got, []string{"1.txt", "2.txt", "3.txt"}) || b.Repo.Show("main", "3.txt") != "3" {
				t.Fatalf("the write set is %q", got)
			}
		})
	}
}

func TestARunThatChangesNothingParksUnlessItOnlyReads(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)
	tip := b.Repo.Git("rev-parse", "main")
	idle, review := b.Add("idle"), b.Add("review", drainboardtest.ReadOnly)
	after := b.Add("after", drainboardtest.BlockedBy(idle))
	b.Script(idle, "true")

	b.Drain()

	if why := b.WantWaiting(idle, "changed nothing"); why.GetReason() != v1.WaitReason_WAIT_REASON_NO_CHANGE || len(b.Runs(idle)) != 1 {
		t.Fatalf("got %v after %d runs", why, len(b.Runs(idle)))
	}
	b.WantWaiting(after, "idle")
	b.WantDelivered(review)
	if delivery := b.Card(review).GetDelivery(); delivery.GetCommit() != "" || b.Repo.Git("rev-parse", "main") != tip {
		t.Fatalf("what a read-only card wrote has landed: %v", delivery)
	}
}

func TestARunIsJudgedOnTheCriteriaThatItPinned(t *testing.T) {
	t.Parallel()
	latch := drainboardtest.NewLatch(t)
	b := drainboardtest.NewBoard(t, drainboardtest.Agent(latch.Hold()+"; echo old > old.txt"))
	card := b.Add("card", drainboardtest.Artifact("old.txt"))
	b.Connect()
	latch.Await()

	edit := &v1.Card{Key: card, Criteria: []*v1.Criterion{{Handle: &v1.Criterion_Artifact{Artifact: "new.txt"}}}}
	if _, err := b.Server.UpdateCard(t.Context(), &v1.UpdateCardRequest{Board: b.Key, Card: edit}); err != nil {
		t.Fatal(err)
	}
	latch.Release()
	b.WaitIdle()

	b.WantDelivered(card)
	if outcome := b.Outcome(card); !outcome.GetVerified() || outcome.GetCriteria()[0].GetCriterion().GetArtifact() != "old.txt" || len(b.Runs(card)) != 1 {
		t.Fatalf("got %v", outcome)
	}
}

func TestOneCardsFailingSetUpDoesNotHoldTheOthers(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t,
		drainboardtest.Workspace(func(w *v1.Workspace) { w.Setup = `test "$DRAINBOARD_CARD" != first || { echo no network; exit 7; }` }),
		drainboardtest.Plan(func(p *v1.Plan) { p.Board.Lanes = 1 }))
	first, second, third := b.Add("first"), b.Add("second"), b.Add("third")

	b.Drain()

	b.WantDelivered(second, third)
	b.WantWaiting(first, "setup exited 7", "no network")
	if outcome := b.Card(first).GetOutcome(); outcome.ExitStatus != nil {
		t.Fatalf("an agent ran in a lane that was not ready: %v", outcome)
	}
}

func TestAMissingProgramIsOneErrorAndSpendsNoAttempt(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Agent("no-such-agent --work"))
	cards := []string{b.Add("a"), b.Add("b"), b.Add("c"), b.Add("d")}

	report := b.Drain()

	if problems := report.GetProblems(); len(problems) != 1 || !strings.Contains(problems[0], "no-such-agent") || !report.GetNeedsPerson() {
		t.Fatalf("want one problem that names the program, got %q", problems)
	}
	notices := slices.DeleteFunc(b.Events(), func(e *v1.Event) bool { return e.GetType() != "agent.paused" })
	if len(notices) != 1 || len(b.Runs("")) > 2 {
		t.Fatalf("got %d notices after %d runs on two lanes", len(notices), len(b.Runs("")))
	}
	for _, key := range cards {
		if card := b.Card(key); card.GetFailures() != 0 || card.GetWaiting().GetReason() != v1.WaitReason_WAIT_REASON_AGENT_PAUSED {
			t.Fatalf("got %v", card)
		}
	}

	b.Apply(func(p *v1.Plan) { p.Agents[0].Command = `echo fixed > "$DRAINBOARD_CARD.txt"` })
	b.Drain()
	b.WantDelivered(cards...)
}

func TestATypoInAWorkspaceCommandPausesTheBoardAndARecheckNeedsNoAgent(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]func(w *v1.Workspace, program string){
		"test":  func(w *v1.Workspace, program string) { w.Test = program + ` -f "$1"` },
		"check": func(w *v1.Workspace, program string) { w.Test, w.Check = `test -f "$1"`, program+" -f README.md" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := drainboardtest.NewBoard(t,
				drainboardtest.Workspace(func(w *v1.Workspace) { command(w, "tset") }),
				drainboardtest.Plan(func(p *v1.Plan) { p.Board.Lanes, p.Board.MaxReturns = 1, proto.Int32(0) }))
			var cards []string
			for _, key := range []string{"a", "b", "c"} {
				cards = append(cards, b.Add(key, func(c *v1.Card) { c.Criteria = []*v1.Criterion{{Handle: &v1.Criterion_Test{Test: key + ".txt"}}} }))
			}

			runner := b.Drain().GetBoard().GetRunner()
			if !runner.GetPaused() || !strings.Contains(runner.GetPauseReason(), "tset") || !strings.Contains(runner.GetPauseReason(), "recheck") {
				t.Fatalf("want a pause that names the typo and the remedy, got %v", runner)
			}
			b.WantWaiting(b.Add("spared"), "paused")

			before := len(b.Runs(""))
			b.Apply(func(p *v1.Plan) { command(p.GetWorkspace(), "test") })
			for _, card := range cards {
				if _, err := b.Server.RecheckCard(t.Context(), &v1.RecheckCardRequest{Board: b.Key, Card: card}); err != nil {
					t.Fatal(err)
				}
			}
			b.WaitIdle()

			b.WantDelivered(cards...)
			rechecks := b.Runs("")[before:]
			if len(rechecks) != len(cards) || slices.ContainsFunc(rechecks, func(r *v1.Run) bool { return r.GetAgent() != "" }) {
				t.Fatalf("want one run without an agent for each card, got %v", rechecks)
			}
		})
	}
}
