package mirror

import "testing"

func TestRelativeURLsAreResolvedAsGitDoes(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ origin, url, want string }{
		{"https://example.com/team/app.git/", "../lib.git", "https://example.com/team/lib.git"},
		{"git@example.com:team/app", "../../other/lib", "git@example.com:other/lib"},
		{"/src/app", "./../lib", "/src/lib"},
		{"/src/app", "./lib", "/src/app/lib"},
		{"/src/app", "https://example.com/lib", "https://example.com/lib"},
	} {
		if got := resolveURL(test.origin, test.url); got != test.want {
			t.Errorf("%s from %s is %s, want %s", test.url, test.origin, got, test.want)
		}
	}
}

func TestOriginHasNoCredential(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.repo.Git("remote", "add", "origin", "https://ada:password@example.com/app")
	if got := b.Origin(t.Context()); got != "https://example.com/app" {
		t.Errorf("got %s", got)
	}
}
