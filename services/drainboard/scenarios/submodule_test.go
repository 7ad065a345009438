package scenarios

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// family is three repositories in one folder. By relative URLs, app has lib as a submodule, and lib has deep.
// Neither is checked out in its parent. The file of lib says "one" where it is pinned, and "two" at the tip.
type family struct{ app, lib, deep *drainboardtest.Repo }

func newFamily(t *testing.T) family {
	t.Helper()
	dir := drainboardtest.Dir(t)
	member := func(name, content string, child *drainboardtest.Repo) *drainboardtest.Repo {
		r := drainboardtest.RepoAt(t, filepath.Join(dir, name))
		r.Git("init", "--initial-branch=main")
		r.Write("file", content+"\n")
		r.Write(".gitignore", "*.o\n")
		r.Commit("Begin")
		if child != nil {
			pin(t, r, filepath.Base(child.Dir), "../"+filepath.Base(child.Dir), child.Git("rev-parse", "HEAD"))
		}
		return r
	}
	f := family{deep: member("deep", "deep", nil)}
	f.lib = member("lib", "one", f.deep)
	f.app = member("app", "app", f.lib)
	f.lib.Write("file", "two\n")
	f.lib.Commit("Two")
	return f
}

func pin(t *testing.T, r *drainboardtest.Repo, path, url, commit string) {
	t.Helper()
	r.Git("config", "--file=.gitmodules", "submodule."+path+".path", path)
	r.Git("config", "--file=.gitmodules", "submodule."+path+".url", url)
	r.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+","+path)
	r.Git("checkout-index", "--force", "--", path)
	r.Commit("Pin " + path)
}

func oneTry(b *drainboardtest.Board) {
	drainboardtest.Plan(func(p *v1.Plan) { p.GetBoard().MaxFailures = new(int32(1)) })(b)
}

func TestSubmodulesAreThereForAgentsAndChecksAtTheirPins(t *testing.T) {
	t.Parallel()
	f := newFamily(t)
	b := drainboardtest.NewBoard(t, drainboardtest.In(f.app), oneTry, withCheck("grep deep lib/deep/file && cmp lib/file seen"),
		drainboardtest.Workspace(func(w *v1.Workspace) { w.Setup = "git submodule update --init --recursive && touch lib/built" }))
	b.Script("read", "cp lib/file seen; touch lib/a.o; git -C lib diff --exit-code HEAD && git submodule status --recursive")
	b.Script("bump", "test ! -e lib/a.o && git -C lib fetch && git -C lib checkout origin/main && cp lib/file seen")
	b.Script("after", "grep two lib/file && touch after")
	b.Add("read", drainboardtest.Command("grep one lib/file"))
	b.Add("bump", drainboardtest.BlockedBy("read"), drainboardtest.Command("grep two lib/file"))
	b.Add("after", drainboardtest.BlockedBy("bump"))

	b.Drain()

	b.WantDelivered("read", "bump", "after")
	wantText(t, "the status", b.Log("read"), " "+f.deep.Git("rev-parse", "HEAD")+" lib/deep")
	wantFiles(t, f.app, "main", ".gitignore .gitmodules after file lib seen")
	if got, want := f.app.Git("rev-parse", "main:lib"), f.lib.Git("rev-parse", "HEAD"); got != want {
		t.Errorf("lib is pinned at %s, want %s", got, want)
	}
}

func TestPinThatTheTargetMovedTooReturnsTheCardToChooseOne(t *testing.T) {
	t.Parallel()
	f, latch := newFamily(t), drainboardtest.NewLatch(t)
	two, three := f.lib.Git("rev-parse", "HEAD"), f.lib.Commit("Three")
	b := drainboardtest.NewBoard(t, drainboardtest.In(f.app), oneTry)
	b.Script("a", "git -C lib fetch; if git status --short | grep 'UU lib'; then git -C lib checkout "+three+
		"; else git -C lib checkout "+two+"; "+latch.Hold()+"; fi")
	b.Add("a")
	b.Connect()
	latch.Await()

	pin(t, f.app, "lib", "../lib", f.lib.Commit("Four"))
	latch.Release()
	b.WaitIdle()

	b.WantDelivered("a")
	if got := f.app.Git("rev-parse", "main:lib"); got != three {
		t.Errorf("lib is pinned at %s, want %s", got, three)
	}
}

