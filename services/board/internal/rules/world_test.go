package rules

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// world is a board in memory. It does for the rules what the store does, and plays agents, hosts and people.
type world struct {
	*rand.Rand
	board *v1.Board
	cards []*v1.Card
	runs  map[string]*v1.Run
	// pinned has each run's contract as it was opened, and onTarget the candidates that a host has landed.
	pinned   map[string]*v1.Contract
	onTarget map[string]bool
	agents   []*v1.Agent
	now      time.Time
	history  []string
}

func pick[T any](w *world, from ...T) T { return from[w.IntN(len(from))] }

func newWorld(seed uint64) *world {
	w := &world{
		Rand: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1e9, 0),
		runs: map[string]*v1.Run{}, pinned: map[string]*v1.Contract{}, onTarget: map[string]bool{},
	}
	w.board = &v1.Board{Key: "b", Template: pick(w, "kanban", "review", "pipeline"), Runner: &v1.Runner{Mode: v1.RunnerMode_RUNNER_MODE_STANDING}}
	if w.IntN(4) > 0 {
		w.board.Workspace = &v1.Workspace{Repository: "/r", Landing: pick(w, v1.LandingMode_LANDING_MODE_MERGE, v1.LandingMode_LANDING_MODE_LEAVE)}
	}
	FillBoard(w.board)
	for i, column := range w.board.GetColumns()[1:] {
		column.Approval = column.GetApproval() || w.IntN(6) == 0
		if i+2 == len(w.board.GetColumns()) {
			break
		}
		column.WipLimit = pick[int32](w, 0, 0, 1, 2)
		if w.IntN(3) == 0 {
			column.Gates = []*v1.Gate{{Kind: &v1.Gate_Human{Human: "after-" + column.GetKey()}}}
		}
		if w.IntN(3) == 0 && w.board.GetWorkspace() != nil {
			column.Gates = append(column.Gates, pick(w, &v1.Gate{Kind: &v1.Gate_Check{Check: "true"}}, &v1.Gate{Kind: &v1.Gate_Judge{Judge: "inside"}}))
		}
	}
	all := []string{"plan", "code", "review"}
	w.agents = []*v1.Agent{{Name: "inside", Capabilities: all}, {Name: "outside", Capabilities: all, Kind: v1.AgentKind_AGENT_KIND_EXTERNAL}}
	return w
}

func (w *world) find(key string) *v1.Card {
	return w.cards[slices.IndexFunc(w.cards, func(c *v1.Card) bool { return c.GetKey() == key })]
}

func (w *world) unmet(c *v1.Card) (unmet Unmet) {
	for _, other := range w.cards {
		for _, link := range LinksOf(other) {
			if blocker := w.find(link.Blocker); link.Waiter == c.GetKey() && !Releases(blocker, link.Child) {
				unmet.Count, unmet.First = unmet.Count+1, append(unmet.First, UnmetLink{link.Blocker, link.Child, blocker.GetState()})
			}
		}
	}
	return unmet
}

func (w *world) change(actor string) *Change {
	ch := NewChange(w.board, actor, timestamppb.New(w.now))
	for _, c := range w.cards {
		if ch.Unmet[c.GetKey()] = w.unmet(c).Count; Counted(w.board, c) {
			ch.Occupied[c.GetColumn()]++
		}
	}
	return &ch
}

func (w *world) scene() *Scene {
	scene := &Scene{Board: w.board, Now: w.now, Hosts: []*v1.LaneHost{{Name: "host"}}}
	for _, agent := range w.agents {
		scene.Agents = append(scene.Agents, Worker{Agent: agent})
	}
	for _, c := range w.cards {
		if step := StepOf(w.board, c); underWay(c) && (c.GetRun() != "" || w.unmet(c).Count == 0) {
			scene.Active = append(scene.Active, Claim{Card: c.GetKey(), Step: step, Agent: Named(c)})
		}
	}
	return scene
}

