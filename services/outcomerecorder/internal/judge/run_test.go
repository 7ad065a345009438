package judge

import (
	"slices"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/declaration"
	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func exit(status int32, output string) *fleetv1.CommandResult {
	return &fleetv1.CommandResult{ExitStatus: status, Output: []byte(output)}
}

func TestWhatARunIsBlamedFor(t *testing.T) {
	type seen = fleetv1.RunObservation
	for name, c := range map[string]struct {
		edit  func(*seen)
		cause v1.Cause
		words string
	}{
		"nothing":          {func(*seen) {}, v1.Cause_CAUSE_UNSPECIFIED, "1 of 1 criteria passed"},
		"an exit status":   {func(s *seen) { s.Agent = exit(1, "a\nbad \xff\x00") }, v1.Cause_CAUSE_AGENT_FAILED, "exited 1: bad \uFFFD\uFFFD"},
		"a missing tool":   {func(s *seen) { s.Agent = exit(127, "sh: tool: not found") }, v1.Cause_CAUSE_AGENT_FAILED, "tool"},
		"a missing agent":  {func(s *seen) { s.Agent, s.Commit = exit(127, "sh: agent: not found"), "" }, v1.Cause_CAUSE_PROGRAM_MISSING, "agent: not found"},
		"exit 0 when late": {func(s *seen) { s.Agent.TimedOut = true }, v1.Cause_CAUSE_TIMED_OUT, "max_runtime"},
		"no exit status":   {func(s *seen) { s.Agent = nil }, v1.Cause_CAUSE_HOST_FAULT, "no exit status"},
		"a late check":     {func(s *seen) { s.GetHandles()[0].GetCommand().TimedOut = true }, v1.Cause_CAUSE_CRITERION_FAILED, "max_runtime"},
		"the wrong result": {
			func(s *seen) { s.Handles[0].Result = &fleetv1.HandleResult_ArtifactExists{ArtifactExists: true} }, v1.Cause_CAUSE_CRITERION_FAILED, "criterion 1",
		},
		"markers":         {func(s *seen) { s.ConflictedPaths = []string{"a.go"} }, v1.Cause_CAUSE_CONFLICT_UNRESOLVED, "a.go"},
		"broken JSON":     {func(s *seen) { s.Declaration = []byte("{") }, v1.Cause_CAUSE_BAD_DECLARATION, "DRAINBOARD_RESULT"},
		"a vague verdict": {func(s *seen) { s.Declaration = []byte(`{"verdict": "maybe"}`) }, v1.Cause_CAUSE_BAD_DECLARATION, "pass or changes"},
		"a huge result":   {func(s *seen) { s.Declaration = make([]byte, declaration.MaxSize+1) }, v1.Cause_CAUSE_BAD_DECLARATION, "256 KiB"},
		"a Windows result": {func(s *seen) {
			s.Declaration = []byte("\ufeff{\"verdict\": \"Changes\",\r\n\"findings\": [{\"file\": \"a\"}]}")
		}, v1.Cause_CAUSE_CHANGES_REQUESTED, `"file":"a"`},
		"a path past the listed ones": {func(s *seen) {
			s.WriteSet = append(slices.Repeat([][]byte{[]byte("a")}, maxWriteSet), []byte("ci/x"))
		}, v1.Cause_CAUSE_OUT_OF_BOUNDS, "ci/x"},
	} {
		task := &fleetv1.RunTask{Agent: &v1.Agent{}, Contract: &v1.Contract{
			Workspace: &v1.Workspace{Protect: []string{"ci"}},
			Criteria:  []*v1.Criterion{{Handle: &v1.Criterion_Command{Command: "make"}}},
		}}
		observation := &seen{Agent: exit(0, ""), Commit: "c", Handles: []*fleetv1.HandleResult{{Result: &fleetv1.HandleResult_Command{Command: exit(0, "")}}}}
		c.edit(observation)

		got := Run(task, observation).GetOutcome()

		if got.GetCause() != c.cause || got.GetSucceeded() != (c.cause == v1.Cause_CAUSE_UNSPECIFIED) || !strings.Contains(got.GetMessage(), c.words) {
			t.Errorf("%s: got %v, %q", name, got.GetCause(), got.GetMessage())
		}
	}
}

func TestACardWithNoHandleIsNeverVerified(t *testing.T) {
	for _, criteria := range [][]*v1.Criterion{nil, {{Text: "It is good"}}} {
		got := Run(&fleetv1.RunTask{Agent: &v1.Agent{}, Contract: &v1.Contract{Criteria: criteria}}, &fleetv1.RunObservation{Agent: exit(0, "")}).GetOutcome()
		if !got.GetSucceeded() || got.GetVerified() {
			t.Errorf("got %v", got)
		}
	}
}

func TestFailuresThatDifferOnlyInNumbersShareASignature(t *testing.T) {
	one := signature("make", exit(2, "lane/12: no rule (0.31s)"))
	if one != signature("make", exit(2, "lane/7: no rule (1.2s)")) || one == signature("make", exit(2, "lane/12: bad type (0.31s)")) {
		t.Fatal("signatures do not follow the kind of failure")
	}
}
