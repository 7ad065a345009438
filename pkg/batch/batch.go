// Package batch lets calls that queue up during one piece of work share the next.
package batch

import "sync"

// maxSize bounds how long one batch keeps the next waiting.
const maxSize = 256

// Queues has one queue for each key. The zero value is ready to use.
type Queues[Key comparable, Item any] struct {
	mu sync.Mutex
	// waiting has an entry for each key whose work is under way, with the calls that wait for the next batch.
	waiting map[Key][]call[Item]
}

type call[Item any] struct {
	item Item
	// turn receives true when this caller is to do the work, or false when another has done it.
	turn chan bool
}

// Do returns once work has been called on a batch that holds the item. One batch of a key is worked at a time.
// There is no timer and no goroutine: the first caller in the queue does the work for all of them, with its own
// function, and then wakes the first of those who came since.
func (q *Queues[Key, Item]) Do(key Key, item Item, work func([]Item)) {
	own := call[Item]{item: item, turn: make(chan bool, 1)}
	if q.join(key, own) && !<-own.turn {
		return
	}
	calls := q.take(key)
	defer q.leave(key, calls[1:])
	items := make([]Item, len(calls))
	for i, each := range calls {
		items[i] = each.item
	}
	work(items)
}

func (q *Queues[Key, Item]) join(key Key, own call[Item]) (busy bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting == nil {
		q.waiting = map[Key][]call[Item]{}
	}
	queue, busy := q.waiting[key]
	q.waiting[key] = append(queue, own)
	return busy
}

func (q *Queues[Key, Item]) take(key Key) []call[Item] {
	q.mu.Lock()
	defer q.mu.Unlock()
	queue := q.waiting[key]
	size := min(len(queue), maxSize)
	q.waiting[key] = queue[size:]
	return queue[:size:size]
}

func (q *Queues[Key, Item]) leave(key Key, served []call[Item]) {
	for _, each := range served {
		each.turn <- false
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if next := q.waiting[key]; len(next) > 0 {
		next[0].turn <- true
	} else {
		delete(q.waiting, key)
	}
}
