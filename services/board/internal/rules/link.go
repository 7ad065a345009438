package rules

import (
	"fmt"
	"slices"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
)

// Link is one edge of the waits-for graph.
type Link struct {
	Waiter, Blocker string
	// Child says that the blocker is a child of the waiter.
	Child bool
}

// LinksOf returns the links that a card states: those to its blockers, and the one from its parent.
func LinksOf(c *v1.Card) []Link {
	links := make([]Link, 0, len(c.GetBlockedBy())+1)
	for _, blocker := range c.GetBlockedBy() {
		if !Advisory(blocker) {
			links = append(links, Link{Waiter: c.GetKey(), Blocker: blocker})
		}
	}
	if c.GetParent() != "" {
		links = append(links, Link{Waiter: c.GetParent(), Blocker: c.GetKey(), Child: true})
	}
	return links
}

// Without returns the links that are not among others.
func Without(links, others []Link) []Link {
	drop := make(map[Link]bool, len(others))
	for _, link := range others {
		drop[link] = true
	}
	return slices.DeleteFunc(slices.Clone(links), func(link Link) bool { return drop[link] })
}

// Advisory reports whether a link's end is written BOARD/KEY. Such a link holds nothing up.
func Advisory(end string) bool { return strings.Contains(end, "/") }

func checkAdvisory(b *v1.Board, ends []string, path string, problems *rpc.Violations) {
	for i, end := range ends {
		board, key, advisory := strings.Cut(end, "/")
		if !advisory {
			continue
		}
		var invalid rpc.Violations
		if invalid.Validate("", &v1.GetCardRequest{Board: board, Card: key}); len(invalid) > 0 {
			problems.Add(fmt.Sprintf("%s[%d]", path, i), "%q names no card: write KEY, or BOARD/KEY for a card of another board", end)
		} else if board == b.GetKey() {
			problems.Add(fmt.Sprintf("%s[%d]", path, i), "%q is on this board: write it as %q", end, key)
		}
	}
}

// Releases reports whether a card no longer holds up those that wait for it, as a blocker or as a child.
// It reads deliveries and waivers, and never the column.
func Releases(c *v1.Card, child bool) bool {
	return c.GetDelivery() != nil || Waived(c) || (child && c.GetState() == Canceled)
}

// Cycle is a path of cards in which each waits for the next, and the last is the first again.
type Cycle []string

// cycleShown bounds the cards that an error names, since a cycle can be as long as the board.
const cycleShown = 20

func (c Cycle) String() string {
	path := []string(c)
	if len(path) > cycleShown {
		path = slices.Concat(path[:cycleShown/2], []string{"…"}, path[len(path)-cycleShown/2:])
	}
	return "these cards would wait for one another for ever: " + strings.Join(path, " → ") + "; remove one of the links"
}

// FindCycle returns a cycle among the links, or nil. It searches from the waiters in the order given.
func FindCycle(links []Link) Cycle {
	waitsFor := map[string][]string{}
	for _, link := range links {
		waitsFor[link.Waiter] = append(waitsFor[link.Waiter], link.Blocker)
	}
	onPath := map[string]bool{}
	for _, link := range links {
		// The search keeps its own stack, and uses up each card's edges, so it visits every edge once.
		path := []string{link.Waiter}
		onPath[link.Waiter] = true
		for len(path) > 0 {
			top := path[len(path)-1]
			if len(waitsFor[top]) == 0 {
				path, onPath[top] = path[:len(path)-1], false
				continue
			}
			next := waitsFor[top][0]
			if onPath[next] {
				return append(path[slices.Index(path, next):], next)
			}
			waitsFor[top], path, onPath[next] = waitsFor[top][1:], append(path, next), true
		}
	}
	return nil
}