// do applies a command to a card, keeps nothing of it if it refuses, and then takes on the cards that can go.
func (w *world) do(name string, c *v1.Card, command func(*Change, *v1.Card) error) bool {
	w.now = w.now.Add(time.Second)
	card, board := proto.CloneOf(c), proto.CloneOf(w.board)
	ch := w.change(pick(w, "ann", "bob"))
	if command(ch, card) != nil {
		w.board = board
		return false
	}
	proto.Reset(c)
	proto.Merge(c, card)
	w.history = append(w.history, fmt.Sprintf("%s %s by %s: %s in %s", name, c.GetKey(), ch.Actor, c.GetState(), c.GetColumn()))
	for moved := true; moved; {
		moved = slices.ContainsFunc(w.cards, func(c *v1.Card) bool {
			return c.GetAdvancing() && w.unmet(c).Count == 0 && w.change("board").Promote(c)
		})
	}
	return true
}

func (w *world) commit() string { return fmt.Sprintf("%040x", w.Uint64()) }

func (w *world) claim(ch *Change, c *v1.Card) error {
	unmet := ch.Unmet[c.GetKey()]
	agent, _ := w.scene().ClaimFor(pick(w, "outside", "nobody"), c, unmet)
	if agent == nil {
		var err error
		if agent, _, err = w.scene().Claim(c, unmet, false); err != nil {
			return err
		}
	}
	if c.GetRun() != "" {
		Hand(c, w.runs[c.GetRun()], "host")
		return nil
	}
	run := ch.Open(c, fmt.Sprint("run-", len(w.runs)), agent, nil)
	w.runs[run.GetId()], w.pinned[run.GetId()] = run, proto.CloneOf(run.GetContract())
	return nil
}

// conclude ends a card's run for a cause, which for a success is none.
func (w *world) conclude(cause v1.Cause) func(*Change, *v1.Card) error {
	return func(ch *Change, c *v1.Card) error {
		run := w.runs[c.GetRun()]
		if run == nil {
			return errNotNow
		}
		outcome := &v1.Outcome{
			Run: run.GetId(), Cause: cause, Succeeded: cause == v1.Cause_CAUSE_UNSPECIFIED, Message: cause.String(), Declared: w.board.GetWorkspace() == nil,
			ExitStatus: new(int32(0)), Declaration: &v1.Declaration{Question: "?", Blocked: "!", AuthRequired: "key", Review: w.IntN(8) == 0},
		}
		if !outcome.GetDeclared() {
			outcome.Commit = cmp.Or(run.GetCitation().GetCommit(), c.GetHandoff().GetCommit())
			if run.GetAgent() != "" && !run.GetContract().GetReadOnlyColumn() && w.IntN(5) > 0 {
				outcome.Commit = w.commit()
			}
			outcome.ChangedFiles = int32(min(len(outcome.GetCommit()), 1))
		}
		ch.Conclude(c, run, &fleetv1.Judgement{Outcome: outcome})
		return nil
	}
}

var errNotNow = errors.New("not now")

// land plays a host that takes a card's landing, or its watch, one step on.
func (w *world) land(result fleetv1.LandingResult) func(*Change, *v1.Card) error {
	return func(ch *Change, c *v1.Card) error {
		landed := result == fleetv1.LandingResult_LANDING_RESULT_LANDED
		batch, keys := []*v1.Card{c}, []string{c.GetKey()}
		settle := func(result fleetv1.LandingResult) {
			ch.Settle(batch, []*fleetv1.Settlement{{Report: &fleetv1.LandingReport{Cards: keys, Result: result, Commit: "new"}, Message: result.String()}})
		}
		switch step := StepOf(w.board, c); {
		case step == StepLand && ch.Unmet[c.GetKey()] == 0:
			ch.OpenLanding(batch, "landing", "host")
		case step == StepLanding && landed && !Merges(w.board, c):
			settle(fleetv1.LandingResult_LANDING_RESULT_LEFT)
		case step == StepLanding && landed && c.GetLanding().GetPermit() == nil:
			ch.Permit(batch, &v1.Permit{NewCommit: "new", Cards: keys})
		case step == StepLanding || Watched(c):
			w.onTarget[c.GetHandoff().GetCommit()] = landed
			settle(result)
		default:
			return errNotNow
		}
		return nil
	}
}

