// Package confine keeps a command and its descendants from files and processes that are not theirs.
//
// It confines one thread, whose children inherit that. So no program stands between a supervisor and its command.
package confine

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Method is how a fence is enforced.
type Method string

const (
	// Namespaces covers paths with mounts. It leaves all others exactly as they are, and so is the first choice.
	Namespaces Method = "namespaces"
	// Landlock needs no privilege at all. It can only allow, so nothing new can be made directly in a folder
	// that is above a path with less access.
	Landlock Method = "landlock"
	// None confines nothing.
	None Method = "none"
)

// Access is what may be done with a path and all that is under it.
type Access int

// Each allows all that those before it do.
const (
	Hidden Access = iota
	Read
	Write
)

// Fence is what one command may reach. A path has the access of the nearest rule at or above it, or else Write.
type Fence struct {
	Method Method
	Rules  map[string]Access
}

// New returns a fence with no rules.
func New(method Method) *Fence { return &Fence{Method: method, Rules: map[string]Access{}} }

// Set gives an access to those of the paths that exist, as they are once links are followed.
// Of two rules for one path, the narrower holds.
func (f *Fence) Set(access Access, paths ...string) {
	for _, path := range paths {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(resolved) {
			if old, ok := f.Rules[resolved]; !ok || access < old {
				f.Rules[resolved] = access
			}
		}
	}
}

// Open makes paths writable, apart from any that is hidden.
func (f *Fence) Open(paths ...string) {
	for _, path := range paths {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && f.at(resolved) != Hidden {
			f.Set(Write, resolved)
		}
	}
}

func (f *Fence) at(path string) Access {
	if access, ok := f.Rules[path]; ok {
		return access
	}
	return f.above(path)
}

func (f *Fence) above(path string) Access {
	if parent := filepath.Dir(path); parent != path {
		return f.at(parent)
	}
	return Write
}

// edges lists the paths at which access changes, each after those above it.
func (f *Fence) edges() []string {
	paths := slices.SortedFunc(maps.Keys(f.Rules), func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	return slices.DeleteFunc(paths, func(path string) bool { return f.Rules[path] == f.above(path) })
}

// least is the narrowest access at or under a path.
func (f *Fence) least(path string) Access {
	least, prefix := f.at(path), strings.TrimSuffix(path, "/")+"/"
	for under, access := range f.Rules {
		if strings.HasPrefix(under, prefix) {
			least = min(least, access)
		}
	}
	return least
}
