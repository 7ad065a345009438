package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestUsageLimitSpendsNoAttemptAndWorkResumesAtTheReset(t *testing.T) {
	t.Parallel()
	for _, status := range []string{"0", "1"} {
		t.Run("exit "+status, func(t *testing.T) {
			t.Parallel()
			b, _ := replayBoard(t, `if [ $DRAINBOARD_CARD.$round = card0.1 ]; then begin; limit $(($(date +%s) + 8)); exit `+status+`; fi; work; finish`,
				withLanes(1), drainboardtest.Plan(func(p *v1.Plan) { p.GetBoard().MaxFailures = new(int32(1)) }))
			cards := addCards(b, 30)

			b.Drain()

			b.WantDelivered(cards...)
			runs := b.Runs("")
			limited := runs[0].GetOutcome()
			if len(runs) != 31 || limited.GetCause() != v1.Cause_CAUSE_USAGE_LIMIT || fmt.Sprint(limited.GetExitStatus()) != status {
				t.Fatalf("%d runs began with %v", len(runs), limited)
			}
			if next := runs[1].GetCreateTime().AsTime(); limited.GetResetTime() == nil || next.Before(limited.GetResetTime().AsTime()) {
				t.Errorf("the next run began at %v, after %v", next, limited)
			}
		})
	}
}

func TestLimitThatNeverLiftsEndsInOneNotice(t *testing.T) {
	t.Parallel()
	b, _ := replayBoard(t, `begin; limit $(($(date +%s) + 7)); exit 1`, withLanes(1))
	cards := addCards(b, 30)

	b.Drain()

	wantNoFailures(t, b, cards...)
	b.WantWaiting(cards[29], "has not lifted")
	wantInbox(t, b, "drainboard drain")
}

func TestRejectedCredentialIsReportedOnceForManyCards(t *testing.T) {
	t.Parallel()
	b, program := replayBoard(t, `[ -e "$kept/signed-in" ] && { work; finish; exit; }
		begin; echo '{"type":"system","subtype":"api_retry","attempt":3,"error_status":401,"error":"authentication_failed"}'; `+drainboardtest.NewLatch(t).Hold(),
		withLanes(3))
	cards := addCards(b, 10)

	b.Drain()

	wantNoFailures(t, b, cards...)
	waiting := slices.DeleteFunc(slices.Clone(cards), func(card string) bool { return b.Card(card).GetState() != v1.CardState_CARD_STATE_AUTH_REQUIRED })
	if runs, paused := b.Runs(""), eventsOf(b, "agent.paused"); len(waiting) != 1 || len(runs) > 3 || len(paused) != 1 {
		t.Fatalf("%d runs left %q auth-required, with %q", len(runs), waiting, paused)
	}
	wantInbox(t, b, "drainboard")

	drainboardtest.RepoAt(t, program.dir).Write("signed-in", "")
	b.Drain()
	b.WantDelivered(cards...)
}

func TestProgramThatCannotStartPausesItsAgent(t *testing.T) {
	t.Parallel()
	for words, edit := range map[string]func(*v1.Agent){
		"executable file not found": func(a *v1.Agent) { a.Program = "no-such-program" },
		"unknown option":            func(*v1.Agent) {},
		"not found": func(a *v1.Agent) {
			a.Kind, a.Program, a.Command = v1.AgentKind_AGENT_KIND_ACP, "", "no-such-program --acp"
		},
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			b, _ := replayBoard(t, "echo 'error: unknown option' >&2; exit 2", drainboardtest.Plan(func(p *v1.Plan) { edit(p.GetAgents()[0]) }))
			card := b.Add("card")

			b.Drain()

			wantNoFailures(t, b, card)
			wantWait(t, b.Card(card), "todo", v1.WaitReason_WAIT_REASON_AGENT_PAUSED, words)
		})
	}
}

// withFallback gives the board's agent a fallback that copies what it finds of the card's work.
var withFallback = drainboardtest.Plan(func(p *v1.Plan) {
	first := p.GetAgents()[0]
	first.Fallback = first.GetName() + "-reserve"
	p.Agents = append(p.Agents, &v1.Agent{Name: first.GetFallback(), Command: `cat "$DRAINBOARD_CARD.txt" > "$DRAINBOARD_CARD.found"; true`})
})

// wantAgents checks who ran a card, in order: 0 is the board's first agent.
func wantAgents(t *testing.T, b *drainboardtest.Board, card string, want ...int) {
	t.Helper()
	var got []int
	for _, run := range b.Runs(card) {
		got = append(got, slices.IndexFunc(b.Plan.GetAgents(), func(a *v1.Agent) bool { return a.GetName() == run.GetAgent() }))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s was run by agents %v, want %v", card, got, want)
	}
}

func TestFallbackGoesOnFromTheFilesOfAnAgentThatIsOutOfQuota(t *testing.T) {
	t.Parallel()
	b, _ := replayBoard(t, fmt.Sprintf("work; limit %d; exit 1", time.Now().Add(time.Hour).Unix()), withFallback, withLanes(1))
	cards := addCards(b, 2)

	b.Drain()

	b.WantDelivered(cards...)
	wantAgents(t, b, cards[0], 0, 1)
	wantAgents(t, b, cards[1], 1)
	wantText(t, "what the fallback found", b.Repo.Show("main", "card0.found"), "1")
}

func TestFallbackTakesOverAfterTwoFailures(t *testing.T) {
	t.Parallel()
	b, _ := replayBoard(t, "work; finish", withFallback)
	card := b.Add("card", drainboardtest.Artifact("card.found"))

	b.Drain()

	b.WantDelivered(card)
	wantAgents(t, b, card, 0, 0, 1)
	wantText(t, "what the fallback found", b.Repo.Show("main", "card.found"), "2")
	wantText(t, "the events", strings.Join(eventsOf(b, "card.fell_back"), ""), "-reserve")
}
