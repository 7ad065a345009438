package scenarios

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// restClient is an agent that has nothing but HTTP and JSON.
type restClient struct {
	t *testing.T
	// board is the board's URL.
	board, token string
}

func (c restClient) post(path, body string, reply any) {
	c.t.Helper()
	if err := c.try(path, body, http.StatusOK, reply); err != nil {
		c.t.Fatal(err)
	}
}

func (c restClient) try(path, body string, status int, reply any) error {
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodPost, c.board+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode != status:
		return fmt.Errorf("POST %s: %s: %s", path, response.Status, data)
	case reply == nil:
		return nil
	}
	return json.Unmarshal(data, reply)
}

type restClaim struct {
	Run      struct{ ID, Column string }
	Feedback string
	Handoff  struct {
		Ref         string
		Declaration struct{ Handoff map[string]string }
	}
}

func (c restClient) claim() (claim restClaim, run string) {
	c.t.Helper()
	var reply struct {
		Claim   restClaim
		Refusal any
	}
	if c.post(":claim", `{"wait":"60s"}`, &reply); reply.Claim.Run.ID == "" {
		c.t.Fatalf("no claim: %v", reply.Refusal)
	}
	return reply.Claim, "/runs/" + reply.Claim.Run.ID
}

func TestCardGoesThroughPlanBuildReviewAndApproval(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, withCheck("test -e login.go"), drainboardtest.Plan(func(p *v1.Plan) { p.GetBoard().Template = "pipeline" }))
	b.AddAgent("touch notes; "+declare(`{"handoff":{"plan":"Write login.go"}}`), "plan")
	b.AddAgent(`grep -q 'Write login.go' && git diff main | grep login.go && `+declare(`{"verdict":"pass"}`), "review")
	builder := restClient{t: t, board: b.Server.URL + "/v1/boards/" + b.Key, token: b.AddOutsider("code").Server.Token}
	alice := b.As("alice")
	card := b.Add("login", drainboardtest.Command("test -e login.go"))
	b.Connect()

	claim, run := builder.claim()
	if claim.Run.Column != "build" || claim.Handoff.Declaration.Handoff["plan"] != "Write login.go" {
		t.Fatalf("want the planner's handoff, got %+v", claim)
	}
	builder.post(run+":heartbeat", `{}`, nil)
	builder.post(run+":block", fmt.Sprintf(`{"kind":"BLOCK_KIND_QUESTION","reason":"Which hash?","commit":%q}`, push(t, b.Repo, "main", "draft.go")), nil)
	wantWait(t, b.WaitFor(card, drainboardtest.Parked), "build", v1.WaitReason_WAIT_REASON_QUESTION, "Which hash?")
	alice.Answer(card, "Use argon2")

	claim, run = builder.claim()
	wantText(t, "the feedback", claim.Feedback, "Use argon2")
	builder.post(run+":complete", fmt.Sprintf(`{"summary":"Added login","commit":%q}`, push(t, b.Repo, claim.Handoff.Ref, "login.go")), nil)
	wantWait(t, b.WaitFor(card, drainboardtest.AtGate), "approve", v1.WaitReason_WAIT_REASON_APPROVAL)
	alice.RequestChanges(card, "Add a test")

	claim, run = builder.claim()
	wantText(t, "the feedback", claim.Feedback, "Use argon2", "Add a test")
	commit := push(t, b.Repo, claim.Handoff.Ref, "login_test.go")
	builder.post(run+":complete", fmt.Sprintf(`{"commit":%q}`, commit), nil)
	b.WaitFor(card, drainboardtest.AtGate)
	wantInbox(t, b, "card approve login")
	wantFiles(t, b.Repo, "main", "README.md")
	alice.Approve(card)

	c := b.WaitFor(card, drainboardtest.Delivered)
	wantRuns(t, b, card, "plan build build review build review")
	wantFiles(t, b.Repo, "main", "README.md draft.go login.go login_test.go")
	if c.GetColumn() != "done" || c.GetState() != v1.CardState_CARD_STATE_COMPLETED || c.GetDelivery().GetCandidate() != commit || len(c.GetDecisions()) != 2 {
		t.Fatalf("got %v", c)
	}
}
