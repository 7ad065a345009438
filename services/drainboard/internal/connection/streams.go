package connection

import (
	"cmp"
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"

	"github.com/drainboard/drainboard/pkg/client"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// Events hands over each event after a number, once and in order, until ctx ends or handle returns an error.
func (c *Connection) Events(ctx context.Context, notes io.Writer, board string, after int64, handle func(*v1.Event) error) error {
	return c.Persist(ctx, notes, func(api *client.Client) error {
		return cmp.Or(receive(ctx, api.WatchEvents, &v1.WatchEventsRequest{Board: board, After: after}, func(event *v1.Event) error {
			if err := handle(event); err != nil {
				return err
			}
			after = event.GetSequence()
			return nil
		}), errInterrupted)
	})
}

// Log hands over each piece of a log once. A log that is followed is resumed after an outage.
func (c *Connection) Log(ctx context.Context, notes io.Writer, request *v1.ReadLogRequest, handle func(*v1.LogChunk) error) error {
	read := func(api *client.Client) error {
		return receive(ctx, api.ReadLog, request, func(chunk *v1.LogChunk) error {
			request.Offset = chunk.GetOffset() + int64(len(chunk.GetData()))
			return handle(chunk)
		})
	}
	if !request.GetFollow() {
		return read(c.API())
	}
	return c.Persist(ctx, notes, read)
}

func receive[Request, Message any](
	ctx context.Context, open func(context.Context, Request, ...grpc.CallOption) (grpc.ServerStreamingClient[Message], error),
	request Request, handle func(*Message) error,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := open(ctx, request)
	for err == nil {
		var message *Message
		if message, err = stream.Recv(); err == nil {
			err = handle(message)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
