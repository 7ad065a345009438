package judge

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

const (
	maxDeclaration = 256 << 10
	verdictPass    = "pass"
	verdictChanges = "changes"
)

// declaration reads an agent's result file. An empty file says nothing.
func declaration(data []byte) (*v1.Declaration, error) {
	if len(data) > maxDeclaration {
		return nil, fmt.Errorf("it is larger than %d KiB", maxDeclaration>>10)
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if len(data) == 0 {
		return nil, nil //nolint:nilnil // No declaration is no error.
	}
	var said struct {
		Summary, Question, Verdict string
		Handoff                    map[string]any
		Findings                   any
	}
	if err := json.Unmarshal(data, &said); err != nil {
		return nil, err
	}
	verdict := strings.ToLower(strings.TrimSpace(said.Verdict))
	if verdict != "" && verdict != verdictPass && verdict != verdictChanges {
		return nil, fmt.Errorf("the verdict is %q, and must be pass or changes", said.Verdict)
	}
	declared := &v1.Declaration{Summary: said.Summary, Question: strings.TrimSpace(said.Question), Verdict: verdict, Findings: findings(said.Findings)}
	var err error
	if said.Handoff != nil {
		declared.Handoff, err = structpb.NewStruct(said.Handoff)
	}
	return declared, err
}

// findings takes them as agents write them: one sentence, a list of sentences, or a list of objects.
func findings(value any) []string {
	switch value := value.(type) {
	case nil:
		return nil
	case string:
		return []string{value}
	case []any:
		var all []string
		for _, each := range value {
			all = append(all, findings(each)...)
		}
		return all
	}
	encoded, _ := json.Marshal(value) //nolint:errchkjson // It came from JSON.
	return []string{string(encoded)}
}