func TestLandingLeavesTheUsersCheckedOutSubmoduleAlone(t *testing.T) {
	t.Parallel()
	f := newFamily(t)
	two, three := f.lib.Git("rev-parse", "HEAD"), f.lib.Commit("Three")
	f.app.Git("-c", "protocol.file.allow=always", "submodule", "update", "--init")
	f.app.Write("lib/file", "mine")
	b := drainboardtest.NewBoard(t, drainboardtest.In(f.app), oneTry, withCheck("true"))
	b.Script("two", "git update-index --cacheinfo 160000,"+two+",lib")
	b.Script("three", "git update-index --cacheinfo 160000,"+three+",lib")
	b.Script("remove", "git rm lib")
	b.Add("remove", drainboardtest.BlockedBy(b.Add("three", drainboardtest.BlockedBy(b.Add("two")))))

	b.Drain()

	b.WantDelivered("two", "three", "remove")
	wantText(t, "the user's file", f.app.Read("lib/file"), "mine")
}

func TestCardAddsAndRemovesSubmodulesOfAWorkspaceGivenByURL(t *testing.T) {
	t.Parallel()
	f := newFamily(t)
	f.app.Git("switch", "--detach")
	b := drainboardtest.NewBoard(t, oneTry, drainboardtest.Workspace(func(w *v1.Workspace) { w.Repository, w.Target = "file://"+f.app.Dir, "main" }),
		drainboardtest.Agent("grep one lib/file && git rm lib && git -c protocol.file.allow=always submodule add "+drainboardtest.Quote(f.deep.Dir)+" third/party"))
	b.Add("a", drainboardtest.Command("grep deep third/party/file && test ! -e lib"))

	b.Drain()

	b.WantDelivered("a")
	wantFiles(t, f.app, "main", ".gitignore .gitmodules file third/party")
}

func TestWorkInsideASubmoduleStopsTheRunAndIsKept(t *testing.T) {
	t.Parallel()
	const edit = "echo mine > lib/file"
	for name, test := range map[string]struct{ script, cause, recover string }{
		"an edit":        {edit, "(lib/file)", "diff"},
		"a nested file":  {"echo mine > lib/deep/new; git -C lib/deep add new", "(lib/deep/new)", "-C deep diff HEAD"},
		"a commit":       {edit + "; git -C lib commit -am work", "cannot be fetched", "show"},
		"a staged pin":   {edit + "; git -C lib commit -am work; git commit -am pin", "cannot be fetched", "show"},
		"a stashed edit": {edit + "; git -C lib stash", "refs/stash", "stash show -p"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := drainboardtest.NewBoard(t, drainboardtest.In(newFamily(t).app), oneTry, drainboardtest.Agent("touch a; "+test.script))
			b.Add("a")

			b.Drain()

			outcome := b.Outcome("a")
			wantText(t, "the outcome", outcome.GetMessage(), "submodule", test.cause, outcome.GetLane())
			wantText(t, "the lane", drainboardtest.RepoAt(t, filepath.Join(outcome.GetLane(), "lib")).Git(strings.Fields(test.recover)...), "+mine")
			wantFiles(t, b.Repo, "main", ".gitignore .gitmodules file lib")
		})
	}
}

func TestSubmoduleThatCannotBeFetchedPausesTheBoardUntilTheCheckoutHasIt(t *testing.T) {
	t.Parallel()
	lib := drainboardtest.NewRepo(t)
	b := drainboardtest.NewBoard(t, drainboardtest.Agent("cp lib/README.md seen"))
	pin(t, b.Repo, "lib", "../nowhere", lib.Git("rev-parse", "HEAD"))
	b.Add("a")

	b.Drain()

	wantText(t, "the outcome", b.Outcome("a").GetMessage(), "submodule lib", "nowhere")
	if failures := b.Card("a").GetFailures(); failures != 0 {
		t.Errorf("%d attempts were spent", failures)
	}
	b.Repo.Git("clone", lib.Dir, "lib")
	b.Drain()
	b.WantDelivered("a")
}

func TestSubmodulesRunNothingThatAnAgentConfigured(t *testing.T) {
	t.Parallel()
	f, ran := newFamily(t), filepath.Join(drainboardtest.Dir(t), "ran")
	b := drainboardtest.NewBoard(t, drainboardtest.In(f.app), oneTry)
	b.Script("config", `git config -f .gitmodules submodule.lib.update '!touch `+ran+`'; echo '* filter=x' > lib/.git/info/attributes; touch lib/file
		for key in filter.x.clean filter.x.smudge core.fsmonitor; do git -C lib config $key 'touch `+ran+`'; done`)
	b.Script("url", `git config -f .gitmodules submodule.lib.url 'ext::touch `+ran+`'
		git update-index --cacheinfo 160000,`+f.lib.Git("rev-parse", "HEAD")+`,lib`)
	b.Add("config", drainboardtest.Command("grep one lib/file"))
	b.Add("url", drainboardtest.BlockedBy("config"))

	b.Drain()

	b.WantDelivered("config")
	wantText(t, "the outcome", b.Outcome("url").GetMessage(), "'ext' not allowed")
	if _, err := os.Stat(ran); err == nil {
		t.Error("it ran")
	}
}
