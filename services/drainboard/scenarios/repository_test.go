package scenarios

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func cloneOf(t *testing.T, source *drainboardtest.Repo, options ...string) *drainboardtest.Repo {
	t.Helper()
	clone := drainboardtest.RepoAt(t, drainboardtest.Dir(t))
	clone.Git(append([]string{"clone", "file://" + source.Dir, "."}, options...)...)
	return clone
}

// drainChain lands two cards, the second of which commits, and needs the first's work and the target's branch.
func drainChain(t *testing.T, b *drainboardtest.Board, holder *drainboardtest.Repo, target string) {
	t.Helper()
	b.Script("b", "test -e a.txt && touch b.txt && git add . && git commit -qm b && git diff --name-only refs/heads/"+target+" | grep b.txt")
	b.Add("b", drainboardtest.BlockedBy(b.Add("a")))
	b.Drain()
	b.WantDelivered("a", "b")
	wantFiles(t, holder, "refs/heads/"+target, "README.md a.txt b.txt")
	wantFiles(t, holder, b.Outcome("a").GetRef(), "README.md a.txt")
	holder.Git("fsck", "--full")
}

func TestRepositoriesAsPeopleHaveThem(t *testing.T) {
	t.Parallel()
	type repo = *drainboardtest.Repo
	after := func(args ...string) func(*testing.T, repo) repo {
		return func(_ *testing.T, r repo) repo {
			r.Git(args...)
			return r
		}
	}
	for name, shape := range map[string]func(*testing.T, repo) repo{
		"a tag of the branch's name": after("tag", "trunk", "HEAD~"),
		"a detached HEAD":            after("switch", "--detach", "HEAD~"),
		"packed refs":                after("gc"),
		"bare":                       func(t *testing.T, r repo) repo { return cloneOf(t, r, "--bare") },
		"shallow":                    func(t *testing.T, r repo) repo { return cloneOf(t, r, "--depth=1") },
		"a linked worktree": func(t *testing.T, r repo) repo {
			linked := drainboardtest.RepoAt(t, drainboardtest.Dir(t))
			r.Git("worktree", "add", "--detach", linked.Dir)
			return linked
		},
		"SHA-256": func(t *testing.T, _ repo) repo {
			r := drainboardtest.RepoAt(t, drainboardtest.Dir(t))
			r.Git("init", "--initial-branch=trunk", "--object-format=sha256")
			r.Write("README.md", "")
			r.Commit("Begin")
			return r
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := drainboardtest.NewRepo(t)
			source.Git("branch", "--move", "trunk")
			source.Commit("Second")
			shaped := shape(t, source)

			drainChain(t, drainboardtest.NewBoard(t, drainboardtest.In(shaped)), shaped, "trunk")

			if status := source.Git("status", "--short"); status != "" {
				t.Errorf("status:\n%s", status)
			}
		})
	}
}

func TestRepositoryWithNoCommitsIsRefusedWithTheRemedy(t *testing.T) {
	t.Parallel()
	repo := drainboardtest.RepoAt(t, drainboardtest.Dir(t))
	repo.Git("init")
	b := drainboardtest.NewBoard(t, drainboardtest.In(repo))
	b.Add("a")

	b.Drain()

	wantText(t, "the outcome", b.Outcome("a").GetMessage(), "no commits", "make a first commit")
	if failures := b.Card("a").GetFailures(); failures != 0 {
		t.Errorf("%d attempts were spent", failures)
	}
	repo.Commit("Begin")
	b.Drain()
	b.WantDelivered("a")
}

func TestMissingTargetIsMadeFromItsBase(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Workspace(func(w *v1.Workspace) { w.Target, w.Base = "drainboard/work", "main" }))
	drainChain(t, b, b.Repo, "drainboard/work")
	wantFiles(t, b.Repo, "main", "README.md")
}

func TestWorkspaceGivenByURL(t *testing.T) {
	t.Parallel()
	origin := cloneOf(t, drainboardtest.NewRepo(t), "--bare")
	b := drainboardtest.NewBoard(t, drainboardtest.Workspace(func(w *v1.Workspace) {
		w.Repository, w.Target, w.Base = "file://"+origin.Dir, "next", "main"
	}))
	drainChain(t, b, origin, "next")
}