func (w *world) add() {
	c := &v1.Card{Key: fmt.Sprint("c", len(w.cards)), Title: "t", ReadOnly: w.IntN(6) == 0, Column: pick(w, "", w.board.GetDrainable(), w.board.GetDrainable())}
	if len(w.cards) > 0 && w.IntN(2) == 0 {
		c.BlockedBy = []string{pick(w, w.cards...).GetKey()}
	}
	if w.IntN(2) == 0 {
		c.Criteria = []*v1.Criterion{{Handle: &v1.Criterion_Command{Command: "true"}}}
	}
	if w.change("ann").Create(c) == nil {
		w.cards = append(w.cards, c)
	}
}

type command struct {
	name  string
	apply func(*Change, *v1.Card) error
}

// progress has the commands that take a card forward.
func (w *world) progress() []command {
	return []command{
		{"claim", w.claim},
		{"succeed", w.conclude(v1.Cause_CAUSE_UNSPECIFIED)},
		{"host lands", w.land(fleetv1.LandingResult_LANDING_RESULT_LANDED)},
		{"approve", func(ch *Change, c *v1.Card) error {
			return ch.Decide(c, &v1.Decision{Verdict: v1.Verdict_VERDICT_APPROVED, Gate: c.GetGate()})
		}},
	}
}

// upsets has every other command, each with arguments drawn at random.
func (w *world) upsets() []command {
	cause := v1.Cause(1 + w.IntN(len(v1.Cause_name)-1))
	result := fleetv1.LandingResult(3 + w.IntN(len(fleetv1.LandingResult_name)-3))
	column, verdict := pick(w, w.board.GetColumns()...).GetKey(), pick(w, v1.Verdict_VERDICT_CHANGES_REQUESTED, v1.Verdict_VERDICT_REJECTED)
	held := func(apply func(*Change, *v1.Card, *v1.Run)) func(*Change, *v1.Card) error {
		return func(ch *Change, c *v1.Card) error {
			run := w.runs[c.GetRun()]
			if run == nil || Holds(&fleetv1.Caller{Agent: "outside"}, run, c.GetStopping()) != nil {
				return errNotNow
			}
			apply(ch, c, run)
			return nil
		}
	}
	return []command{
		{"end with " + cause.String(), w.conclude(cause)},
		{"end with changes", w.conclude(v1.Cause_CAUSE_CHANGES_REQUESTED)},
		{"host sees " + result.String(), w.land(result)},
		{"ask", held(func(ch *Change, c *v1.Card, _ *v1.Run) { _ = ch.Ask(c, "which?") })},
		{"cite", held(func(ch *Change, c *v1.Card, run *v1.Run) { ch.Cite(c, run, &v1.Citation{}) })},
		{"move to " + column, func(ch *Change, c *v1.Card) error { return ch.Move(c, column) }},
		{verdict.String(), func(ch *Change, c *v1.Card) error {
			return ch.Decide(c, &v1.Decision{Verdict: verdict, Gate: c.GetGate()})
		}},
		{"cancel", (*Change).Cancel},
		{"fail", (*Change).Fail},
		{"recheck", (*Change).Recheck},
		{"land", (*Change).Land},
		{"take", (*Change).Take},
		{"submit", func(ch *Change, c *v1.Card) error { return ch.Submit(c, w.commit()) }},
		{"retry", func(ch *Change, c *v1.Card) error { return ch.Retry(c, "", false) }},
		{"retry afresh", func(ch *Change, c *v1.Card) error { return ch.Retry(c, "", true) }},
		{"answer", func(ch *Change, c *v1.Card) error { return ch.Answer(c, "this") }},
		{"say", func(ch *Change, c *v1.Card) error { return ch.FollowUp(c, "more") }},
		{"waive", func(ch *Change, c *v1.Card) error { return ch.Waive(c, 0, "why") }},
		{"archive", func(ch *Change, c *v1.Card) error { return ch.Archive(c, true) }},
		{"edit", func(_ *Change, c *v1.Card) error {
			c.Prompt += "!"
			return nil
		}},
		{"connect", func(ch *Change, _ *v1.Card) error {
			ch.Connect(v1.RunnerMode_RUNNER_MODE_STANDING, 0)
			return nil
		}},
	}
}
