package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/drainboard/drainboard/pkg/client"
	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestABlockerThatEndsWithoutADeliveryHoldsItsDependentUntilWaived(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*drainboardtest.Board){
		"dragged to done": func(b *drainboardtest.Board) { b.Move("schema", "done") },
		"canceled":        func(b *drainboardtest.Board) { b.Cancel("schema") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := drainboardtest.NewBoard(t)
			schema := b.Add("schema")
			login := b.Add("login", drainboardtest.BlockedBy(schema))

			end(b)

			if report := b.Drain(); !report.GetNeedsPerson() || len(b.Runs("")) > 0 {
				t.Fatalf("want no run, and a need for a person; got %v", report)
			}
			if why := b.WantWaiting(login, "schema", "waive"); why.GetReason() != v1.WaitReason_WAIT_REASON_BLOCKER_UNDELIVERED {
				t.Fatalf("the reason is %v", why)
			}
			if _, err := b.Server.WaiveCard(t.Context(), &v1.WaiveCardRequest{Board: b.Key, Card: schema, Reason: "done by hand"}); err != nil {
				t.Fatal(err)
			}
			b.WaitFor(login, drainboardtest.Delivered)
			if card := b.Card(schema); card.GetDelivery() != nil || card.GetOutcome() != nil {
				t.Fatalf("a waiver made a delivery or an outcome: %v", card)
			}
		})
	}
}

func TestACardStartsOnceAfterAllItsBlockersWithTheirWork(t *testing.T) {
	t.Parallel()
	b, latch := drainboardtest.NewBoard(t), drainboardtest.NewLatch(t)
	fast, slow := b.Add("fast"), b.Add("slow")
	both := b.Add("both", drainboardtest.BlockedBy(fast, slow))
	b.Script(slow, latch.Hold()+"; echo slow > slow.txt")
	b.Script(both, "cat fast.txt slow.txt > both.txt")

	b.Connect()
	b.WaitFor(fast, drainboardtest.Delivered)
	b.WantWaiting(both, "slow")
	latch.Release()
	b.WaitIdle()

	if runs, got := b.Runs(both), b.Repo.Show("main", "both.txt"); len(runs) != 1 || got != "fast\nslow" {
		t.Fatalf("want one run that saw both changes; got %d runs and %q", len(runs), got)
	}
}

func TestWorkLeftOnABranchHoldsItsDependentUntilItIsMerged(t *testing.T) {
	t.Parallel()
	for name, merge := range map[string]func(b *drainboardtest.Board, branch string){
		"by card land": func(b *drainboardtest.Board, _ string) { b.Land("first") },
		"by hand":      func(b *drainboardtest.Board, branch string) { b.Repo.Git("merge", "--no-ff", "-m", "Merge", branch) },
		"by a squash": func(b *drainboardtest.Board, branch string) {
			b.Repo.Git("merge", "--squash", branch)
			b.Repo.Commit("Squash")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := drainboardtest.NewBoard(t, drainboardtest.Workspace(func(w *v1.Workspace) { w.Landing = v1.LandingMode_LANDING_MODE_UNSPECIFIED }))
			first := b.Add("first")
			second := b.Add("second", drainboardtest.BlockedBy(first))
			b.Script(second, "cp first.txt second.txt")

			if report := b.Drain(); !report.GetNeedsPerson() || b.Repo.Has("main", "first.txt") {
				t.Fatalf("the target moved, or nobody is needed: %v", report)
			}
			b.WantWaiting(first, "card land first")
			b.WantWaiting(second, "first")

			merge(b, b.Card(first).GetLanding().GetBranch())

			left := b.WaitFor(second, drainboardtest.Waiting(v1.WaitReason_WAIT_REASON_AWAITING_LANDING))
			b.WantDelivered(first)
			if got := b.Repo.Show(left.GetLanding().GetBranch(), "second.txt"); got != "first" {
				t.Fatalf("the dependent saw %q", got)
			}
		})
	}
}

func TestADrainStraightAfterAHandMergeSeesIt(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Workspace(func(w *v1.Workspace) { w.Landing = v1.LandingMode_LANDING_MODE_LEAVE }))
	only := b.Add("only")
	b.Drain()

	b.Repo.Git("merge", b.Card(only).GetLanding().GetBranch())

	if report := b.Drain(); report.GetNeedsPerson() {
		t.Fatalf("the board is idle and still needs a person: %v", report)
	}
	b.WantDelivered(only)
}

func TestALinkThatClosesACycleIsRefusedWithThePath(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)
	link := func(card, blocker string) error {
		_, err := b.Server.LinkCard(t.Context(), &v1.LinkCardRequest{Board: b.Key, Card: card, BlockedBy: []string{blocker}})
		return err
	}
	wantCycle := func(err error, path string) {
		t.Helper()
		if client.Reason(err) != "CYCLE" || !strings.Contains(err.Error(), path) {
			t.Fatalf("want a refusal with %q, got %v", path, err)
		}
	}
	b.Add("c", drainboardtest.BlockedBy(b.Add("b", drainboardtest.BlockedBy(b.Add("a")))))
	b.Add("child", func(c *v1.Card) { c.Parent = "a" })

	wantCycle(link("a", "a"), "a → a")
	wantCycle(link("a", "c"), "a → c → b → a")
	wantCycle(link("child", "a"), "child → a → child")

	for round := range 10 {
		x, y := b.Add(fmt.Sprint("x", round)), b.Add(fmt.Sprint("y", round))
		var one, other error
		var both sync.WaitGroup
		both.Go(func() { one = link(x, y) })
		both.Go(func() { other = link(y, x) })
		both.Wait()
		if (one == nil) == (other == nil) {
			t.Fatalf("want exactly one refusal, got %v and %v", one, other)
		}
		wantCycle(cmp.Or(one, other), x+" → "+y)
	}
}

func TestOneOfManyEditsWithOneEtagWins(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)
	etag := b.Card(b.Add("card")).GetEtag()

	results := make([]error, 20)
	var clients sync.WaitGroup
	for i := range results {
		clients.Go(func() {
			_, results[i] = b.Server.UpdateCard(t.Context(), &v1.UpdateCardRequest{Board: b.Key, Card: &v1.Card{Key: "card", Etag: etag, Title: strconv.Itoa(i)}})
		})
	}
	clients.Wait()

	title := b.Card("card").GetTitle()
	for i, err := range results {
		if won := strconv.Itoa(i) == title; won != (err == nil) || (!won && client.Reason(err) != "STALE_ETAG") {
			t.Errorf("the title is %s, and client %d got %v", title, i, err)
		}
	}
	if !slices.Contains(results, nil) {
		t.Error("no edit won")
	}
}

func TestARepeatedRequestMakesOneCard(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)

	var clients sync.WaitGroup
	for range 20 {
		clients.Go(func() {
			card, err := b.Server.CreateCard(t.Context(), &v1.CreateCardRequest{Board: b.Key, Card: &v1.Card{Title: "Once"}, RequestId: "the same"})
			if err != nil || card.GetKey() != "card-1" {
				t.Errorf("got %v, %v", card, err)
			}
		})
	}
	clients.Wait()

	if listed, err := b.Server.ListCards(t.Context(), &v1.ListCardsRequest{Board: b.Key}); err != nil || len(listed.GetCards()) != 1 {
		t.Fatalf("got %v, %v", listed, err)
	}
}
