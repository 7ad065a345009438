package scenarios

import (
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// spendthrift makes a board whose agent, on its first start, does some work, uses three dollars and never ends.
func spendthrift(t *testing.T, budget *v1.Budget) *drainboardtest.Board {
	t.Helper()
	b, _ := replayBoard(t, `if [ $DRAINBOARD_CARD.$round = card0.1 ]; then touch begun; begin; say Spending 1000000; `+
		drainboardtest.NewLatch(t).Hold()+`; fi; work; finish`, withLanes(1), drainboardtest.Plan(func(p *v1.Plan) { p.GetBoard().Budget = budget }))
	return b
}

func wantStoppedAndKept(t *testing.T, b *drainboardtest.Board, card string) {
	t.Helper()
	if outcome := b.Outcome(card); !b.Repo.Has(outcome.GetCommit(), "begun") || !outcome.GetUsage().GetEstimated() || b.Card(card).GetFailures() > 0 {
		t.Fatalf("got %v", b.Card(card))
	}
}

func TestCardBudgetStopsItsAgentAndKeepsTheWork(t *testing.T) {
	t.Parallel()
	b := spendthrift(t, &v1.Budget{Card: 2})
	cards := addCards(b, 2)

	b.Drain()

	wantWait(t, b.Card(cards[0]), "todo", v1.WaitReason_WAIT_REASON_CARD_BUDGET, "$3.00", "$2.00")
	wantStoppedAndKept(t, b, cards[0])
	b.WantDelivered(cards[1])

	b.Retry(cards[0])
	b.Drain()
	wantFiles(t, b.Repo, "main", "README.md begun card0.txt card1.txt")
}

func TestDayBudgetStopsAgentsAndNewWorkUntilItIsRaised(t *testing.T) {
	t.Parallel()
	b := spendthrift(t, &v1.Budget{Day: 2})
	cards := addCards(b, 2)

	b.Drain()

	for _, card := range cards {
		wantWait(t, b.Card(card), "todo", v1.WaitReason_WAIT_REASON_DAY_BUDGET, "$3.00", "$2.00")
	}
	wantStoppedAndKept(t, b, cards[0])
	wantRuns(t, b, cards[1], "")

	b.Apply(func(p *v1.Plan) { p.GetBoard().GetBudget().Day = 10 })
	b.Drain()
	wantFiles(t, b.Repo, "main", "README.md begun card0.txt card1.txt")
}

func TestComplexityChoosesTheModel(t *testing.T) {
	t.Parallel()
	b, program := replayBoard(t, "work; finish", drainboardtest.Plan(func(p *v1.Plan) {
		p.GetAgents()[0].Model, p.GetAgents()[0].Args = "usual", []string{"--effort", "low"}
		p.GetWorkspace().Models = map[string]*v1.Models{"claude": {Low: "small", High: "large"}}
	}))
	models := map[v1.Complexity]string{v1.Complexity_COMPLEXITY_LOW: "small", v1.Complexity_COMPLEXITY_UNSPECIFIED: "usual", v1.Complexity_COMPLEXITY_HIGH: "large"}
	for complexity, model := range models {
		b.Add(model, func(c *v1.Card) { c.Complexity = complexity })
	}

	b.Drain()

	for _, model := range models {
		if arguments, _ := program.told(model, 1); !strings.HasSuffix(arguments, "--model "+model+" --effort low") || b.Runs(model)[0].GetModel() != model {
			t.Errorf("%s was started with %s", model, arguments)
		}
	}
}

func TestCommandIsToldItsModel(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Agent(`echo "$DRAINBOARD_MODEL" > model`),
		drainboardtest.Workspace(func(w *v1.Workspace) { w.Models = map[string]*v1.Models{"command": {Medium: "middling"}} }))
	b.Add("card")

	b.Drain()

	wantText(t, "the variable", b.Repo.Show("main", "model"), "middling")
}
