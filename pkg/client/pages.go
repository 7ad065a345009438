package client

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Page is the response of a method that lists.
type Page interface {
	proto.Message
	GetNextPageToken() string
}

// AllPages calls a list method until it has every page, and returns them as one response.
//
//	cards, err := client.AllPages(ctx, c.ListCards, &v1.ListCardsRequest{Board: "auth"})
func AllPages[Request proto.Message, Response Page](
	ctx context.Context, list func(context.Context, Request, ...grpc.CallOption) (Response, error), request Request,
) (Response, error) {
	const largestPage = 1000
	request = proto.CloneOf(request)
	set(request, "page_size", protoreflect.ValueOfInt32(largestPage))
	all, err := list(ctx, request)
	for err == nil && all.GetNextPageToken() != "" {
		set(request, "page_token", protoreflect.ValueOfString(all.GetNextPageToken()))
		set(all, "next_page_token", protoreflect.ValueOfString(""))
		var page Response
		if page, err = list(ctx, request); err == nil {
			proto.Merge(all, page)
		}
	}
	return all, err
}

func set(message proto.Message, field protoreflect.Name, value protoreflect.Value) {
	m := message.ProtoReflect()
	m.Set(m.Descriptor().Fields().ByName(field), value)
}
