package lane_test

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestPreferredLaneIsAwaitedOnlyOnceItIsExpected(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	dir, head := b.lane.Dir(), b.handover.Start.Head
	other := must(b.Pool.AcquireAt(t.Context(), dir, head, b.Cache()))(t)
	if other.Dir() == dir {
		t.Fatal("a lane in use was given out")
	}
	b.Pool.Release(other)

	b.Pool.Expect(b.lane, true)
	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := b.Pool.AcquireAt(brief, dir, head, b.Cache()); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("it did not wait: %v", err)
	}

	b.Pool.Release(b.lane)
	if got := must(b.Pool.AcquireAt(t.Context(), dir, head, b.Cache()))(t); got.Dir() != dir {
		t.Errorf("got %s, want %s", got.Dir(), dir)
	}
}

func TestLaneOfAConversationIsTheLastThatOthersGet(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	head := b.handover.Start.Head
	other := must(b.Pool.Acquire(t.Context(), head, b.Cache()))(t)
	b.Pool.Expect(b.lane, true)
	b.Pool.Release(b.lane)
	b.Pool.Release(other)
	b.chores.Wait()

	if got := must(b.Pool.Acquire(t.Context(), head, b.Cache()))(t); got == b.lane {
		t.Error("it was given out first")
	}
}
