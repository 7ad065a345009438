package scenarios

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestQuestionAnsweredAfterARestartResumesTheWorkAtNoCost(t *testing.T) {
	t.Parallel()
	server := drainboardtest.NewServer(t)
	b := drainboardtest.NewBoard(t, drainboardtest.On(server), drainboardtest.Plan(func(p *v1.Plan) { p.GetBoard().MaxFailures = new(int32(1)) }),
		drainboardtest.Agent(`if [ -e begun ]; then cat > prompt; else touch begun; `+declare(`{"question":"Which hash?"}`)+"; fi"))
	card := b.Add("card", drainboardtest.Artifact("prompt"))
	b.Drain()
	server.Restart()
	wantWait(t, b.Card(card), "todo", v1.WaitReason_WAIT_REASON_QUESTION, "Which hash?")
	wantInbox(t, b, "card answer card")

	if c := b.Answer(card, "Use argon2"); c.GetFailures() > 0 {
		t.Fatalf("got %v", c)
	}

	b.WaitFor(card, drainboardtest.Delivered)
	wantText(t, "the prompt", b.Repo.Show("main", "prompt"), "Which hash?", "Use argon2")
	wantRuns(t, b, card, "todo todo")
}

// heldAgent starts a lane agent and holds it. It returns a client with what the agent's variables say, and its run's path.
func heldAgent(t *testing.T, latch *drainboardtest.Latch) (b *drainboardtest.Board, agent restClient, run string) {
	t.Helper()
	file := filepath.Join(drainboardtest.Dir(t), "variables")
	b = drainboardtest.NewBoard(t, drainboardtest.Agent(
		`echo "$DRAINBOARD_SERVER/v1/boards/$DRAINBOARD_BOARD $DRAINBOARD_TOKEN /runs/$DRAINBOARD_RUN" > `+drainboardtest.Quote(file)+"; cat > prompt; "+latch.Hold()))
	b.Add("card")
	b.Connect()
	latch.Await()
	variables := strings.Fields(string(must(os.ReadFile(file))(t)))
	return b, restClient{t: t, board: variables[0], token: variables[1]}, variables[2]
}

func TestLaneAgentAsksInMidRunAndGoesOnWithTheAnswer(t *testing.T) {
	t.Parallel()
	latch := drainboardtest.NewLatch(t)
	b, agent, run := heldAgent(t, latch)
	var reply struct{ Answer string }
	answered := make(chan error, 1)
	go func() {
		answered <- agent.try(run+":ask", `{"question":"Which hash?","wait":"60s"}`, http.StatusOK, &reply)
	}()
	asking := b.WaitFor("card", drainboardtest.Parked)
	if wantWait(t, asking, "todo", v1.WaitReason_WAIT_REASON_QUESTION, "Which hash?"); !drainboardtest.Running(asking) {
		t.Fatalf("want its run live: %v", asking)
	}
	wantInbox(t, b, "card answer card")
	must(0, agent.try("/cards/card:answer", `{"text":"Whatever I like"}`, http.StatusForbidden, nil))(t)

	b.Answer("card", "Use argon2")

	if err := <-answered; err != nil || reply.Answer != "Use argon2" {
		t.Fatalf("got %q, %v", reply.Answer, err)
	}
	agent.post("/cards/card/comments", `{"text":"Thanks"}`, nil)
	agent.post(run+"/references", `{"url":"https://example.com/argon2","kind":"design"}`, nil)
	latch.Release()
	c := b.WaitFor("card", drainboardtest.Delivered)
	comments := must(b.Server.ListComments(t.Context(), &v1.ListCommentsRequest{Board: b.Key, Card: "card"}))(t).GetComments()
	if wantRuns(t, b, "card", "todo"); len(c.GetRunReferences()) != 1 || len(comments) != 1 || !comments[0].GetAgent() {
		t.Fatalf("got %v with the comments %v", c, comments)
	}
}

func TestRunThatEndsBeforeItsAnswerParksWithTheQuestion(t *testing.T) {
	t.Parallel()
	latch := drainboardtest.NewLatch(t)
	b, agent, run := heldAgent(t, latch)
	agent.post(run+":ask", `{"question":"Which hash?"}`, nil)

	latch.Release()

	wantWait(t, b.WaitFor("card", drainboardtest.Ended), "todo", v1.WaitReason_WAIT_REASON_QUESTION, "Which hash?")
	wantFiles(t, b.Repo, "main", "README.md")
	b.Answer("card", "Use argon2")
	b.WaitFor("card", drainboardtest.Delivered)
	wantText(t, "the prompt", b.Repo.Show("main", "prompt"), "Use argon2")
}

func TestAgentThatLacksACredentialWaitsForItAtNoCost(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Agent(
		`if [ -e begun ]; then touch published; else touch begun; `+declare(`{"auth_required":"a token for the registry"}`)+"; exit 1; fi"))
	card := b.Add("card")

	b.Drain()

	c := b.Card(card)
	if wantWait(t, c, "todo", v1.WaitReason_WAIT_REASON_AUTH_REQUIRED, "a token for the registry"); c.GetState() != v1.CardState_CARD_STATE_AUTH_REQUIRED || c.GetFailures() > 0 {
		t.Fatalf("got %v", c)
	}
	wantInbox(t, b, "card answer card")
	b.Answer(card, "It is there now")
	b.WaitFor(card, drainboardtest.Delivered)
	wantFiles(t, b.Repo, "main", "README.md begun published")
}

func TestLaneAgentsDeclarationStopsItsCardAndKeepsItsWork(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)
	tests := map[string]struct {
		declared string
		reason   v1.WaitReason
		runs     string
	}{
		"blocked": {`{"blocked":"the vendor is down"}`, v1.WaitReason_WAIT_REASON_AGENT_BLOCKED, "todo"},
		"failure": {`{"failure":"it cannot be done"}`, v1.WaitReason_WAIT_REASON_REPEATED_FAILURE, "todo todo"},
		"release": {`{"release":"not for me"}`, v1.WaitReason_WAIT_REASON_REPEATED_RELEASE, "todo todo todo"},
		"review":  {`{"review":true}`, v1.WaitReason_WAIT_REASON_APPROVAL, "todo"},
	}
	for card, test := range tests {
		b.Script(b.Add(card), "touch begun; "+declare(test.declared))
	}

	b.Drain()

	for card, test := range tests {
		wantWait(t, b.Card(card), "todo", test.reason)
		wantRuns(t, b, card, test.runs)
		wantFiles(t, b.Repo, b.Card(card).GetHandoff().GetRef(), "README.md begun")
	}
	wantFiles(t, b.Repo, "main", "README.md")
}
