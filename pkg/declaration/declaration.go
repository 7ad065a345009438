// Package declaration bounds and combines what agents say about their work.
package declaration

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

const (
	// MaxSize is the most that an agent may declare, in bytes.
	MaxSize = 256 << 10
	// maxDepth keeps a handoff readable inside the messages that carry it, whose decoders bound their own depth.
	maxDepth = 32
)

// Check says why a declaration could not be stored and shown, or returns nil.
func Check(said *v1.Declaration) error {
	if proto.Size(said) > MaxSize {
		return fmt.Errorf("it is larger than %d KiB: cite large things by reference", MaxSize>>10)
	}
	if said.GetHandoff() == nil {
		return nil
	}
	if depth(structpb.NewStructValue(said.GetHandoff())) > maxDepth {
		return fmt.Errorf("its handoff is nested more than %d levels deep", maxDepth)
	}
	if _, err := protojson.Marshal(said.GetHandoff()); err != nil {
		return fmt.Errorf("its handoff has a value that JSON cannot hold: %w", err)
	}
	return nil
}

func depth(value *structpb.Value) (deepest int) {
	for _, inner := range slices.AppendSeq(slices.Clone(value.GetListValue().GetValues()), maps.Values(value.GetStructValue().GetFields())) {
		deepest = max(deepest, 1+depth(inner))
	}
	return deepest
}

// Overlay returns an earlier declaration with all that a later one says put over it, handoff key by handoff key.
func Overlay(earlier, later *v1.Declaration) *v1.Declaration {
	if earlier == nil {
		return proto.CloneOf(later)
	}
	both := proto.CloneOf(earlier)
	if len(later.GetFindings()) > 0 || later.GetVerdict() != "" {
		both.Findings = nil
	}
	if later != nil {
		proto.Merge(both, later)
	}
	return both
}
