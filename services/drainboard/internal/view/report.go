package view

import (
	"fmt"
	"strings"
	"time"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
)

// Report is a board's morning brief. It keeps the server's order, which is riskiest first.
func (s Screen) Report(board string, report *v1.Report, now time.Time) string {
	var landed strings.Builder
	for _, card := range report.GetLanded() {
		landed.WriteString(s.section(card.GetCard()+": "+card.GetTitle(), s.table(risks(card))))
	}
	if more := int(report.GetLandedCount()) - len(report.GetLanded()); more > 0 {
		fmt.Fprintf(&landed, "\nand %d more: see `drainboard card list --state completed`\n", more)
	}
	spend := &table{}
	addSpend(spend, report.GetSpend(), report.GetBudget(), now)
	return fmt.Sprintf("%s since %s: %s delivered, %d waiting on a person.\n", s.Paint(Strong, "Board "+board), localTime(report.GetSince()),
		spelling.Count(report.GetLandedCount(), "card"), len(report.GetWaiting())) +
		s.section("Delivered, riskiest first", strings.TrimPrefix(landed.String(), "\n")) +
		s.section("Waiting on a person", when(len(report.GetWaiting()) > 0, s.Inbox(report.GetWaiting()))) +
		s.section("Cost of the delivered cards", s.table(agentCosts(report.GetAgents()))) +
		s.section("Cost of the board", s.table(spend))
}

func risks(card *v1.Landed) *table {
	t := &table{}
	t.facts("Weakened test", Bad, card.GetWeakenedTests())
	t.fact("Flaky check", cell{Attention, card.GetDelivery().GetFlaky()})
	if card.GetProven() == 0 && card.GetDelivery().GetCommit() != "" {
		t.fact("Proven", cell{Attention, "nothing: no criterion passed a handle"})
	} else if card.GetProven() > 0 {
		t.fact("Proven", plain(fmt.Sprintf("%d of %d criteria", card.GetProven(), int(card.GetProven())+len(card.GetUnproven()))))
	}
	t.facts("Unproven", Attention, card.GetUnproven())
	t.fact("Landed", delivered(card.GetDelivery()))
	t.fact("Cost", plain(costByAgent(card.GetUsage())))
	return t
}

func agentCosts(agents []*v1.AgentCost) *table {
	t := &table{}
	for _, agent := range agents {
		each := &v1.Usage{Cost: agent.GetUsage().GetCost() / float64(max(1, agent.GetCards())), Estimated: agent.GetUsage().GetEstimated()}
		t.add(cell{Strong, agent.GetAgent()}, plain(cost(agent.GetUsage())+" on "+spelling.Count(agent.GetCards(), "card")), plain(cost(each)+" a card"))
	}
	return t
}
