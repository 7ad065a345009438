package api

import (
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestMCPEditsOnlyTheGivenFields(t *testing.T) {
	t.Parallel()
	b, _ := mcpBoard(t)
	planner := connectAs(t, b, overHTTP, v1.Role_ROLE_PLANNER, "")
	planner.use("create_card", `{"board": "$BOARD", "key": "login", "title": "Log in", "prompt": "Keep me", "areas": ["web/**"],
		"due": "2030-01-31", "criteria": [{"text": "It builds", "command": "make", "test": ""}]}`)
	made := toolResult(t, planner.use("get_card", `{"board": "$BOARD", "card": "login"}`), &v1.Card{})
	want(t, made.GetDue().AsTime().String(), "2030-01-31 00:00:00 +0000 UTC")
	planner.values["ETAG"] = made.GetEtag()

	planner.use("update_card", `{"board": "$BOARD", "card": "login", "title": "Sign in", "areas": [], "due": "", "prompt": null, "etag": "$ETAG"}`)
	planner.refused("update_card", `{"board": "$BOARD", "card": "login", "title": "Late", "etag": "$ETAG"}`, "STALE_ETAG")

	card := b.Card("login")
	want(t, []any{card.GetTitle(), card.GetPrompt(), card.GetCriteria()[0].GetCommand()}, []any{"Sign in", "Keep me", "make"})
	want(t, []any{len(card.GetAreas()), card.GetDue() == nil}, []any{0, true})
}

func TestMCPListsCardsInOutline(t *testing.T) {
	t.Parallel()
	b, _ := mcpBoard(t)
	b.Add("login", func(c *v1.Card) { c.Prompt = "A long prompt" })
	b.Cancel(b.Add("logout"))
	viewer := connectAs(t, b, overHTTP, v1.Role_ROLE_VIEWER, "")

	for _, state := range []string{"submitted", "Submitted", "CARD_STATE_SUBMITTED"} {
		cards := toolResult(t, viewer.use("list_cards", `{"board": "$BOARD", "state": "`+state+`"}`), &v1.ListCardsResponse{}).GetCards()
		want(t, keys(cards), []string{"login"})
		want(t, []any{cards[0].GetPrompt(), cards[0].GetTitle(), cards[0].GetWaiting() != nil}, []any{"", "login", true})
	}
	want(t, toolResult(t, viewer.use("get_card", `{"board": "$BOARD", "card": "login"}`), &v1.Card{}).GetPrompt(), "A long prompt")
}

func TestMCPNamesEveryBadArgument(t *testing.T) {
	t.Parallel()
	b, agent := mcpBoard(t)
	c := connectAs(t, b, overHTTP, v1.Role_ROLE_PLANNER, agent)

	c.refused("create_card", `{"board": "$BOARD", "priority": "soon", "areas": "web", "criteria": [{"text": "x", "waived": true}]}`,
		"INVALID_ARGUMENT", "title: is required", "low, normal, high, urgent", "areas: must be an array", "criteria[0].waived")
	c.refused("create_card", `{"board": "$BOARD", "title": 7}`, "INVALID_ARGUMENT", "title")
	c.refused("claim_card", `{"board": "$BOARD", "wait": 30}`, "INVALID_ARGUMENT", "wait", "with a unit")
	c.refused("get_card", `{"board": "$BOARD", "card": "ghost"}`, "NOT_FOUND", "ghost")

	want(t, len(list(t, b, &v1.ListCardsRequest{})), 0)
}

func TestMCPWorkerReportsAsksAndSplits(t *testing.T) {
	t.Parallel()
	b, agent := mcpBoard(t)
	b.Add("login")
	worker := connectAs(t, b, overHTTP, v1.Role_ROLE_AGENT, agent)
	run := worker.claim("login").GetRun().GetId()
	const ask = `{"board": "$BOARD", "run": "$RUN", "question": "Which provider?"}`

	worker.use("add_activities", `{"board": "$BOARD", "run": "$RUN", "activities": [{"kind": "thought", "text": "Hmm"}]}`)
	want(t, worker.use("ask", ask), `{}`)
	call(b.Server.AnswerCard(t.Context(), &v1.AnswerCardRequest{Board: b.Key, Card: "login", Text: "Any"})).ok(t)
	want(t, worker.use("ask", ask), `{"answer":"Any"}`)
	worker.use("split_card", `{"board": "$BOARD", "run": "$RUN", "children": [{"key": "form", "title": "The form", "priority": "high"}]}`)

	activities := call(b.Server.ListActivities(t.Context(), &v1.ListActivitiesRequest{Board: b.Key, Run: run})).ok(t).GetActivities()
	want(t, activities[0].GetKind(), v1.ActivityKind_ACTIVITY_KIND_THOUGHT)
	want(t, []any{b.Card("form").GetParent(), b.Card("form").GetPriority()}, []any{"login", v1.Priority_PRIORITY_HIGH})
}

func TestMCPWorkerEndsRunsShortOfCompletion(t *testing.T) {
	t.Parallel()
	b, agent := mcpBoard(t)
	worker := connectAs(t, b, overHTTP, v1.Role_ROLE_AGENT, agent)
	end := func(card, tool, arguments string) *v1.Card {
		worker.claim(b.Add(card))
		worker.use(tool, `{"board": "$BOARD", "run": "$RUN", `+arguments+`}`)
		defer b.Cancel(card)
		return b.Card(card)
	}

	want(t, end("submitted", "submit_run", `"summary": "Done"`).GetGate(), "review")
	want(t, end("blocked", "block_run", `"reason": "No key", "kind": "auth"`).GetState(), v1.CardState_CARD_STATE_AUTH_REQUIRED)
	want(t, end("failed", "fail_run", `"reason": "Too hard"`).GetFailures(), 1)
	want(t, end("released", "release_run", `"reason": "Busy"`).GetReleases(), 1)
}

func TestMCPPlannerMakesAWave(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)
	b.Add("api")
	b.Add("web")
	planner := connectAs(t, b, overHTTP, v1.Role_ROLE_PLANNER, "")

	planner.use("create_wave", `{"board": "$BOARD", "key": "pair", "cards": ["web", "api"], "retries": 0}`)
	planner.refused("create_wave", `{"board": "$BOARD", "key": "again", "cards": ["api"]}`, "NOT_READY", "pair")

	wave := toolResult(t, planner.use("get_wave", `{"board": "$BOARD", "wave": "pair"}`), &v1.Wave{})
	want(t, []any{wave.GetCards(), wave.GetRetries()}, []any{[]string{"web", "api"}, int32(0)})
	want(t, len(toolResult(t, planner.use("list_waves", `{"board": "$BOARD"}`), &v1.ListWavesResponse{}).GetWaves()), 1)
	seat := toolResult(t, planner.use("list_cards", `{"board": "$BOARD"}`), &v1.ListCardsResponse{}).GetCards()[0].GetWave()
	want(t, []any{seat.GetKey(), seat.GetContract() == nil}, []any{"pair", true})
}

func TestMCPPlannerSendsAScout(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Agent(`if grep -q Dawdle; then exec tail -f /dev/null; fi; echo "In auth.go"`))
	planner := connectAs(t, b, overHTTP, v1.Role_ROLE_PLANNER, "")
	finish := func() (scout *v1.Scout) {
		drainboardtest.Eventually(t, "the scout to end", func() bool {
			scout = toolResult(t, planner.use("get_scout", `{"board": "$BOARD", "scout": "$SCOUT"}`), &v1.Scout{})
			return scout.GetDone()
		})
		return scout
	}

	planner.values["SCOUT"] = toolResult(t, planner.use("scout", `{"board": "$BOARD", "question": "Where is login?"}`), &v1.Scout{}).GetId()
	want(t, finish().GetReport(), "In auth.go")

	planner.values["SCOUT"] = toolResult(t, planner.use("scout", `{"board": "$BOARD", "question": "Dawdle", "wait": "0s"}`), &v1.Scout{}).GetId()
	planner.use("cancel_scout", `{"board": "$BOARD", "scout": "$SCOUT"}`)
	want(t, finish().GetFailure() != "", true)
}
