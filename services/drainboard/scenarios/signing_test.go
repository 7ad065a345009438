package scenarios

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
)

// signWith has a repository sign commits with a new SSH key, and trust that key. It returns a function that
// changes the key's passphrase, which is empty at first.
func signWith(t *testing.T, repo *drainboardtest.Repo) func(from, to string) {
	t.Helper()
	keys, program := drainboardtest.RepoAt(t, drainboardtest.Dir(t)), drainboardtest.Program(t, "ssh-keygen")
	key := filepath.Join(keys.Dir, "key")
	keygen := func(args ...string) {
		t.Helper()
		command := exec.CommandContext(t.Context(), program, append(args, "-q", "-a", "1", "-f", key)...)
		command.Env = drainboardtest.Environ(t)
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("ssh-keygen: %v\n%s", err, out)
		}
	}
	keygen("-t", "ed25519", "-N", "")
	keys.Write("allowed", "* "+keys.Read("key.pub"))
	for name, value := range map[string]string{
		"commit.gpgSign": "true", "user.signingKey": key, "gpg.format": "ssh", "gpg.ssh.program": program,
		"gpg.ssh.allowedSignersFile": filepath.Join(keys.Dir, "allowed"),
	} {
		repo.Git("config", name, value)
	}
	return func(from, to string) { keygen("-p", "-P", from, "-N", to) }
}

// wantSigned checks the subjects of the commits that main has gained, latest first, and that each has a good signature.
func wantSigned(t *testing.T, repo *drainboardtest.Repo, since string, subjects ...string) {
	t.Helper()
	if got, want := repo.Git("log", "--topo-order", "--format=%G? %s", since+"..main"), "G "+strings.Join(subjects, "\nG "); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestCommitsAreSignedAsTheUsersAreAndALockedKeyParksTheLanding(t *testing.T) {
	t.Parallel()
	latch := drainboardtest.NewLatch(t)
	b := drainboardtest.NewBoard(t, drainboardtest.Agent("touch a; git add a; git commit --author='Ada <ada@example.com>' -m First; touch b"))
	passphrase := signWith(t, b.Repo)
	b.Add("a", drainboardtest.Command(latch.Hold()))
	b.Connect()
	latch.Await()
	mine := b.Repo.Commit("Mine")
	passphrase("", "a passphrase")

	latch.Release()
	b.WaitIdle()

	b.WantWaiting("a", "could not be signed", "passphrase")
	wantFiles(t, b.Repo, "main", "README.md")
	passphrase("a passphrase", "")
	b.Land("a")
	b.WaitFor("a", drainboardtest.Delivered)
	wantSigned(t, b.Repo, mine, "Land a: a", "a", "First")
	wantText(t, "the agent's commit", b.Repo.Git("log", "-1", "--format=%an <%ae>", "main^2~"), "Ada <ada@example.com>")
}

func TestWorkThatCannotBeSignedIsKeptAndSignedLater(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t, drainboardtest.Agent("test -e first && touch second; touch first"))
	start, passphrase := b.Repo.Git("rev-parse", "main"), signWith(t, b.Repo)
	passphrase("", "a passphrase")
	b.Add("a")

	b.Drain()

	wantText(t, "the outcome", b.Outcome("a").GetMessage(), "could not be signed", "passphrase")
	wantFiles(t, b.Repo, b.Outcome("a").GetRef(), "README.md first")
	passphrase("a passphrase", "")
	b.Drain()
	b.WantDelivered("a")
	wantSigned(t, b.Repo, start, "a", "a")
}
