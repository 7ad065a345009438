package lane

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Paths are paths or globs from the top of the repository. A directory stands for all that is in it.
type Paths []string

// NewPaths tidies lists as the user wrote them.
func NewPaths(lists ...[]string) Paths {
	paths := slices.Concat(lists...)
	for i := range paths {
		paths[i] = path.Clean(paths[i])
	}
	return paths
}

// Contain reports whether name is one of the paths, or inside one.
func (p Paths) Contain(name string) bool {
	for ; len(p) > 0 && name != "."; name = path.Dir(name) {
		if p.match(name) {
			return true
		}
	}
	return false
}

func (p Paths) match(name string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		return pattern == name || doublestar.MatchUnvalidated(pattern, name)
	})
}

// ignoreRules are the paths in the syntax of .gitignore.
func (p Paths) ignoreRules() []string {
	rules := make([]string, len(p))
	for i, pattern := range p {
		rules[i] = "/" + strings.ReplaceAll(pattern, "\n", "?")
	}
	return rules
}

// literally makes a file's name into a glob that matches it alone.
func literally(name string) string {
	return strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, ` `, `\ `).Replace(name)
}
