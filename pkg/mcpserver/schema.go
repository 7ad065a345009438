package mcpserver

import (
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/drainboard/drainboard/pkg/spelling"
)

// objectSchema keeps to plain types, with no references or alternatives, which some models' APIs refuse.
func objectSchema(message protoreflect.MessageDescriptor, arguments []argument, own defaults) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, a := range arguments {
		field := a.field(message)
		property := valueSchema(field, a.parts)
		if field.IsList() {
			property = &jsonschema.Schema{Type: "array", Items: property}
		}
		property.Description = a.about
		if a.required && own[a.name] != "" {
			property.Description += fmt.Sprintf(" The default is %q.", own[a.name])
		} else if a.required {
			object.Required = append(object.Required, a.name)
		}
		object.Properties[a.name] = property
		object.PropertyOrder = append(object.PropertyOrder, a.name)
	}
	return object
}

func valueSchema(field protoreflect.FieldDescriptor, parts []argument) *jsonschema.Schema {
	switch field.Kind() {
	case protoreflect.BoolKind:
		return &jsonschema.Schema{Type: "boolean"}
	case protoreflect.Int32Kind, protoreflect.Int64Kind:
		return &jsonschema.Schema{Type: "integer"}
	case protoreflect.EnumKind:
		choice := &jsonschema.Schema{Type: "string"}
		for _, word := range spelling.Words(field.Enum()) {
			choice.Enum = append(choice.Enum, word)
		}
		return choice
	case protoreflect.MessageKind:
		if parts != nil {
			return objectSchema(field.Message(), parts, nil)
		}
		if !spelling.IsScalar(field) {
			return &jsonschema.Schema{Type: "object", AdditionalProperties: &jsonschema.Schema{}}
		}
	}
	return &jsonschema.Schema{Type: "string"}
}
