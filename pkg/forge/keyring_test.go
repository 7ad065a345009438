package forge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
	"github.com/drainboard/drainboard/pkg/forge"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/gitrepo"
)

func newKeyring(t *testing.T) forge.Keyring {
	t.Helper()
	keyring := forge.Keyring(filepath.Join(t.TempDir(), "it's here"))
	for site, provider := range map[string]string{"https://github.com": "github", "https://example.com/git": "gitea"} {
		if err := keyring.Store(forge.Credential{Provider: provider, Site: site, Token: provider + "-secret"}); err != nil {
			t.Fatal(err)
		}
	}
	return keyring
}

func TestTheForgeIsWorkedOutFromTheRemote(t *testing.T) {
	t.Parallel()
	keyring := newKeyring(t)
	for _, c := range []struct {
		remote   string
		settings *v1.Forge
		want     string
	}{
		{"git@github.com:acme/app.git", nil, "github acme/app"},
		{"ssh://git@ssh.github.com:443/acme/app", nil, "github acme/app"},
		{"https://me@GitHub.com:443/acme/app/", nil, "github acme/app"},
		{"https://example.com/git/acme/app.git", nil, "gitea acme/app"},
		{"git@work:acme/app", &v1.Forge{Url: "https://github.com", Repository: "acme/other"}, "github acme/other"},
		{"git@gitlab.com:acme/group/app.git", nil, "run `drainboard connect gitlab https://gitlab.com`"},
		{"http://github.com/acme/app", nil, "no credential for http://github.com"},
		{"https://github.com.example.com/acme/app", nil, "no credential"},
		{"https://example.com/git/acme/app", &v1.Forge{Provider: "gitlab"}, "correct `forge.provider`"},
		{"/srv/app.git", nil, "set `forge.url`"},
		{"", nil, "set `remote`"},
	} {
		credential, repository, err := keyring.Locate(c.settings, c.remote)
		if got := credential.Provider + " " + repository; err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %q and %v, want %q", c.remote, got, err, c.want)
		}
	}
}

func TestGitGetsATokenOnlyForItsHostAndStoresItNowhere(t *testing.T) {
	t.Parallel()
	keyring, stored := newKeyring(t), filepath.Join(t.TempDir(), "stored")
	git := gitrepo.Git{Dir: t.TempDir(), Environ: drainboardtest.Environ(t)}.
		With("GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=credential.helper", "GIT_CONFIG_VALUE_0=store --file="+stored)
	ask := func(verb, input string) string {
		answer, _ := git.Input(input+"\n").Run(t.Context(), append(keyring.GitOptions(), "credential", verb)...)
		return answer
	}
	answer := ask("fill", "url=https://github.com/acme/app.git")
	if !strings.Contains(answer, "password=github-secret") || strings.Contains(strings.Join(keyring.GitOptions(), " "), "secret") {
		t.Errorf("git got %q from %q", answer, keyring.GitOptions())
	}
	ask("approve", answer)
	if _, err := os.Stat(stored); err == nil {
		t.Error("the user's own helper was given the token")
	}
	for _, other := range []string{"http://github.com", "https://github.com:8443", "https://gist.github.com"} {
		if answer := ask("fill", "url="+other); answer != "" {
			t.Errorf("%s got %q", other, answer)
		}
	}
	for _, file := range must(os.ReadDir(string(keyring)))(t) {
		if mode := must(file.Info())(t).Mode(); mode != 0o600 {
			t.Errorf("%s has mode %s", file.Name(), mode)
		}
	}
}
