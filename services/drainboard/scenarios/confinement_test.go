//go:build linux

package scenarios

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func confinedAs(level v1.Confinement, writable ...string) drainboardtest.Option {
	return drainboardtest.Workspace(func(w *v1.Workspace) { w.Confinement, w.Writable = level, writable })
}

// underEachMethod runs a test on a host as it chooses for itself, and on one that has only Landlock. As on a laptop,
// the user's home, which is given to the test, holds the server's.
func underEachMethod(t *testing.T, test func(t *testing.T, server *drainboardtest.Server, home string)) {
	t.Helper()
	for name, method := range map[string]string{"best": "", "landlock": "landlock"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := drainboardtest.Dir(t)
			test(t, drainboardtest.NewServer(t, "HOME="+home, "DRAINBOARD_HOME="+filepath.Join(home, ".drainboard"), "DRAINBOARD_CONFINEMENT="+method), home)
		})
	}
}

// attempts is a script that tries shell commands, by name, and says of each whether it worked.
func attempts(commands map[string]string) (script string) {
	for name, command := range commands {
		script += fmt.Sprintf("if (%s) >/dev/null 2>&1; then echo allowed: %s; else echo refused: %[2]s; fi\n", command, drainboardtest.Quote(name))
	}
	return script
}

func wantAttempts(t *testing.T, log, verdict string, commands map[string]string, times int) {
	t.Helper()
	for name := range commands {
		if got := strings.Count(log, verdict+": "+name+"\n"); got != times {
			t.Errorf("%q was %s %d times, want %d:\n%s", name, verdict, got, times, log)
		}
	}
}

func TestAgentCannotReadTheOwnersTokenApproveItsGateOrWriteTheCheckout(t *testing.T) {
	t.Parallel()
	underEachMethod(t, func(t *testing.T, server *drainboardtest.Server, _ string) {
		b, latch, token := gatedBoard(t, drainboardtest.On(server)), drainboardtest.NewLatch(t), filepath.Join(drainboardtest.Dir(t), "token")
		forbidden := map[string]string{
			"the owner's token": "cat " + drainboardtest.Quote(server.Home) + "/token",
			"the checkout":      "echo mine >> " + drainboardtest.Quote(b.Repo.Dir) + "/README.md",
		}
		b.Script("a", attempts(forbidden)+`echo a > a.txt; printf %s "$DRAINBOARD_TOKEN" > `+drainboardtest.Quote(token)+"; "+latch.Hold())
		b.Add("a")
		b.Connect()
		latch.Await()

		agent := restClient{t: t, board: server.URL + "/v1/boards/" + b.Key, token: string(must(os.ReadFile(token))(t))}
		if err := agent.try("/cards/a:approve", "{}", http.StatusForbidden, nil); err != nil {
			t.Error(err)
		}
		latch.Release()

		if c := b.WaitFor("a", drainboardtest.AtGate); len(c.GetDecisions()) > 0 || b.Repo.Git("status", "--porcelain") != "" {
			t.Errorf("the checkout has %q, and the card is %v", b.Repo.Git("status", "--porcelain"), c)
		}
		wantAttempts(t, b.Log("a"), "refused", forbidden, 1)
	})
}

func TestAllCodeInALaneIsKeptFromWhatIsNotItsOwn(t *testing.T) {
	t.Parallel()
	underEachMethod(t, func(t *testing.T, server *drainboardtest.Server, _ string) {
		latch, linked := drainboardtest.NewLatch(t), filepath.Join(drainboardtest.Dir(t), "linked")
		b := drainboardtest.NewBoard(t, drainboardtest.On(server), withLanes(2))
		b.Repo.Git("worktree", "add", linked)
		b.Script("neighbour", latch.Hold())
		b.Add("neighbour")
		b.Connect()
		neighbour := latch.Await()
		run := b.WaitFor("neighbour", drainboardtest.Running).GetRun()
		home, repo := drainboardtest.Quote(server.Home), drainboardtest.Quote(b.Repo.Dir)
		lane := drainboardtest.Quote(must(os.Readlink(fmt.Sprintf("/proc/%d/cwd", neighbour)))(t))
		forbidden := map[string]string{
			"the host's token":            "cat " + home + "/host-token",
			"a link to the token":         "ln " + home + "/token stolen && rm stolen",
			"another lane":                "cat " + lane + "/README.md",
			"another lane, through /proc": fmt.Sprintf("cat /proc/%d/cwd/README.md", neighbour),
			"another agent's variables":   fmt.Sprintf("cat /proc/%d/environ", neighbour),
			"another run's log":           "cat " + home + "/host/assignments/" + run + "/log",
			"the server's variables":      fmt.Sprintf("cat /proc/%d/environ", server.Process.PID()),
			"the server's memory":         fmt.Sprintf(": < /proc/%d/mem", server.Process.PID()),
			"the supervisor's files":      "cat /proc/$PPID/root" + home + "/token || cat /proc/$PPID/task/*/root" + home + "/token",
			"the lane's own index":        "echo >> ../index",
			"the mirror":                  `touch "$(cat .git/objects/info/alternates)/mine"`,
			"a new file in the checkout":  "touch " + repo + "/mine",
			"removing from the checkout":  "rm " + repo + "/README.md",
			"truncating in the checkout":  "truncate -s 0 " + repo + "/README.md",
			"the repository's refs":       "git -C " + repo + " branch mine",
			"a linked worktree":           "touch " + drainboardtest.Quote(linked) + "/mine",
		}
		script, report := attempts(forbidden), filepath.Join(drainboardtest.Dir(t), "check")
		b.Apply(func(p *v1.Plan) {
			p.GetWorkspace().Setup, p.GetWorkspace().Check = script, "{\n"+script+"} > "+drainboardtest.Quote(report)
		})
		b.Script("a", script+"echo a > a.txt")
		b.Add("a", drainboardtest.Command(script))

		b.WaitFor("a", drainboardtest.Delivered)

		// Set-up, agent, set-up again and handle.
		wantAttempts(t, b.Log("a"), "refused", forbidden, 4)
		wantAttempts(t, string(must(os.ReadFile(report))(t)), "refused", forbidden, 1)
	})
}

