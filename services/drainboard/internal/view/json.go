package view

import (
	"bytes"
	"encoding/json"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// JSONLine is a message as protobuf JSON on one line. Fields that hold their default are kept, so that scripts can rely on them.
func JSONLine(message proto.Message) (string, error) {
	raw, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(message)
	if err != nil {
		return "", fmt.Errorf("write JSON: %w", err)
	}
	// protojson varies its spacing from build to build.
	var line bytes.Buffer
	err = json.Compact(&line, raw)
	return line.String() + "\n", err
}

// JSON is the fields of the messages as one indented object.
func JSON(messages ...proto.Message) (string, error) {
	var members [][]byte
	for _, message := range messages {
		line, err := JSONLine(message)
		if err != nil {
			return "", err
		}
		if inner := line[len("{") : len(line)-len("}\n")]; inner != "" {
			members = append(members, []byte(inner))
		}
	}
	var object bytes.Buffer
	err := json.Indent(&object, fmt.Appendf(nil, "{%s}\n", bytes.Join(members, []byte(","))), "", "  ")
	return object.String(), err
}
