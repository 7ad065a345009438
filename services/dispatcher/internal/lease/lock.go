package lease

import (
	"context"
	"strings"
	"time"

	redis "github.com/redis/go-redis/v9"

	"github.com/drainboard/drainboard/pkg/rpc"
)

// lockTTL outlasts any healthy claim. If a lock lapses early, the board's own check still holds.
const lockTTL = 10 * time.Second

// Lock takes the locks of cards for one purpose, in one round trip, and says which it got. They only keep
// replicas from racing, so while Redis is down a claim goes ahead without them.
func Lock(ctx context.Context, store *redis.Client, purpose, board string, cards ...string) (got map[string]bool, unlock func()) {
	key := func(card string) string {
		return strings.Join([]string{"drainboard", purpose, rpc.Tenant(ctx), board, card}, ":")
	}
	pipe, replies := store.Pipeline(), make([]*redis.BoolCmd, len(cards))
	for i, card := range cards {
		replies[i] = pipe.SetNX(ctx, key(card), "", lockTTL)
	}
	_, down := pipe.Exec(ctx)
	got = make(map[string]bool, len(cards))
	var keys []string
	for i, card := range cards {
		if got[card] = down != nil || replies[i].Val(); replies[i].Val() {
			keys = append(keys, key(card))
		}
	}
	return got, func() {
		if len(keys) > 0 {
			// A lock that is not released expires.
			store.Del(context.WithoutCancel(ctx), keys...)
		}
	}
}
