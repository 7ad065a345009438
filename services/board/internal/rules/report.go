package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
	"github.com/drainboard/drainboard/pkg/usage"
	"github.com/drainboard/drainboard/pkg/words"
)

// Landed describes a delivered card for the morning brief.
func Landed(c *v1.Card) *v1.Landed {
	landed := &v1.Landed{Card: c.GetKey(), Title: c.GetTitle(), Delivery: c.GetDelivery(), Usage: c.GetUsage()}
	if c.GetDelivery().GetCommit() != "" {
		landed.WeakenedTests = c.GetHandoff().GetWeakenedTests()
	}
	for i, result := range c.GetOutcome().GetCriteria() {
		if result.GetStatus() == v1.CriterionStatus_CRITERION_STATUS_PASSED {
			landed.Proven++
		} else {
			landed.Unproven = append(landed.Unproven, fmt.Sprintf("%d. %s (%s)",
				i+1, words.Excerpt(result.GetCriterion().GetText()), cmp.Or(spelling.Word(result.GetStatus()), "not checked")))
		}
	}
	return landed
}

// Riskier orders delivered cards, riskiest first.
func Riskier(a, b *v1.Landed) int {
	flaky := func(l *v1.Landed) int { return min(len(l.GetDelivery().GetFlaky()), 1) }
	// A card that landed nothing can have broken nothing.
	blind := func(l *v1.Landed) int { return min(len(l.GetDelivery().GetCommit()), 1) * max(1-int(l.GetProven()), 0) }
	return cmp.Or(len(b.GetWeakenedTests())-len(a.GetWeakenedTests()), flaky(b)-flaky(a), blind(b)-blind(a), len(b.GetUnproven())-len(a.GetUnproven()))
}

// CostByAgent sums what delivered cards have used, by name.
func CostByAgent(landed []*v1.Landed) []*v1.AgentCost {
	costs := map[string]*v1.AgentCost{}
	for _, card := range landed {
		for agent, used := range card.GetUsage() {
			costs[agent] = &v1.AgentCost{Agent: agent, Cards: costs[agent].GetCards() + 1, Usage: usage.Plus(costs[agent].GetUsage(), used)}
		}
	}
	return slices.SortedFunc(maps.Values(costs), func(a, b *v1.AgentCost) int { return cmp.Compare(a.GetAgent(), b.GetAgent()) })
}
