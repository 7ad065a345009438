package scenarios

import (
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func TestBrokenPromptTemplatePausesTheBoardUntilItIsMended(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Agent("cat > prompt"), drainboardtest.Workspace(func(w *v1.Workspace) { w.PromptTemplate = "{{.Titel}}" }))
	b.Add("a")
	b.Connect()

	c := b.WaitFor("a", drainboardtest.Ended)
	if c.GetOutcome().GetCause() != v1.Cause_CAUSE_WORKSPACE_UNUSABLE || c.GetFailures() > 0 {
		t.Errorf("got %v", c)
	}
	wantText(t, "the outcome", c.GetOutcome().GetMessage(), "prompt_template", "Titel")

	b.Apply(func(p *v1.Plan) { p.GetWorkspace().PromptTemplate = "/do {{.Title}} on {{.Target}}" })
	b.Drain()
	if prompt := b.Repo.Read("prompt"); !strings.HasPrefix(prompt, "You are") || !strings.HasSuffix(prompt, "\n\n/do a on main\n") {
		t.Errorf("got %q", prompt)
	}
}
