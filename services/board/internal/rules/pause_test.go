package rules

import (
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestLimitWithNoResetBacksOffAndThenNeedsAPerson(t *testing.T) {
	t.Parallel()
	start := time.Unix(1e9, 0)
	var waits []time.Duration
	now := start
	pause := waitOut(0, &v1.Outcome{}, now)
	for ; pause.GetUntil() != nil; pause = waitOut(pause.GetStrikes(), &v1.Outcome{}, now) {
		waits, now = append(waits, pause.GetUntil().AsTime().Sub(now)), pause.GetUntil().AsTime()
	}
	if waits[0] != time.Minute || !slices.IsSorted(waits) || slices.Max(waits) != 30*time.Minute || now.Sub(start) != 9*time.Hour+31*time.Minute {
		t.Errorf("waited %v", waits)
	}
	if !pause.GetLimited() || !strings.Contains(pause.GetMessage(), "has not lifted") {
		t.Errorf("ended with %v", pause)
	}
}

func TestDayBudgetStartsAgainAtMidnightUTC(t *testing.T) {
	t.Parallel()
	evening := time.Date(2027, 3, 1, 23, 59, 0, 0, time.UTC)
	board, card, run := &v1.Board{Budget: &v1.Budget{Day: 5}}, &v1.Card{}, &v1.Run{Agent: "a"}
	charge := func(at time.Time, usage *v1.Usage, final bool) {
		ch := NewChange(board, "host", timestamppb.New(at))
		ch.Charge(card, run, usage, final)
	}

	charge(evening, &v1.Usage{Cost: 6, Estimated: true}, false)
	if WhyDaySpent(board, evening) == nil || WhyDaySpent(board, evening.Add(time.Minute)) != nil {
		t.Errorf("the budget does not hold for just that day: %v", board)
	}
	charge(evening.Add(time.Hour), &v1.Usage{Cost: 7}, true)
	if spend := board.GetSpend(); spend.GetToday().GetCost() != 1 || spend.GetTotal().GetCost() != 7 || Cost(card) != 7 || spend.GetTotal().GetEstimated() {
		t.Errorf("got %v and %v", spend, card)
	}
}

func TestResetThatHasJustPassedIsWaitedOutBriefly(t *testing.T) {
	t.Parallel()
	now := time.Unix(1e9, 0)
	if pause := waitOut(10, &v1.Outcome{ResetTime: timestamppb.New(now)}, now); pause.GetUntil().AsTime().Sub(now) != time.Minute {
		t.Errorf("got %v", pause)
	}
}
