package batch

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
)

func TestCallsThatQueueUpShareTheNextBatch(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var queues Queues[string, int]
		var sizes []int
		var calls sync.WaitGroup
		release := make(chan struct{})
		work := func(items []int) {
			<-release
			sizes = append(sizes, len(items))
		}
		for i := range 1 + maxSize + 3 {
			calls.Go(func() { queues.Do("busy", i, work) })
			synctest.Wait()
		}
		other := 0
		queues.Do("other", 7, func(items []int) { other = items[0] })
		close(release)
		calls.Wait()

		if !slices.Equal(sizes, []int{1, maxSize, 3}) || other != 7 || len(queues.waiting) != 0 {
			t.Errorf("got batches of %v, %d for the other key, and %d queues left", sizes, other, len(queues.waiting))
		}
	})
}
