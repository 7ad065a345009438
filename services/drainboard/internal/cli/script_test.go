package cli_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
)

func TestMain(m *testing.M) { drainboardtest.Main(m) }

// TestScripts runs each file of testdata against the built program, which starts a server of its own when
// it needs one. PATH holds $WORK/bin, git and the common shell tools. Besides testscript's commands there are:
//
//	repo                  make the current folder a repository, with all its files committed on main
//	status N ARG...       run drainboard, and want exit status N
//	json PATH PATTERN     want the value at a path such as cards.0.key of stdout to match; a list has a length
//	save PATH VARIABLE    put such a value in a variable
//	start NAME ARG...     run drainboard in the background, with all its output going to $WORK/NAME.out
//	await FILE PATTERN    wait until a file matches
//	signal NAME SIGNAL    send such a process INT, TERM or KILL
//	finish NAME N         wait for it, and want exit status N
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata", Setup: setUp, RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"repo": repo, "status": status, "json": matchJSON, "save": save,
			"start": start, "await": await, "signal": signal, "finish": finish,
		},
	})
}

// script is the state of one file's run.
type script struct {
	t         testing.TB
	program   string
	environ   []string
	processes map[string]*exec.Cmd
}

func scriptOf(ts *testscript.TestScript) *script {
	s, _ := ts.Value(scriptKey{}).(*script)
	return s
}

type scriptKey struct{}

func setUp(env *testscript.Env) error {
	t, _ := env.T().(testing.TB)
	env.Vars = append(env.Vars, drainboardtest.Environ(t)...)
	env.Vars = append(env.Vars, "DRAINBOARD_HOME="+drainboardtest.Dir(t),
		"DRAINBOARD_DATABASE_URL="+drainboardtest.NewDatabase(t), "DRAINBOARD_REDIS_URL="+drainboardtest.NewRedis(t))
	s := &script{t: t, program: drainboardtest.Binary(t), processes: map[string]*exec.Cmd{}}
	env.Setenv("PATH", strings.Join([]string{filepath.Join(env.WorkDir, "bin"), filepath.Dir(s.program), env.Getenv("PATH")}, ":"))
	s.environ, env.Values[scriptKey{}] = env.Vars, s
	env.Defer(func() {
		if output, err := s.command(context.WithoutCancel(t.Context()), "down").CombinedOutput(); err != nil {
			t.Errorf("stop the server: %v\n%s", err, output)
		}
	})
	return nil
}

func (s *script) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, s.program, args...)
	command.Env = s.environ
	return command
}

func repo(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("sh", "-ec", "git init -q -b main; git add .; git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m Start"))
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	wantStatus(ts, ts.Exec("drainboard", args[1:]...), args[0])
	if strings.Contains(ts.ReadFile("stderr"), "rpc error") {
		ts.Fatalf("gRPC's wording reached the user")
	}
}

func wantStatus(ts *testscript.TestScript, err error, want string) {
	if err == nil && want == "0" || fmt.Sprint(err) == "exit status "+want {
		return
	}
	ts.Fatalf("ended with %v, want exit status %s", err, want)
}

func matchJSON(ts *testscript.TestScript, negate bool, args []string) {
	if got := lookUp(ts, args[0]); regexp.MustCompile("^(?s:"+args[1]+")$").MatchString(got) == negate {
		ts.Fatalf("%s is %s", args[0], got)
	}
}

func save(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv(args[1], lookUp(ts, args[0])) }

func lookUp(ts *testscript.TestScript, path string) string {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for step := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		list, isList := value.([]any)
		value = object[step]
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			value = list[i]
		} else if step == "length" && isList {
			value = len(list)
		}
	}
	return fmt.Sprint(value)
}

func start(ts *testscript.TestScript, _ bool, args []string) {
	s := scriptOf(ts)
	output, err := os.Create(outputOf(ts, args[0]))
	ts.Check(err)
	defer output.Close()
	ctx, cancel := context.WithTimeout(s.t.Context(), drainboardtest.Patience)
	ts.Defer(cancel)
	command := s.command(ctx, args[1:]...)
	command.Dir, command.Stdout, command.Stderr = ts.MkAbs("."), output, output
	command.Env = append(slices.Clip(command.Env), "TZ="+ts.Getenv("TZ"))
	ts.Check(command.Start())
	s.processes[args[0]] = command
}

func outputOf(ts *testscript.TestScript, name string) string {
	return filepath.Join(ts.Getenv("WORK"), name+".out")
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile("(?m)" + args[1])
	drainboardtest.Eventually(scriptOf(ts).t, args[0]+" to match "+args[1], func() bool {
		content, err := os.ReadFile(ts.MkAbs(args[0]))
		return err == nil && pattern.Match(content)
	})
}

func signal(ts *testscript.TestScript, _ bool, args []string) {
	signals := map[string]os.Signal{"INT": os.Interrupt, "TERM": syscall.SIGTERM, "KILL": os.Kill}
	ts.Check(scriptOf(ts).processes[args[0]].Process.Signal(signals[args[1]]))
}

func finish(ts *testscript.TestScript, _ bool, args []string) {
	err := scriptOf(ts).processes[args[0]].Wait()
	ts.Logf("%s", ts.ReadFile(outputOf(ts, args[0])))
	wantStatus(ts, err, args[1])
}
