package mcpserver

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/drainboard/drainboard/pkg/spelling"
)

// longestWait ends a call within the minute after which the least patient clients give up on a tool.
const longestWait = 50 * time.Second

// waits gives a tool the argument wait. A longer one than a client would sit out is cut short, not refused:
// the caller sees that nothing has happened yet, and calls again.
func (t tool) waits(byDefault time.Duration) tool {
	t.arguments = append(t.arguments, optional("wait",
		"How long to wait, up to "+spelling.Duration(longestWait)+". The default is "+spelling.Duration(byDefault)+"."))
	t.prepare = func(_ context.Context, _ API, request proto.Message, _ []string) error {
		m, wait := request.ProtoReflect(), byDefault
		field := m.Descriptor().Fields().ByName("wait")
		if given, ok := m.Get(field).Message().Interface().(*durationpb.Duration); ok && m.Has(field) {
			wait = min(given.AsDuration(), longestWait)
		}
		m.Set(field, protoreflect.ValueOfMessage(durationpb.New(wait).ProtoReflect()))
		return nil
	}
	return t
}
