package judge

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// completion fails a run that has not declared what its column requires, and names all that is missing.
func (t trial) completion() *failure {
	required, said := t.task.GetContract().GetCompletion(), t.outcome.GetDeclaration()
	var missing []string
	absent := slices.DeleteFunc(slices.Clone(required.GetHandoff()), func(key string) bool {
		return present(said.GetHandoff().GetFields()[key]) || key == "summary" && strings.TrimSpace(said.GetSummary()) != "" ||
			key == "verdict" && said.GetVerdict() != ""
	})
	if len(absent) > 0 {
		missing = append(missing, "the handoff has no value for "+names(absent, namesInFeedback))
	}
	if shape := required.GetReference(); shape != nil && !slices.ContainsFunc(t.references, func(r *v1.Reference) bool { return fits(r, shape) }) {
		missing = append(missing, "this run added no "+describeShape(shape))
	}
	if len(missing) == 0 {
		return nil
	}
	message := "the column's completion requirement is not met: " + strings.Join(missing, ", and ")
	return &failure{cause: v1.Cause_CAUSE_INCOMPLETE, message: message, feedback: "In the last attempt, " + message}
}

// present reports whether a value says anything. False and zero do.
func present(value *structpb.Value) bool {
	switch value := value.AsInterface().(type) {
	case nil:
		return false
	case string:
		return strings.TrimSpace(value) != ""
	case []any:
		return len(value) > 0
	case map[string]any:
		return len(value) > 0
	}
	return true
}

func fits(reference *v1.Reference, shape *v1.ReferenceShape) bool {
	// The board has refused any pattern that does not compile.
	matches, _ := regexp.MatchString(shape.GetUrl(), reference.GetUrl())
	return matches && reference.GetKind() == cmp.Or(shape.GetKind(), reference.GetKind())
}

func describeShape(shape *v1.ReferenceShape) string {
	description := strings.TrimSpace(shape.GetKind() + " reference")
	if shape.GetUrl() != "" {
		description += " whose URL matches " + shape.GetUrl()
	}
	return description
}
