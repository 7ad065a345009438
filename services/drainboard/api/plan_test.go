package api

import (
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/drainboard/drainboard/pkg/client"
	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func apply(t *testing.T, b *drainboardtest.Board, request *v1.ApplyPlanRequest, edit func(*v1.Plan)) answer[*v1.ApplyPlanResponse] {
	t.Helper()
	request.Plan = proto.CloneOf(b.Plan)
	edit(request.GetPlan())
	return call(b.Server.ApplyPlan(t.Context(), request))
}

func planned(t *testing.T) *drainboardtest.Board {
	t.Helper()
	return drainboardtest.NewBoard(t, drainboardtest.Plan(func(p *v1.Plan) {
		p.Cards = []*v1.Card{
			{Key: "login", Title: "Log in", BlockedBy: []string{"schema"}},
			{Key: "schema", Title: "Schema", Prompt: "Add a table"},
			{Key: "other", Title: "Other", Column: "backlog"},
		}
	}))
}

func TestASecondApplyChangesNothingEvenAfterADrain(t *testing.T) {
	t.Parallel()
	b := planned(t)
	b.Apply(func(p *v1.Plan) { p.Workspace.Target = "" })
	b.Drain()
	sequence := b.Status().GetSequence()

	again := b.Apply()

	want(t, []any{len(again.GetChanges()), b.Status().GetSequence(), again.GetBoard().GetWorkspace().GetTarget()}, []any{0, sequence, "main"})
	want(t, b.Card("login").GetColumn(), "done")
}

func TestApplyRemovesWhatItOnceSetAndKeepsWhatPeopleAdded(t *testing.T) {
	t.Parallel()
	b := planned(t)
	call(b.Server.LinkCard(t.Context(), &v1.LinkCardRequest{Board: b.Key, Card: "login", BlockedBy: []string{"other"}})).ok(t)
	call(b.Server.UpdateCard(t.Context(), &v1.UpdateCardRequest{Board: b.Key, Card: &v1.Card{Key: "schema", Title: "By hand"}})).ok(t)

	b.Apply(func(p *v1.Plan) {
		p.Cards[0].BlockedBy, p.Cards[0].Column, p.Cards[1].Prompt, p.Cards = nil, "backlog", "", p.GetCards()[:2]
	})

	login, schema := b.Card("login"), b.Card("schema")
	want(t, []any{login.GetBlockedBy(), login.GetColumn()}, []any{[]string{"other"}, "todo"})
	want(t, []string{schema.GetTitle(), schema.GetPrompt(), b.Card("other").GetTitle()}, []string{"By hand", "", "Other"})
}

func TestApplyReportsAClashUnlessToldToOverwrite(t *testing.T) {
	t.Parallel()
	b := planned(t)
	call(b.Server.UpdateCard(t.Context(), &v1.UpdateCardRequest{Board: b.Key, Card: &v1.Card{Key: "schema", Title: "By hand"}})).ok(t)
	edit := func(p *v1.Plan) { p.Cards[0].Title, p.Cards[1].Title = "Sign in", "By plan" }

	apply(t, b, &v1.ApplyPlanRequest{}, edit).refused(t, "CLASH", "plan.cards[1].title", "--overwrite")
	want(t, b.Card("login").GetTitle(), "Log in")

	apply(t, b, &v1.ApplyPlanRequest{Overwrite: true}, edit).ok(t)
	want(t, b.Card("schema").GetTitle(), "By plan")
}

func TestABadPlanReportsEveryErrorAndChangesNothing(t *testing.T) {
	t.Parallel()
	b := planned(t)
	sequence := b.Status().GetSequence()

	refusal := apply(t, b, &v1.ApplyPlanRequest{}, func(p *v1.Plan) {
		p.Workspace.Target, p.Workspace.Protect, p.Workspace.Env = "a..b", []string{"["}, []string{"A=1"}
		p.Agents[0].Concurrency = -1
		p.Board.Drainable, p.Board.Columns = "build", []*v1.Column{{Key: "todo"}, {Key: "todo"}}
		p.Cards[1].BlockedBy, p.Cards[2].Column = []string{"login", "ghost"}, ""
		p.Cards = append(p.Cards, &v1.Card{Key: "login", Title: "Again"}, &v1.Card{Key: "fine", Title: "Fine"}, &v1.Card{Key: "untitled"})
	})

	var fields []string
	for _, violation := range client.Violations(refusal.err) {
		fields = append(fields, violation.GetField())
	}
	slices.Sort(fields)
	want(t, fields, []string{
		"plan.agents[0].concurrency", "plan.board.columns", "plan.board.columns[1].key", "plan.board.drainable",
		"plan.cards[1].blocked_by", "plan.cards[1].blocked_by[1]", "plan.cards[3].key", "plan.cards[5].title",
		"plan.workspace.env[0]", "plan.workspace.protect[0]", "plan.workspace.target",
	})
	want(t, b.Status().GetSequence(), sequence)
}

func TestADryRunOrARefusalLeavesNoBoardBehind(t *testing.T) {
	t.Parallel()
	b := planned(t)
	other := func(p *v1.Plan) { p.Board.Key += "-other" }

	dry := apply(t, b, &v1.ApplyPlanRequest{DryRun: true}, other).ok(t)
	apply(t, b, &v1.ApplyPlanRequest{}, func(p *v1.Plan) { other(p); p.Cards[0].Title = "" }).refused(t, "INVALID_ARGUMENT")

	want(t, len(dry.GetChanges()), 4)
	call(b.Server.GetBoard(t.Context(), &v1.GetBoardRequest{Board: b.Key + "-other"})).refused(t, "NOT_FOUND")
}

func TestAPlanDoesNotChangeAnotherBoardsAgent(t *testing.T) {
	t.Parallel()
	b := planned(t)
	apply(t, b, &v1.ApplyPlanRequest{}, func(p *v1.Plan) {
		p.Board.Key, p.Agents[0].Command = b.Key+"-other", "something else"
	}).refused(t, "CLASH", b.Key, "another name")
}

func TestABoardsSettingsChangeByMask(t *testing.T) {
	t.Parallel()
	b := planned(t)
	update := func(board *v1.Board, paths ...string) answer[*v1.Board] {
		board.Key = b.Key
		return call(b.Server.UpdateBoard(t.Context(), &v1.UpdateBoardRequest{Board: board, UpdateMask: &fieldmaskpb.FieldMask{Paths: paths}}))
	}
	stale := b.Status().GetBoard().GetEtag()

	updated := update(&v1.Board{Lanes: 9, Workspace: &v1.Workspace{Check: "make test"}}, "workspace.check").ok(t)

	want(t, []any{updated.GetLanes(), updated.GetWorkspace().GetCheck(), updated.GetWorkspace().GetRepository()}, []any{int32(2), "make test", b.Repo.Dir})
	update(&v1.Board{Lanes: 3, Etag: stale}).refused(t, "STALE_ETAG")
	update(&v1.Board{Lanes: -1}).refused(t, "INVALID_ARGUMENT", "board.lanes")
	update(&v1.Board{Columns: []*v1.Column{{Key: "todo"}, {Key: "done"}}}).refused(t, "INVALID_ARGUMENT", `"backlog" cannot be removed`)
	call(b.Server.CreateBoard(t.Context(), &v1.CreateBoardRequest{Board: &v1.Board{Key: b.Key}})).refused(t, "ALREADY_EXISTS")
}
