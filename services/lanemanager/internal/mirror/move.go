package mirror

import (
	"context"
	"errors"
	"fmt"
	"time"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// moveLimit bounds a move in a local repository, whose hooks and filters are the user's.
const moveLimit = 5 * time.Minute

// ErrUnheard reports a push that got no answer, and so may or may not have moved the target.
var ErrUnheard = errors.New("the push got no answer")

// Move moves the target from the permit's old commit to its new one, and only if it is at the old one.
// keptAs names a ref that may hold the new commit already. After an error, only the tip says what happened.
func (t *Target) Move(ctx context.Context, permit *v1.Permit, keptAs, reason string) error {
	t.moving.Lock()
	defer t.moving.Unlock()
	err := t.move(ctx, permit, keptAs, reason)
	if err == nil {
		t.sighted(permit.GetNewCommit())
	}
	return err
}

func (t *Target) move(ctx context.Context, permit *v1.Permit, keptAs, reason string) error {
	w, err := t.checkout(ctx)
	if err != nil {
		return err
	}
	// A bare repository is pushed to like a remote, so that its hooks have their say.
	if t.Remote() || t.Info.Bare && w == nil {
		rejected, err := t.push(ctx, "--force-with-lease="+t.ref()+":"+permit.GetOldCommit(), permit.GetNewCommit()+":"+t.ref())
		if err != nil && !rejected {
			return fmt.Errorf("%w: %w", ErrUnheard, err)
		}
		return err
	}
	if err := t.sendLFS(ctx, permit.GetNewCommit()); err != nil {
		return err
	}
	if ReadLine(t.Info.GitDir, keptAs) != permit.GetNewCommit() {
		if err := transfer(ctx, t.Git, t.own, []string{permit.GetNewCommit()}, []string{permit.GetOldCommit()}); err != nil {
			return err
		}
	}
	// A move that has begun is not left half made because the lane-manager is stopping.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), moveLimit)
	defer cancel()
	if w == nil {
		return t.own.Do(ctx, durably("update-ref", "-m", reason, t.ref(), permit.GetNewCommit(), permit.GetOldCommit())...)
	}
	return t.moveCheckout(ctx, *w, permit, reason)
}
