package mcpserver

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// words lists an enum's values as a plan spells them, without the unspecified one.
func words(enum protoreflect.EnumDescriptor) (all []string) {
	for i := 1; i < enum.Values().Len(); i++ {
		name := strings.TrimPrefix(string(enum.Values().Get(i).Name()), prefix(enum))
		all = append(all, strings.ToLower(strings.ReplaceAll(name, "_", "-")))
	}
	return all
}

// valueNamed finds a value by its word or by the name that results show, in any letter case. It may return nil.
func valueNamed(enum protoreflect.EnumDescriptor, text string) protoreflect.EnumValueDescriptor {
	name := strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(text, "-", "_")), prefix(enum))
	return enum.Values().ByName(protoreflect.Name(prefix(enum) + name))
}

func prefix(enum protoreflect.EnumDescriptor) string {
	return strings.TrimSuffix(string(enum.Values().Get(0).Name()), "UNSPECIFIED")
}
