package redact

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Message masks, in place, every string and bytes value at any depth of a message. The keys of maps stay.
func (s Secrets) Message(message proto.Message) {
	// The function never fails.
	_ = protorange.Range(message.ProtoReflect(), func(path protopath.Values) error {
		switch value := path.Index(-1).Value.Interface().(type) {
		case string:
			replace(path, protoreflect.ValueOfString(s.Text(value)))
		case []byte:
			replace(path, protoreflect.ValueOfBytes(s.Bytes(value)))
		}
		return nil
	})
}

// replace sets the value at the end of a path.
func replace(path protopath.Values, value protoreflect.Value) {
	switch step, parent := path.Index(-1).Step, path.Index(-2).Value; step.Kind() {
	case protopath.FieldAccessStep:
		parent.Message().Set(step.FieldDescriptor(), value)
	case protopath.ListIndexStep:
		parent.List().Set(step.ListIndex(), value)
	case protopath.MapIndexStep:
		parent.Map().Set(step.MapIndex(), value)
	default:
	}
}
