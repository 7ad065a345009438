package scenarios

import (
	"path/filepath"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
)

func TestSubmoduleCannotReadARepositoryInTheServersHome(t *testing.T) {
	t.Parallel()
	underEachMethod(t, func(t *testing.T, server *drainboardtest.Server, _ string) {
		public := drainboardtest.NewRepo(t)
		hidden := drainboardtest.RepoAt(t, filepath.Join(server.Home, "hidden"))
		hidden.Git("clone", public.Dir, ".")
		private := hidden.Commit("Private")
		public.Write(".git/objects/info/alternates", filepath.Join(hidden.Dir, ".git", "objects")+"\n")
		b := drainboardtest.NewBoard(t, drainboardtest.On(server), oneTry)
		add := func(card, url, commit string) {
			b.Script(card, "git config -f .gitmodules submodule.sub.path sub; git config -f .gitmodules submodule.sub.url "+drainboardtest.Quote(url)+
				"; git update-index --add --cacheinfo 160000,"+commit+",sub")
			b.Add(card, drainboardtest.Command("cat sub/README.md"))
			b.Drain()
		}

		add("directly", hidden.Dir, private)
		add("borrowed", public.Dir, private)
		add("allowed", public.Dir, public.Git("rev-parse", "HEAD"))

		wantText(t, "the outcome", b.Outcome("directly").GetMessage(), "cannot be fetched")
		wantText(t, "the outcome", b.Outcome("borrowed").GetMessage(), "cannot be fetched")
		b.WantDelivered("allowed")
	})
}
