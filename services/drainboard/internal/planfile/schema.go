package planfile

import (
	"slices"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// criterionName is the one message that may be written as plain text.
const criterionName = "drainboard.v1.Criterion"

// schema remembers which fields of each message a plan may set.
type schema map[protoreflect.MessageDescriptor][]protoreflect.FieldDescriptor

// field finds a field by its name in the proto or in the API's JSON. It returns nil if a plan may not set it.
func (s schema) field(message protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	for _, field := range s.fields(message) {
		if string(field.Name()) == name || field.JSONName() == name {
			return field
		}
	}
	return nil
}

func (s schema) names(message protoreflect.MessageDescriptor) []string {
	var names []string
	for _, field := range s.fields(message) {
		names = append(names, string(field.Name()))
	}
	return names
}

func (s schema) fields(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	if _, ok := s[message]; !ok {
		for i := range message.Fields().Len() {
			if field := message.Fields().Get(i); settable(field) {
				s[message] = append(s[message], field)
			}
		}
	}
	return s[message]
}

func settable(field protoreflect.FieldDescriptor) bool {
	// A plan gives these two at its top level.
	if name := field.FullName(); name == "drainboard.v1.Board.workspace" || name == "drainboard.v1.Board.agents" {
		return false
	}
	behaviors, _ := proto.GetExtension(field.Options(), annotations.E_FieldBehavior).([]annotations.FieldBehavior)
	return !slices.Contains(behaviors, annotations.FieldBehavior_OUTPUT_ONLY)
}
