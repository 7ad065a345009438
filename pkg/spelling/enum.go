// Package spelling translates between the API's values and the words that people type and read.
package spelling

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Word spells a value of an enum as people do: CARD_STATE_INPUT_REQUIRED is input-required.
// The unspecified value is empty.
func Word(value protoreflect.Enum) string {
	known := value.Descriptor().Values().ByNumber(value.Number())
	switch {
	case value.Number() == 0:
		return ""
	case known == nil:
		return fmt.Sprint(value.Number())
	}
	return word(value.Descriptor(), string(known.Name()))
}

// Words lists the words of an enum, without the unspecified value.
func Words(enum protoreflect.EnumDescriptor) []string {
	var words []string
	for i := 1; i < enum.Values().Len(); i++ {
		words = append(words, word(enum, string(enum.Values().Get(i).Name())))
	}
	return words
}

func parseEnum(enum protoreflect.EnumDescriptor, text string) (protoreflect.EnumNumber, error) {
	typed := word(enum, text)
	for i := range enum.Values().Len() {
		if value := enum.Values().Get(i); word(enum, string(value.Name())) == typed {
			return value.Number(), nil
		}
	}
	return 0, fmt.Errorf("unknown value %q: %s", text, Suggest(typed, Words(enum)))
}

func word(enum protoreflect.EnumDescriptor, name string) string {
	prefix := strings.TrimSuffix(string(enum.Values().Get(0).Name()), "UNSPECIFIED")
	name = strings.TrimPrefix(strings.ToUpper(name), prefix)
	return strings.ToLower(strings.ReplaceAll(name, "_", "-"))
}
