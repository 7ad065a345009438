package judge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/words"
)

const (
	// MaxDeclaration is the most that an agent may declare, in bytes.
	MaxDeclaration = 256 << 10
	verdictPass    = "pass"
	verdictChanges = "changes"
)

// declaration reads an agent's result file. An empty file says nothing.
func declaration(data []byte) (*v1.Declaration, error) {
	if len(data) > MaxDeclaration {
		return nil, fmt.Errorf("it is larger than %d KiB", MaxDeclaration>>10)
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if len(data) == 0 {
		return nil, nil //nolint:nilnil // No declaration is no error.
	}
	var said struct {
		Summary, Question, Verdict string
		Blocked, Failure, Release  string
		AuthRequired               string `json:"auth_required"`
		Review                     bool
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
	declared := &v1.Declaration{
		Summary: said.Summary, Question: strings.TrimSpace(said.Question), Verdict: verdict, Findings: findings(said.Findings),
		Blocked: strings.TrimSpace(said.Blocked), AuthRequired: strings.TrimSpace(said.AuthRequired),
		Failure: strings.TrimSpace(said.Failure), Release: strings.TrimSpace(said.Release), Review: said.Review,
	}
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

// Stops reports whether a declaration ends its run without success, whatever else is observed.
func Stops(said *v1.Declaration) bool { return stop(said) != nil }

// stop lets an agent stop its own card. Nothing that it says can pass one.
func stop(said *v1.Declaration) *failure {
	switch {
	case said.GetAuthRequired() != "":
		return &failure{cause: v1.Cause_CAUSE_AUTH_REQUIRED, message: "the agent lacks a credential: " + words.Excerpt(said.GetAuthRequired())}
	case said.GetQuestion() != "":
		return &failure{cause: v1.Cause_CAUSE_QUESTION, message: "the agent asks: " + words.Excerpt(said.GetQuestion())}
	case said.GetBlocked() != "":
		return &failure{cause: v1.Cause_CAUSE_BLOCKED, message: "the agent is blocked: " + words.Excerpt(said.GetBlocked())}
	case said.GetFailure() != "":
		return &failure{
			cause: v1.Cause_CAUSE_AGENT_FAILED, message: "the agent gave up: " + words.Excerpt(said.GetFailure()),
			feedback: "The last attempt was given up: " + said.GetFailure(),
		}
	case said.GetRelease() != "":
		return &failure{cause: v1.Cause_CAUSE_RELEASED, message: "the agent gave it back: " + words.Excerpt(said.GetRelease())}
	case said.GetVerdict() == verdictChanges:
		findings := cmp.Or(strings.Join(said.GetFindings(), "; "), said.GetSummary(), "it gave no findings")
		return &failure{
			cause: v1.Cause_CAUSE_CHANGES_REQUESTED, message: "the agent asks for changes: " + words.Excerpt(findings),
			feedback: "The last review asked for these changes: " + findings,
		}
	}
	return nil
}
