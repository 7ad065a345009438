package scenarios

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestDeeplyNestedHandoffStillEndsItsRun(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.NoWorkspace)
	card := b.Add("card")
	b.Script(card, fmt.Sprintf(`echo '{"handoff": {"a": %s%s}}' > "$DRAINBOARD_RESULT"`, strings.Repeat("[", 6000), strings.Repeat("]", 6000)))
	b.Connect()
	b.WaitFor(card, func(c *v1.Card) bool { return c.GetRun() != "" || c.GetOutcome() != nil })

	for start, canceled := time.Now(), false; b.Card(card).GetOutcome() == nil; time.Sleep(200 * time.Millisecond) {
		if time.Since(start) > 12*time.Second && !canceled {
			b.Cancel(card)
			canceled = true
		}
		if time.Since(start) > 24*time.Second {
			t.Fatalf("the run does not end, even when canceled: %v", b.Card(card))
		}
	}
}

func TestOneCardsValuesDoNotBreakTheListOverREST(t *testing.T) {
	t.Parallel()
	handOff := func(value *structpb.Value) func(*testing.T, *drainboardtest.Board, *drainboardtest.Outsider) {
		return func(t *testing.T, b *drainboardtest.Board, agent *drainboardtest.Outsider) {
			_, _ = agent.Server.CompleteRun(t.Context(), &v1.CompleteRunRequest{
				Board: b.Key, Run: agent.Claim(b.Add("card")).GetRun().GetId(), Handoff: &structpb.Struct{Fields: map[string]*structpb.Value{"coverage": value}},
			})
		}
	}
	for name, write := range map[string]func(*testing.T, *drainboardtest.Board, *drainboardtest.Outsider){
		"NaN":            handOff(structpb.NewNumberValue(math.NaN())),
		"an empty value": handOff(&structpb.Value{}),
		"a due date in milliseconds": func(t *testing.T, b *drainboardtest.Board, _ *drainboardtest.Outsider) {
			_, _ = b.Server.CreateCard(t.Context(), &v1.CreateCardRequest{Board: b.Key, Card: &v1.Card{Title: "card", Due: &timestamppb.Timestamp{Seconds: 1_800_000_000_000}}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			b, agent := outsideBoard(t, drainboardtest.NoWorkspace)
			write(t, b, agent)

			request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, b.Server.URL+"/v1/boards/"+b.Key+"/cards", nil))(t)
			request.Header.Set("Authorization", "Bearer "+b.Server.Token)
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
				t.Fatalf("%s: %s", response.Status, body)
			}
		})
	}
}

func TestOneCallersRequestIDDoesNotSwallowAnothersCall(t *testing.T) {
	t.Parallel()
	b, agent := outsideBoard(t, drainboardtest.NoWorkspace)
	card := b.Add("card")
	must(agent.Server.AddComment(t.Context(), &v1.AddCommentRequest{Board: b.Key, Card: card, Text: "Starting", RequestId: "1"}))(t)

	if c, err := b.Server.CancelCard(t.Context(), &v1.CancelCardRequest{Board: b.Key, Card: card, RequestId: "1"}); err == nil && c.GetState() != v1.CardState_CARD_STATE_CANCELED {
		t.Fatalf("the cancel succeeded, and the card is %s", c.GetState())
	}
}

func TestTokenOfADeletedAgentIsRefused(t *testing.T) {
	t.Parallel()
	b, agent := outsideBoard(t, drainboardtest.NoWorkspace)
	card := b.Add("card")
	claim := agent.Claim(card)
	must(b.Server.DeleteAgent(t.Context(), &v1.DeleteAgentRequest{Name: agent.Name}))(t)
	time.Sleep(2 * time.Second) // The gateway remembers a token for a second.

	if _, err := agent.Server.ListCards(t.Context(), &v1.ListCardsRequest{Board: b.Key}); err == nil {
		t.Error("it still reads cards")
	}
	if _, err := agent.Server.CompleteRun(t.Context(), &v1.CompleteRunRequest{Board: b.Key, Run: claim.GetRun().GetId()}); err == nil {
		t.Errorf("it still completes runs: the delivery is %v", b.Card(card).GetDelivery())
	}
}

func TestOutsideAgentKeepsToTheBoardsThatHaveIt(t *testing.T) {
	t.Parallel()
	_, agent := outsideBoard(t, drainboardtest.NoWorkspace)
	other := drainboardtest.NewBoard(t, drainboardtest.NoWorkspace)
	card := other.Add("private")

	if _, err := agent.Server.GetCard(t.Context(), &v1.GetCardRequest{Board: other.Key, Card: card}); err == nil {
		t.Error("it reads the other board's cards")
	}
	if _, err := agent.Server.AddComment(t.Context(), &v1.AddCommentRequest{Board: other.Key, Card: card, Text: "Hello"}); err == nil {
		t.Error("it comments on the other board's cards")
	}
}

func TestPlannerCannotGiveAParkedCardFreshAttempts(t *testing.T) {
	t.Parallel()
	b, agent := outsideBoard(t, drainboardtest.NoWorkspace)
	card := b.Add("card")
	agent.Fail(agent.Claim(card), "no")
	agent.Fail(agent.Claim(card), "no")
	planner := drainboardtest.Dial(t, b.Server.URL, must(b.Server.CreateToken(t.Context(), &v1.CreateTokenRequest{Role: v1.Role_ROLE_PLANNER}))(t).GetToken())

	for _, column := range []string{"backlog", "build"} {
		_, _ = planner.MoveCard(t.Context(), &v1.MoveCardRequest{Board: b.Key, Card: card, Column: column})
	}

	wantWait(t, b.Card(card), "build", v1.WaitReason_WAIT_REASON_REPEATED_FAILURE)
}

func TestOneRunCannotSplitWithoutBound(t *testing.T) {
	t.Parallel()
	b, agent := outsideBoard(t, drainboardtest.NoWorkspace)
	request := &v1.SplitCardRequest{Board: b.Key, Run: agent.Claim(b.Add("card")).GetRun().GetId()}
	for range 100 {
		request.Children = append(request.Children, &v1.Card{Title: "Part"})
	}

	for range 3 {
		if _, err := agent.Server.SplitCard(t.Context(), request); err != nil {
			return
		}
	}
	t.Fatal("one run made 300 children, each with a card's budget of its own")
}

func TestReviewerCannotSplitACardIntoChildrenThatNobodyBuilds(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Columns(staffedBy("build"), staffedBy("review", onlyReads)))
	b.AddAgent(`echo a > "$DRAINBOARD_CARD"`, "build")
	reviewer, card := b.AddOutsider("review"), b.Add("card")
	b.Connect()
	claim := reviewer.Claim(card)

	if _, err := reviewer.Server.SplitCard(t.Context(), &v1.SplitCardRequest{Board: b.Key, Run: claim.GetRun().GetId(), Children: []*v1.Card{{Key: "fix", Title: "Fix the leak"}}}); err != nil {
		return
	}
	reviewer.Release(claim)
	c := reviewer.Complete(reviewer.Claim("fix"), &v1.CompleteRunRequest{Verdict: "pass"})

	if c.GetWaiting().GetReason() == v1.WaitReason_WAIT_REASON_UNCHECKED {
		t.Fatalf("the child %q, and a retry puts it in %s", c.GetWaiting().GetMessage(), b.Retry("fix").GetColumn())
	}
}
