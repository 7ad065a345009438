package judge

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
)

// maxTestFiles bounds the test files that an outcome names.
const maxTestFiles = 100

// What go test, pytest, unittest, Jest, Vitest, Mocha, node --test, cargo, RSpec, Maven and their compilers say.
var (
	noTests = regexp.MustCompile(`(?im)\[no tests to run\]|\[no test files\]|matched no packages|no tests ran|collected 0 items|^Ran 0 tests|` +
		`No tests? (files )?(were )?(found|executed)|No tests to run|^\s*0 passing|^. pass 0$|^running 0 tests|^0 examples|` +
		`^=* ?\d+ deselected in |^\S*sh: 0: (cannot|can't) open |^\S+: can't open file `)
	someTests = regexp.MustCompile(`(?m)^ok\s+\S+\s+(\(cached\)|[\d.]+s)(\s+coverage[^\[\n]*(\[no statements\])?)?$|^--- FAIL|^FAIL\s+\S+\s+[\d.]+s|` +
		`^running [1-9]\d* tests?|^test result: ok\. [1-9]|^. (pass|fail) [1-9]`)
	buildError = regexp.MustCompile(`\[(build|setup) failed\]|errors? during collection|ModuleNotFoundError|ImportError|SyntaxError|Cannot find module|` +
		`Test suite failed to run|error TS\d+|could not compile|COMPILATION ERROR|LoadError`)
)

// classify says how a test command went. The words of a runner that it does not know leave only the exit status.
func classify(result *fleetv1.CommandResult) *v1.TestRun {
	const cannotExecute, notFound = 126, 127
	run := &v1.TestRun{Class: v1.TestClass_TEST_CLASS_TEST_FAILURE, ExitStatus: result.GetExitStatus(), Output: text(result.GetOutput())}
	switch output := result.GetOutput(); {
	case result == nil:
		return nil
	case result.GetTimedOut():
		run.Class = v1.TestClass_TEST_CLASS_TIMED_OUT
	case !passed(result) && buildError.Match(output):
		run.Class = v1.TestClass_TEST_CLASS_BUILD_ERROR
	case noTests.Match(output) && !someTests.Match(output), run.GetExitStatus() == cannotExecute, run.GetExitStatus() == notFound:
		run.Class = v1.TestClass_TEST_CLASS_NO_TESTS
	case passed(result):
		run.Class = v1.TestClass_TEST_CLASS_PASSED
	}
	return run
}

func evidenceOf(contract *v1.Contract, seen *fleetv1.RunObservation) *v1.Evidence {
	if !contract.GetEvidence() {
		return nil
	}
	evidence := &v1.Evidence{
		Base: classify(seen.GetAtBase()), Candidate: classify(handle(seen, 0).GetCommand()),
		TestFiles: seen.GetTestFiles()[:min(len(seen.GetTestFiles()), maxTestFiles)],
	}
	if seen.GetBaseUnready() && evidence.GetBase() != nil {
		evidence.Base.Class = v1.TestClass_TEST_CLASS_NO_TESTS
	}
	return evidence
}

// evidence fails a run unless its tests failed at the base, or could not be built there, and passed at the candidate.
func (t trial) evidence() *failure {
	evidence := t.outcome.GetEvidence()
	before, after := evidence.GetBase().GetClass(), evidence.GetCandidate().GetClass()
	failed := before == v1.TestClass_TEST_CLASS_TEST_FAILURE || before == v1.TestClass_TEST_CLASS_BUILD_ERROR
	if evidence == nil || failed && after == v1.TestClass_TEST_CLASS_PASSED {
		return nil
	}
	message := fmt.Sprintf("the tests are no evidence: %s at the base, and %s at the candidate", classWords(before), classWords(after))
	return &failure{cause: v1.Cause_CAUSE_NO_EVIDENCE, message: message, feedback: fmt.Sprintf(
		"Your work is kept, but %s. `%s` must run a test that fails without your change and passes with it. Add one, in a test file.",
		message, t.task.GetContract().GetCriteria()[0].GetCommand())}
}

func classWords(class v1.TestClass) string {
	return strings.ReplaceAll(cmp.Or(spelling.Word(class), "not run"), "-", " ")
}

// verdict fails a judge that does not say `pass`, with its reasons. One that asks for changes has been heard already.
func (t trial) verdict() *failure {
	said := t.outcome.GetDeclaration()
	if !t.task.GetContract().GetJudge() || said.GetVerdict() == verdictPass && strings.TrimSpace(said.GetSummary()) != "" {
		return nil
	}
	return &failure{cause: v1.Cause_CAUSE_NO_VERDICT, message: "the judge gave no verdict with a summary of its reasons"}
}
