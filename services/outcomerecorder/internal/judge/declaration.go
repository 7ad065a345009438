package judge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/drainboard/drainboard/pkg/declaration"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/words"
)

const (
	verdictPass    = "pass"
	verdictChanges = "changes"
)

// declarationOf returns what a run's agent declared: through the API and then in its result file. Its last words
// are its summary if it gave no other.
func declarationOf(task *fleetv1.RunTask, seen *fleetv1.RunObservation) (*v1.Declaration, error) {
	written, err := readResult(seen.GetDeclaration())
	declared, last := declaration.Overlay(task.GetDeclaration(), written), seen.GetReport().GetLastWords()
	if task.GetScout() && seen.GetReport() == nil {
		last = strings.TrimSpace(text(seen.GetAgent().GetOutput()))
	}
	if declared.GetSummary() == "" && last != "" && seen.GetReport().GetTrouble() == fleetv1.Trouble_TROUBLE_UNSPECIFIED {
		declared = cmp.Or(declared, &v1.Declaration{})
		declared.Summary = last
	}
	return declared, err
}

// readResult reads an agent's result file. An empty file says nothing.
func readResult(data []byte) (*v1.Declaration, error) {
	if len(data) > declaration.MaxSize {
		return nil, fmt.Errorf("it is larger than %d KiB", declaration.MaxSize>>10)
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if len(data) == 0 {
		return nil, nil //nolint:nilnil // No declaration is no error.
	}
	var agent struct {
		Summary, Question, Verdict string
		Blocked, Failure, Release  string
		AuthRequired               string `json:"auth_required"`
		// AuthRequiredToo is how the API itself spells it.
		AuthRequiredToo string `json:"authRequired"`
		Review          bool
		Handoff         map[string]any
		Findings        any
	}
	if err := json.Unmarshal(data, &agent); err != nil {
		return nil, err
	}
	verdict := strings.ToLower(strings.TrimSpace(agent.Verdict))
	if verdict != "" && verdict != verdictPass && verdict != verdictChanges {
		return nil, fmt.Errorf("the verdict is %q, and must be pass or changes", agent.Verdict)
	}
	declared := &v1.Declaration{
		Summary: agent.Summary, Question: strings.TrimSpace(agent.Question), Verdict: verdict, Findings: findings(agent.Findings),
		Blocked: strings.TrimSpace(agent.Blocked), AuthRequired: strings.TrimSpace(cmp.Or(agent.AuthRequired, agent.AuthRequiredToo)),
		Failure: strings.TrimSpace(agent.Failure), Release: strings.TrimSpace(agent.Release), Review: agent.Review,
	}
	var err error
	if agent.Handoff != nil {
		declared.Handoff, err = structpb.NewStruct(agent.Handoff)
	}
	if err = cmp.Or(err, declaration.Check(declared)); err != nil {
		return nil, err
	}
	return declared, nil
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
