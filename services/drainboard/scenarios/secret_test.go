package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// secretBoard gives the workspace NPM_TOKEN and the agent AGENT_KEY. Every secret has "hush" in each of its lines.
func secretBoard(t *testing.T, options ...drainboardtest.Option) *drainboardtest.Board {
	t.Helper()
	server := drainboardtest.NewServer(t, "NPM_TOKEN=npm-hush-0123", "AGENT_KEY=first hush line\nsecond \"hush\" line",
		"STAGE=production", "RETRIES=3", "ALL_PROXY=socks5://me:proxy%2Fhush@127.0.0.1:9", "NO_PROXY=*")
	return drainboardtest.NewBoard(t, append(options, drainboardtest.On(server), drainboardtest.Plan(func(p *v1.Plan) {
		p.GetWorkspace().Env, p.GetAgents()[0].Env = []string{"NPM_TOKEN", "STAGE", "RETRIES"}, []string{"AGENT_KEY"}
	}))...)
}

func wantNoSecret(t *testing.T, shown ...any) {
	t.Helper()
	if text := fmt.Sprint(shown...); strings.Contains(text, "hush") {
		t.Errorf("a secret is shown in:\n%s", text)
	}
}

func TestSecretsAreMaskedInLogsAndOutcomes(t *testing.T) {
	t.Parallel()
	b := secretBoard(t, drainboardtest.Workspace(func(w *v1.Workspace) { w.Setup = "env; mkdir -p ~/.cache" }), drainboardtest.Agent(
		`env; echo "$AGENT_KEY" | tee ~/.cache/key | sed 's/^/> /'; echo a > a.txt; echo "{\"summary\": \"used $NPM_TOKEN\"}" > "$DRAINBOARD_RESULT"`))
	b.Add("a", drainboardtest.Command("env; cat ~/.cache/key; false"))

	b.Drain()

	wantNoSecret(t, b.Log("a"), b.Card("a"), b.Outcome("a"), b.Events())
	wantText(t, "the log", b.Log("a"), "NPM_TOKEN=[redacted]", "AGENT_KEY=[redacted]\n", "> [redacted]\n> [redacted]\n",
		"DRAINBOARD_TOKEN=[redacted]", "socks5://[redacted]@127.0.0.1:9", "RETRIES=3")
	wantText(t, "the outcome", b.Outcome("a").String(), "used [redacted]", "NPM_TOKEN=[redacted]")
}

func TestSecretsAreMaskedInALandingsCheck(t *testing.T) {
	t.Parallel()
	b := secretBoard(t, withCheck(`echo "check has $NPM_TOKEN"; ! test -e a.txt`), drainboardtest.Agent("cat; date +%N >> a.txt"))
	b.Add("a")

	b.Drain()

	wantNoSecret(t, b.Log("a"), b.Card("a"), b.Events())
	wantText(t, "the next prompt", b.Log("a"), "check has [redacted]")
}

func TestWorkThatHoldsASecretStaysOutOfTheRepository(t *testing.T) {
	t.Parallel()
	b := secretBoard(t, drainboardtest.Plan(func(p *v1.Plan) { p.GetBoard().MaxFailures = new(int32(1)) }))
	leaks := map[string]string{
		"file":    `echo "$NPM_TOKEN" > .npmrc`,
		"binary":  `printf '\0%s' "$NPM_TOKEN" > blob`,
		"name":    `touch "$NPM_TOKEN"`,
		"message": `touch a; git add a; git commit -m "$NPM_TOKEN"`,
		"history": `echo "$NPM_TOKEN" > a; git add a; git commit -m one; echo > a; git commit -am two`,
		"stash":   `echo "$NPM_TOKEN" > README.md; git stash; touch a`,
	}
	for card, script := range leaks {
		b.Script(card, script)
		b.Add(card)
	}

	b.Drain()

	for card := range leaks {
		outcome := b.Outcome(card)
		wantText(t, "the outcome of "+card, outcome.GetMessage(), "NPM_TOKEN", outcome.GetLane())
		wantNoSecret(t, b.Log(card), outcome)
	}
	wantNoSecret(t, b.Repo.Git("cat-file", "--batch-all-objects", "--batch"))
}

func TestValueThatTheRepositoryHasAlreadyLandsAndIsMaskedInTheDiff(t *testing.T) {
	t.Parallel()
	b := secretBoard(t, drainboardtest.Agent(`echo "for $STAGE" > a.txt`))
	b.Repo.Write("stages", "production\n")
	b.Repo.Commit("List the stages")
	b.Add("a")

	b.Drain()

	b.WantDelivered("a")
	diff := must(b.Server.GetDiff(t.Context(), &v1.GetDiffRequest{Board: b.Key, Run: b.Outcome("a").GetRun()}))(t)
	wantText(t, "the diff", string(diff.GetPatch()), "+for [redacted]")
	wantText(t, "the file", b.Repo.Read("a.txt"), "for production")
}
