package claims

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
	"github.com/drainboard/drainboard/pkg/wake"
	"github.com/drainboard/drainboard/services/dispatcher/internal/lease"
)

const (
	// batchTimeout bounds a batch of claims, which no single caller's context may end since others share it.
	batchTimeout = time.Minute
	// contendedPause lets another replica finish with the cards that it has locked.
	contendedPause = 2 * time.Millisecond
)

// bidding is one claim on its way through a batch.
type bidding struct {
	ctx context.Context //nolint:containedctx // The claim is made in the goroutine of whichever caller leads its batch.
	bid *fleetv1.Bid
	err error
}

func (b *bidding) decided() bool {
	return b.err != nil || b.bid.GetClaim() != nil || b.bid.GetRefusal() != nil || b.bid.GetDenial() != nil
}

// bid makes one claim for the caller, and returns it with a run or a refusal.
func (s *Service) bid(ctx context.Context, board, requestID string) (*fleetv1.Bid, error) {
	agent, run := rpc.Caller(ctx).GetAgent(), uuid.NewString()
	if requestID != "" {
		run = rpc.RepeatableID(ctx, board, requestID)
	}
	for {
		own := &bidding{ctx: ctx, bid: &fleetv1.Bid{Agent: agent, Run: run, Repeatable: requestID != ""}}
		s.batches.Do(wake.Board(rpc.Tenant(ctx), board), own, func(all []*bidding) {
			shared, cancel := context.WithTimeout(context.WithoutCancel(ctx), batchTimeout)
			defer cancel()
			s.place(shared, board, all)
		})
		if own.decided() {
			return own.bid, cmp.Or(own.err, rpc.Denied(own.bid.GetDenial()))
		}
		time.Sleep(contendedPause)
	}
}

// place has the board offer a card for each claim, locks those cards, and has the board open their runs.
func (s *Service) place(ctx context.Context, board string, all []*bidding) {
	offered := ask(all, func(bids []*fleetv1.Bid) ([]*fleetv1.Bid, error) {
		response, err := s.Holds.OfferClaims(ctx, &fleetv1.OfferClaimsRequest{Board: board, Bids: bids})
		return response.GetBids(), err
	})
	var cards []string
	for _, each := range offered {
		cards = append(cards, each.bid.GetCard())
	}
	got, unlock := lease.Lock(ctx, s.Bus.Redis, "claim", board, cards...)
	defer unlock()
	ask(slices.DeleteFunc(offered, func(b *bidding) bool { return !got[b.bid.GetCard()] }), func(bids []*fleetv1.Bid) ([]*fleetv1.Bid, error) {
		response, err := s.Holds.OpenClaims(ctx, &fleetv1.OpenClaimsRequest{Board: board, Bids: bids})
		return response.GetBids(), err
	})
}

// ask puts to the board the claims whose callers still wait, and returns those that then have only an offer.
func ask(all []*bidding, call func([]*fleetv1.Bid) ([]*fleetv1.Bid, error)) []*bidding {
	var asked []*bidding
	var bids []*fleetv1.Bid
	for _, each := range all {
		if each.err = each.ctx.Err(); each.err == nil {
			asked, bids = append(asked, each), append(bids, each.bid)
		}
	}
	if len(bids) == 0 {
		return nil
	}
	answers, err := call(bids)
	for i, each := range asked {
		if each.err = err; err == nil {
			each.bid = answers[i]
		}
	}
	return slices.DeleteFunc(asked, func(b *bidding) bool { return b.decided() || b.bid.GetCard() == "" })
}
