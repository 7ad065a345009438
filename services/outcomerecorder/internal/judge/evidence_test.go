package judge

import (
	"testing"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// Each output is the end of what that command printed.
func TestRunnersOutputIsClassified(t *testing.T) {
	t.Parallel()
	const (
		pass    = v1.TestClass_TEST_CLASS_PASSED
		fail    = v1.TestClass_TEST_CLASS_TEST_FAILURE
		unbuilt = v1.TestClass_TEST_CLASS_BUILD_ERROR
		none    = v1.TestClass_TEST_CLASS_NO_TESTS

		cargoNone = "\nrunning 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n"
	)
	for _, c := range []struct {
		command string
		status  int32
		output  string
		want    v1.TestClass
	}{
		{"go test ./...", 0, "ok  \tsum\t0.003s\n?   \tsum/e\t[no test files]\n", pass},
		{"go test -cover", 0, "ok  \tsum\t0.012s\tcoverage: 0.0% of statements\n", pass},
		{"go test -cover -run Nope", 0, "ok  \tsum\t0.007s\tcoverage: 0.0% of statements [no tests to run]\n", none},
		{"go test ./...", 1, "./b_test.go:1:22: undefined: Three\nFAIL\tsum [build failed]\n?   \tsum/e\t[no test files]\nFAIL\n", unbuilt},
		{"python3 -m unittest", 0, "Ran 1 test in 0.000s\n\nOK\n", pass},
		{"python3 -m unittest", 0, "Ran 0 tests in 0.000s\n\nOK\n", none},
		{"python3 -m unittest", 1, "Ran 2 tests in 0.000s\n\nFAILED (failures=1)\n", fail},
		{"python3 -m unittest", 1, "ModuleNotFoundError: No module named 'nope'\n\nRan 1 test in 0.000s\n\nFAILED (errors=1)\n", unbuilt},
		{"node --test --test-name-pattern=good", 0, "# tests 2\n# suites 0\n# pass 1\n# fail 0\n# cancelled 0\n# skipped 1\n", pass},
		{"node --test --test-name-pattern=bad", 1, "# tests 2\n# suites 0\n# pass 0\n# fail 1\n# cancelled 0\n# skipped 1\n", fail},
		{"node --test --test-name-pattern=nope", 0, "# tests 2\n# suites 0\n# pass 0\n# fail 0\n# cancelled 0\n# skipped 2\n", none},
		{"cargo test", 0, "test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n\n" + cargoNone, pass},
		{"cargo test nope", 0, cargoNone, none},
		{"sh check.sh", 2, "sh: 0: cannot open check.sh: No such file\n", none},
		{"bash check.sh", 127, "bash: check.sh: No such file or directory\n", none},
		{"python3 check.py", 2, "python3: can't open file '/lane/check.py': [Errno 2] No such file or directory\n", none},
		{"false", 1, "", fail},
	} {
		if got := classify(&fleetv1.CommandResult{ExitStatus: c.status, Output: []byte(c.output)}).GetClass(); got != c.want {
			t.Errorf("`%s` is %s, want %s, after:\n%s", c.command, got, c.want, c.output)
		}
	}
}

func TestOnlyFailingAndThenPassingIsEvidence(t *testing.T) {
	t.Parallel()
	contract := &v1.Contract{Evidence: true, Workspace: &v1.Workspace{}, Criteria: []*v1.Criterion{{Handle: &v1.Criterion_Command{Command: "make test"}}}}
	for name, c := range map[string]struct {
		base    *fleetv1.CommandResult
		unready bool
		class   v1.TestClass
		counts  bool
	}{
		"a test failure": {base: &fleetv1.CommandResult{ExitStatus: 1}, class: v1.TestClass_TEST_CLASS_TEST_FAILURE, counts: true},
		"a build error":  {base: &fleetv1.CommandResult{ExitStatus: 1, Output: []byte("FAIL\tsum [build failed]")}, class: v1.TestClass_TEST_CLASS_BUILD_ERROR, counts: true},
		"a pass":         {base: &fleetv1.CommandResult{}, class: v1.TestClass_TEST_CLASS_PASSED},
		"a time-out":     {base: &fleetv1.CommandResult{ExitStatus: 143, TimedOut: true}, class: v1.TestClass_TEST_CLASS_TIMED_OUT},
		"a failed setup": {base: &fleetv1.CommandResult{ExitStatus: 1}, unready: true, class: v1.TestClass_TEST_CLASS_NO_TESTS},
		"no result":      {unready: true},
	} {
		outcome := Run(&fleetv1.RunTask{Contract: contract}, &fleetv1.RunObservation{
			AtBase: c.base, BaseUnready: c.unready,
			Handles: []*fleetv1.HandleResult{{Result: &fleetv1.HandleResult_Command{Command: &fleetv1.CommandResult{}}}},
		}).GetOutcome()
		if outcome.GetSucceeded() != c.counts || outcome.GetEvidence().GetBase().GetClass() != c.class {
			t.Errorf("with %s at the base, got %v", name, outcome)
		}
	}
}
