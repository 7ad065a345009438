package lane

import (
	"context"
	"slices"
)

// Expect tells the pool that a lane is about to be released, so that whoever prefers it waits for it. If a
// conversation was held there, the lane is the last to be given to anyone else.
func (p *Pool) Expect(lane *Lane, conversation bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if lane.spokenFor = conversation; !lane.isAside() {
		p.returning[lane.Dir()] = true
	}
}

// AcquireAt is Acquire, with a preference for the lane with the given work tree. It does not wait for one that is in use.
func (p *Pool) AcquireAt(ctx context.Context, dir, at string, cache Paths) (*Lane, error) {
	lane, err := p.takeAt(ctx, dir)
	if lane == nil && err == nil {
		lane, err = p.take(ctx, at)
	}
	if err != nil {
		return nil, err
	}
	return p.ready(ctx, lane, at, cache)
}

// takeAt returns nil if the lane is neither idle nor about to be.
func (p *Pool) takeAt(ctx context.Context, dir string) (*Lane, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting++
	defer func() { p.waiting-- }()
	for ctx.Err() == nil {
		if i := slices.IndexFunc(p.idle, func(l *Lane) bool { return l.Dir() == dir }); i >= 0 {
			return p.remove(i), nil
		}
		if !p.returning[dir] {
			return nil, nil
		}
		broadcast(&p.asked)
		p.awaitChange(ctx)
	}
	return nil, ctx.Err()
}
