// Package glob gives meaning to the patterns of a card's areas and a workspace's protected paths.
// A pattern is relative to the repository's root, `**` crosses folders, and a pattern that matches a
// folder covers everything in it.
package glob

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Valid reports whether a pattern is well formed.
func Valid(pattern string) bool { return doublestar.ValidatePattern(pattern) }

// Covers reports whether any of the patterns covers a path.
func Covers(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = clean(pattern)
		// Names such as app/[id]/page.tsx are paths before they are patterns.
		return strings.HasPrefix(file+"/", pattern+"/") || doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
	})
}

// Overlap reports whether some path could be covered by both lists. When in doubt it says yes.
func Overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(x string) bool {
		return slices.ContainsFunc(b, func(y string) bool { return overlap(clean(x), clean(y)) })
	})
}

func overlap(x, y string) bool {
	xs, ys := strings.Split(x, "/"), strings.Split(y, "/")
	for i := range min(len(xs), len(ys)) {
		switch {
		case crossesFolders(xs[i]) || crossesFolders(ys[i]):
			return true
		case xs[i] == ys[i]:
		case literal(xs[i]) && !doublestar.MatchUnvalidated(ys[i], xs[i]), literal(ys[i]) && !doublestar.MatchUnvalidated(xs[i], ys[i]):
			return false
		}
	}
	return true
}

// crossesFolders reports whether a part of a pattern may hold a slash once it is expanded.
func crossesFolders(part string) bool {
	return strings.Contains(part, "**") || strings.ContainsAny(part, `{[\`)
}

func literal(part string) bool { return !strings.ContainsAny(part, "*?") }

func clean(pattern string) string {
	pattern = strings.TrimRight(strings.TrimPrefix(pattern, "./"), "/")
	if pattern == "" || pattern == "." {
		return "**"
	}
	return pattern
}
