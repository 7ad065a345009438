// Package claims gives cards to outside agents, and hears their heartbeats.
package claims

import (
	"context"

	"google.golang.org/grpc"

	"github.com/drainboard/drainboard/pkg/batch"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/rpc"
	"github.com/drainboard/drainboard/pkg/wake"
	"github.com/drainboard/drainboard/services/dispatcher/internal/lease"
)

// Service serves v1.ClaimService.
type Service struct {
	Bus   *wake.Bus
	Holds fleetv1.HoldServiceClient

	batches batch.Queues[wake.Topic, *bidding]
}

// ClaimCard claims the next card for the caller, waiting for one if it is asked to.
func (s *Service) ClaimCard(ctx context.Context, request *v1.ClaimCardRequest) (*v1.ClaimCardResponse, error) {
	board := request.GetBoard()
	response := &v1.ClaimCardResponse{}
	err := s.Bus.Within(ctx, request.GetWait().AsDuration(), func() (bool, error) {
		bid, err := s.bid(ctx, board, request.GetRequestId())
		response.Claim, response.Refusal = bid.GetClaim(), bid.GetRefusal()
		return bid.GetClaim() != nil || hopeless(bid), err
	}, wake.Board(rpc.Tenant(ctx), board))
	return response, err
}

func hopeless(bid *fleetv1.Bid) bool {
	return bid.GetRefusal().GetReason() == v1.NoClaimReason_NO_CLAIM_REASON_NOT_QUALIFIED
}

// StreamClaims sends the caller a claim whenever it has room for one.
func (s *Service) StreamClaims(request *v1.StreamClaimsRequest, stream grpc.ServerStreamingServer[v1.Claim]) error {
	ctx, board := stream.Context(), request.GetBoard()
	var live []string
	return s.Bus.Until(ctx, func() (_ bool, err error) {
		if live, err = s.stillHeld(ctx, board, live); err != nil {
			return false, err
		}
		for len(live) < max(int(request.GetCapacity()), 1) {
			bid, err := s.bid(ctx, board, "")
			if hopeless(bid) {
				return false, rpc.Refuse("NOT_QUALIFIED", "%s", bid.GetRefusal().GetMessage())
			}
			if bid.GetClaim() == nil {
				return false, err
			}
			if err := stream.Send(bid.GetClaim()); err != nil {
				return false, err
			}
			live = append(live, bid.GetRun())
		}
		return false, nil
	}, wake.Board(rpc.Tenant(ctx), board))
}

func (s *Service) stillHeld(ctx context.Context, board string, runs []string) ([]string, error) {
	holds, err := s.holds(ctx, board, runs...)
	var held []string
	for _, hold := range holds {
		if hold.GetDenial() == nil {
			held = append(held, hold.GetRun().GetId())
		}
	}
	return held, err
}

func (s *Service) holds(ctx context.Context, board string, runs ...string) ([]*fleetv1.Hold, error) {
	if len(runs) == 0 {
		return nil, nil
	}
	request := &fleetv1.CheckHoldsRequest{Board: board, Brief: true}
	for _, run := range runs {
		request.Claims = append(request.Claims, &fleetv1.HoldClaim{Run: run, Caller: rpc.Caller(ctx)})
	}
	checked, err := s.Holds.CheckHolds(ctx, request)
	return checked.GetHolds(), err
}

// Heartbeat renews the lease of the caller's run.
func (s *Service) Heartbeat(ctx context.Context, request *v1.HeartbeatRequest) (*v1.HeartbeatResponse, error) {
	holds, err := s.holds(ctx, request.GetBoard(), request.GetRun())
	if err != nil {
		return nil, err
	}
	if err := rpc.Denied(holds[0].GetDenial()); err != nil {
		return nil, err
	}
	lease.Beat(ctx, s.Bus.Redis, rpc.OutsideHost(rpc.Caller(ctx).GetAgent()), holds[0].GetRun().GetId())
	return &v1.HeartbeatResponse{Lease: holds[0].GetLease()}, nil
}
