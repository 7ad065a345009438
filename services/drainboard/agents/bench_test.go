//go:build agents

package agents

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	"github.com/drainboard/drainboard/pkg/drainboardtest/model"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// bench is a board whose one agent is a real program, on a server of its own with a new home.
type bench struct {
	*drainboardtest.Board
	model *model.Model
	home  string
	// files are the program's settings as they were written.
	files map[string]string
}

// newBench gives the server the variables, after the program's own.
func newBench(t *testing.T, p program, variables ...string) *bench {
	t.Helper()
	b := &bench{model: &model.Model{}, home: drainboardtest.Dir(t), files: map[string]string{}}
	provider := httptest.NewServer(b.model)
	t.Cleanup(provider.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("%s tried to reach %s", p.name, r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)

	aim := strings.NewReplacer("MODEL_URL", provider.URL).Replace
	for path, content := range p.files {
		path = filepath.Join(b.home, path)
		b.files[path] = aim(content)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(aim(content)), 0o600))
	}
	environ := []string{
		"HOME=" + b.home, "TMPDIR=" + drainboardtest.Dir(t), pathWithNode(t), p.credential + "=" + key,
		"HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL, "NO_PROXY=127.0.0.1,localhost",
	}
	for _, variable := range p.variables {
		environ = append(environ, aim(variable))
	}
	server := drainboardtest.NewServer(t, append(environ, variables...)...)
	b.Board = drainboardtest.NewBoard(t, drainboardtest.On(server), drainboardtest.Plan(func(plan *v1.Plan) { plan.Agents = []*v1.Agent{p.agent(t)} }))
	return b
}

// pathWithNode adds node alone to the tests' PATH: its own folder may have agent programs too.
func pathWithNode(t *testing.T) string {
	t.Helper()
	node := must(exec.CommandContext(t.Context(), drainboardtest.Program(t, "node"), "--print", "process.execPath").Output())(t)
	dir, environ := drainboardtest.Dir(t), drainboardtest.Environ(t)
	check(t, os.Symlink(strings.TrimSpace(string(node)), filepath.Join(dir, "node")))
	return environ[slices.IndexFunc(environ, func(variable string) bool { return strings.HasPrefix(variable, "PATH=") })] + ":" + dir
}

// finish runs a card until the predicate holds, and returns its runs.
func (b *bench) finish(t *testing.T, card string, predicate func(*v1.Card) bool) []*v1.Run {
	t.Helper()
	b.Connect()
	c := b.WaitFor(card, func(c *v1.Card) bool { return predicate(c) || b.Status().GetIdle() })
	runs := b.Runs(card)
	for _, run := range runs {
		t.Logf("the log of a run:\n%s", b.LogOf(run.GetId()))
	}
	if c = b.Card(c.GetKey()); !predicate(c) {
		t.Fatalf("got %v", c)
	}
	return runs
}
