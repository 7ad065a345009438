package flow

import (
	"context"
	"fmt"

	"google.golang.org/grpc"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/page"
	"github.com/drainboard/drainboard/pkg/wake"
	"github.com/drainboard/drainboard/services/board/internal/store"
)

// EventService serves v1.EventService.
type EventService struct{ *Flow }

// ListEvents lists events in order.
func (s EventService) ListEvents(ctx context.Context, request *v1.ListEventsRequest) (*v1.ListEventsResponse, error) {
	after := request.GetAfter()
	size, err := page.Open(request, &after)
	if err != nil {
		return nil, err
	}
	r, _, err := s.Read(ctx, request.GetBoard())
	if err != nil {
		return nil, err
	}
	events, more, err := r.events(ctx, after, size)
	response := &v1.ListEventsResponse{Events: events}
	if more {
		response.NextPageToken = page.Token(events[len(events)-1].GetSequence())
	}
	return response, err
}

// WatchEvents streams events. It reads them from the table, so a slow reader holds nothing but its place.
func (s EventService) WatchEvents(request *v1.WatchEventsRequest, stream grpc.ServerStreamingServer[v1.Event]) error {
	ctx, after := stream.Context(), request.GetAfter()
	r, _, err := s.Read(ctx, request.GetBoard())
	if err != nil {
		return err
	}
	if err := stream.SendHeader(nil); err != nil {
		return err
	}
	return s.bus.Until(ctx, func() (bool, error) {
		for {
			events, more, err := r.events(ctx, after, page.MaxSize)
			for _, event := range events {
				if err := stream.Send(event); err != nil {
					return false, err
				}
				after = event.GetSequence()
			}
			if err != nil || !more {
				return false, err
			}
		}
	}, wake.Board(r.Tenant, r.Key))
}

func (r Reader) events(ctx context.Context, after int64, size int32) ([]*v1.Event, bool, error) {
	rows, err := r.Queries.ListEvents(ctx, store.ListEventsParams{Tenant: r.Tenant, Board: r.Key, After: after, Size: size + 1})
	if err != nil {
		return nil, false, fmt.Errorf("list events: %w", err)
	}
	return page.Decode[v1.Event](rows, size)
}