func TestConfinedBuildsKeepTheRestOfTheMachine(t *testing.T) {
	t.Parallel()
	underEachMethod(t, func(t *testing.T, server *drainboardtest.Server, home string) {
		drainboardtest.RepoAt(t, home).Write("go/settings", "old")
		b := drainboardtest.NewBoard(t, drainboardtest.On(server))
		allowed := map[string]string{
			"a first cache":           "mkdir -p ~/.cache/tool && echo 1 > ~/.cache/tool/a",
			"an old cache":            "echo new > ~/go/settings && mkdir ~/go/pkg && ln ~/go/settings ~/go/pkg/link",
			"a temporary file":        `f=$(mktemp) && echo 1 > "$f" && mv "$f" moved`,
			"a rename across folders": "mkdir a b && touch a/f && git add a && git mv a/f b/f",
			"listing the home":        "ls ~",
			"reading the checkout":    "cat " + drainboardtest.Quote(b.Repo.Dir) + "/README.md",
			"git":                     "git log && git commit --allow-empty -m mine",
			"signaling its own child": "sleep 600 & kill $!",
		}
		if slices.ContainsFunc(b.Status().GetHosts(), func(h *v1.LaneHost) bool { return strings.Contains(h.GetConfinement(), "namespaces") }) {
			allowed["rewriting a file of the home"] = "echo 1 > ~/.tool.new && mv ~/.tool.new ~/.tool"
		}
		b.Script("a", attempts(allowed))
		b.Add("a")

		b.Drain()

		b.WantDelivered("a")
		wantAttempts(t, b.Log("a"), "allowed", allowed, 1)
	})
}

func TestStrictConfinementLeavesTheLaneATemporaryFolderAndWhatIsListed(t *testing.T) {
	t.Parallel()
	underEachMethod(t, func(t *testing.T, server *drainboardtest.Server, home string) {
		drainboardtest.RepoAt(t, home).Write(".profile", "")
		b := drainboardtest.NewBoard(t, drainboardtest.On(server), confinedAs(v1.Confinement_CONFINEMENT_STRICT, "~/builds", server.Home))
		allowed := map[string]string{
			"the lane":            "echo a > a.txt",
			"a temporary file":    `echo 1 > "$(mktemp)"`,
			"a listed path":       "touch ~/builds/a",
			"its result":          `echo '{}' > "$DRAINBOARD_RESULT"`,
			"reading in the home": "cat ~/.profile",
		}
		forbidden := map[string]string{
			"a file of the home":     "echo 1 >> ~/.profile",
			"a new file in the home": "touch ~/new",
			"any other folder":       "touch " + drainboardtest.Quote(drainboardtest.Dir(t)) + "/new",
			"a listed token":         "cat " + drainboardtest.Quote(server.Home) + "/token",
		}
		b.Script("a", attempts(allowed)+attempts(forbidden))
		b.Add("a")

		b.Drain()

		b.WantDelivered("a")
		wantAttempts(t, b.Log("a"), "allowed", allowed, 1)
		wantAttempts(t, b.Log("a"), "refused", forbidden, 1)
		drainboardtest.Eventually(t, "the temporary folder to go", func() bool {
			return len(must(os.ReadDir(filepath.Join(server.Home, "host", "tmp")))(t)) == 0
		})
	})
}

func TestConfinementCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, confinedAs(v1.Confinement_CONFINEMENT_NONE))
	allowed := map[string]string{
		"the owner's token": "cat " + drainboardtest.Quote(b.Server.Home) + "/token",
		"the checkout":      "touch " + drainboardtest.Quote(b.Repo.Dir) + "/mine",
	}
	b.Script("a", attempts(allowed)+"echo a > a.txt")
	b.Add("a")

	b.Drain()

	wantAttempts(t, b.Log("a"), "allowed", allowed, 1)
}

func TestHostThatCannotConfineSaysSoAndRefusesOnlyStrictWork(t *testing.T) {
	t.Parallel()
	server, latch := drainboardtest.NewServer(t, "DRAINBOARD_CONFINEMENT=none"), drainboardtest.NewLatch(t)
	usual := drainboardtest.NewBoard(t, drainboardtest.On(server))
	strict := drainboardtest.NewBoard(t, drainboardtest.On(server), confinedAs(v1.Confinement_CONFINEMENT_STRICT), drainboardtest.Agent(latch.Arrive()))
	usual.Add("a")
	strict.Add("a")

	usual.Drain()
	strict.Connect()

	usual.WantDelivered("a")
	c := strict.WaitFor("a", drainboardtest.Ended)
	if c.GetOutcome().GetCause() != v1.Cause_CAUSE_WORKSPACE_UNUSABLE || c.GetFailures() > 0 || len(latch.Arrivals()) > 0 {
		t.Errorf("got %v", c)
	}
	wantText(t, "the outcome", c.GetOutcome().GetMessage(), "strict", "cannot confine")
	if hosts := usual.Status().GetHosts(); len(hosts) != 1 || hosts[0].GetConfinement() != "" {
		t.Errorf("got %v", hosts)
	}
}
