package glob

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"db/**", "db/a/b.sql", true},
		{"db", "db/a.sql", true},
		{"./db/", "db/a.sql", true},
		{"db", "dbx/a.sql", false},
		{"*.md", "README.md", true},
		{"*.md", "docs/a.md", false},
		{"**/*.md", "docs/a.md", true},
		{"app/[id]/page.tsx", "app/[id]/page.tsx", true},
		{".", "anything", true},
	} {
		if got := Covers([]string{c.pattern}, c.path); got != c.want {
			t.Errorf("Covers(%q, %q) = %v", c.pattern, c.path, got)
		}
	}
}

func TestSeparateFoldersDoNotOverlap(t *testing.T) {
	for _, pair := range [][2]string{{"db/**", "web/**"}, {"src/a.go", "src/b.go"}, {"*.md", "src"}, {"src/*/a", "src/*/b"}} {
		if Overlap(pair[:1], pair[1:]) {
			t.Errorf("%q overlap", pair)
		}
	}
}

func TestPatternsThatCoverOnePathOverlap(t *testing.T) {
	join := func(parts ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 3), func(s []string) string { return strings.Join(s, "/") })
	}
	pattern, path := join("a", "b", "ab", "*", "a*", "?b", "**", "{a,b/a}", "[ab]"), join("a", "b", "ab")
	shared := 0
	for seed := range 20000 {
		x, y, file := []string{pattern.Example(3 * seed)}, []string{pattern.Example(3*seed + 1)}, path.Example(3*seed+2)
		if Covers(x, file) && Covers(y, file) {
			if shared++; !Overlap(x, y) {
				t.Fatalf("%q and %q both cover %q, and do not overlap", x, y, file)
			}
		}
	}
	if shared < 100 {
		t.Fatalf("only %d cases shared a path", shared)
	}
}