func TestWorkspaceWithARemoteLeavesTheUsersBranchesAlone(t *testing.T) {
	t.Parallel()
	origin := cloneOf(t, drainboardtest.NewRepo(t), "--bare")
	local := cloneOf(t, origin)
	local.Write("unpushed", "")
	local.Commit("Mine")
	before := local.Git("show-ref", "--heads")

	drainChain(t, drainboardtest.NewBoard(t, drainboardtest.In(local), drainboardtest.Workspace(func(w *v1.Workspace) { w.Remote = "origin" })), origin, "main")

	if after := local.Git("show-ref", "--heads"); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestCommitsHaveAStatedAuthorAndChangeNoConfig(t *testing.T) {
	t.Parallel()
	for want, config := range map[string]string{
		"Drainboard <drainboard@localhost>": "",
		`Ada "A" L <ada@example.com>`:       "[user]\nname = Ada \\\"A\\\" L\nemail = ada@example.com\n",
	} {
		b := drainboardtest.NewBoard(t, drainboardtest.Agent("touch a; git add a; git commit -qm a && touch b"))
		config = b.Repo.Read(".git/config") + config
		b.Repo.Write(".git/config", config)
		b.Add("a")

		b.Drain()

		if got := b.Repo.Git("log", "-2", "--format=%an <%ae>;%cn <%ce>"); got != fmt.Sprintf("%[1]s;%[1]s\n%[1]s;%[1]s", want) {
			t.Errorf("got %q, want %s", got, want)
		}
		if b.Repo.Read(".git/config") != config {
			t.Errorf("the config is now:\n%s", b.Repo.Read(".git/config"))
		}
	}
}

func TestNamesWithSpacesQuotesAndCJK(t *testing.T) {
	t.Parallel()
	const odd = `it's "a" 名前 $x`
	server := drainboardtest.NewServer(t)
	server.Stop()
	home := filepath.Join(drainboardtest.Dir(t), "home "+odd)
	if err := errors.Join(os.Rename(server.Home, home), os.Symlink(home, server.Home)); err != nil {
		t.Fatal(err)
	}
	server.Start()
	repo := drainboardtest.RepoAt(t, filepath.Join(drainboardtest.Dir(t), odd))
	repo.Git("init", "--initial-branch=main")
	repo.Write(odd, "old")
	repo.Commit("Begin")
	name := drainboardtest.Quote(odd)
	b := drainboardtest.NewBoard(t, drainboardtest.On(server), drainboardtest.In(repo), withCheck("grep new "+name),
		drainboardtest.Agent("echo new > "+name+"; git commit -qam new; mkdir dir"+name+"; touch dir"+name+"/"+name))
	b.Add("a", drainboardtest.Artifact("dir"+odd+"/"+odd))

	b.Drain()

	b.WantDelivered("a")
	outcome := b.Outcome("a")
	if got := strings.Join(outcome.GetWriteSet(), "|"); got != "dir"+odd+"/"+odd+"|"+odd || repo.Read(odd) != "new\n" || !strings.Contains(outcome.GetLane(), odd) {
		t.Errorf("got %v", outcome)
	}
}

func TestTitlesAndKeysStayText(t *testing.T) {
	t.Parallel()
	ran := filepath.Join(drainboardtest.Dir(t), "ran")
	b := drainboardtest.NewBoard(t, drainboardtest.Agent(`cat > "$DRAINBOARD_RUN"`),
		drainboardtest.Workspace(func(w *v1.Workspace) { w.Landing = v1.LandingMode_LANDING_MODE_LEAVE }))
	titles := map[string]string{
		"emoji": "🎉🎉", strings.Repeat("語", 100): strings.Repeat("語", 300), "dash.": "--force", "a..b": "..", "a.lock": ".lock",
		"shell": "$(touch " + ran + ") `touch " + ran + "`",
	}
	for key, title := range titles {
		b.Add(key, func(c *v1.Card) { c.Title = title })
	}

	b.Drain()

	for key, title := range titles {
		card := b.Card(key)
		branch := "refs/heads/" + card.GetLanding().GetBranch()
		if subject := b.Repo.Git("log", "-1", "--format=%s", branch); subject != title || card.GetTitle() != title {
			t.Errorf("title %q and subject %q, want %q", card.GetTitle(), subject, title)
		}
		wantText(t, "the prompt", b.Repo.Show(branch, card.GetOutcome().GetRun()), title)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a title was run")
	}
}

func TestRejectedPushShowsTheHooksWordsAndKeepsTheWork(t *testing.T) {
	t.Parallel()
	for name, scheme := range map[string]string{"by URL": "file://", "by path": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			origin := cloneOf(t, drainboardtest.NewRepo(t), "--bare")
			origin.Write("hooks/pre-receive", "#!/bin/sh\necho frozen until Monday; exit 1")
			b := drainboardtest.NewBoard(t, drainboardtest.Workspace(func(w *v1.Workspace) { w.Repository = scheme + origin.Dir }))
			b.Add("a")

			b.Drain()

			b.WantWaiting("a", "frozen until Monday")
			wantFiles(t, origin, "main", "README.md")
			origin.Write("hooks/pre-receive", "#!/bin/sh\n")
			b.Land("a")
			b.WaitFor("a", drainboardtest.Delivered)
			wantFiles(t, origin, "main", "README.md a.txt")
			if runs := len(b.Runs("a")); runs != 1 {
				t.Errorf("%d runs", runs)
			}
		})
	}
}
