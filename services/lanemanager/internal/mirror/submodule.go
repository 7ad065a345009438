package mirror

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/drainboard/drainboard/pkg/gitrepo"
)

// Submodule is a gitlink of a tree, with what the tree's .gitmodules says of it.
type Submodule struct {
	// Path is from the top of the tree, and Commit is the pin.
	Path, Commit string
	// Name and URL are empty if .gitmodules does not list it. URL is never relative.
	Name, URL string
	// Optional says that git leaves it empty unless asked: `update = none`.
	Optional bool
}

// PinObjects is the directory with the pinned commits of submodules, each without its history. It is apart from the
// mirror's own objects, where a commit stands for all that it reaches.
func (m *Mirror) PinObjects() string { return filepath.Join(m.Dir, "pins") }

// PinGit runs git on those objects.
func (m *Mirror) PinGit() gitrepo.Git { return m.Git.With("GIT_OBJECT_DIRECTORY=" + m.PinObjects()) }

func (m *Mirror) pinMark(commit string) string { return filepath.Join(m.PinObjects(), "whole", commit) }

// HasPin reports whether a submodule's commit is here with all its files. It runs no git.
func (m *Mirror) HasPin(commit string) bool { return exists(m.pinMark(commit), ".") }

// ImportPin copies in a submodule's commit from another directory of objects.
func (m *Mirror) ImportPin(ctx context.Context, objects, commit string) error {
	if err := os.MkdirAll(filepath.Dir(m.pinMark(commit)), 0o700); err != nil {
		return err
	}
	if err := transfer(ctx, m.Git.With("GIT_OBJECT_DIRECTORY="+objects), m.PinGit(), []string{"--shallow " + commit, commit}, nil); err != nil {
		return err
	}
	return os.WriteFile(m.pinMark(commit), nil, 0o600)
}

// Submodules lists a tree's submodules, given the URL of the repository that has the tree.
func Submodules(ctx context.Context, git gitrepo.Git, tree, origin string) ([]Submodule, error) {
	entries, err := git.List(ctx, "ls-tree", "-r", "-z", tree)
	var found []Submodule
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry, GitlinkMode+" commit "); ok {
			commit, path, _ := strings.Cut(rest, "\t")
			found = append(found, Submodule{Path: path, Commit: commit})
		}
	}
	if err != nil || len(found) == 0 {
		return nil, err
	}
	// A .gitmodules that is missing, or that has conflict markers, lists nothing.
	settings, _ := git.List(ctx, "config", "-z", "--no-includes", "--blob", tree+":.gitmodules", "--get-regexp", `^submodule\..+\.(path|url|update)$`)
	values, names := map[string]string{}, map[string]string{}
	for _, setting := range settings {
		key, value, _ := strings.Cut(strings.TrimPrefix(setting, "submodule."), "\n")
		values[key] = value
		if name, ok := strings.CutSuffix(key, ".path"); ok {
			names[value] = name
		}
	}
	for i := range found {
		if name, listed := names[found[i].Path]; listed {
			found[i].Name, found[i].URL, found[i].Optional = name, resolveURL(origin, values[name+".url"]), values[name+".update"] == "none"
		}
	}
	return found, ctx.Err()
}

// Origin is what git resolves a submodule's relative URL against, without any credential that is written in it.
func (t *Target) Origin(ctx context.Context) string {
	origin := t.Info.FetchURL
	if origin == "" {
		// With no such remote, the repository is its own origin.
		origin, _ = t.own.Run(ctx, "config", "remote.origin.url")
		if origin = cmp.Or(origin, t.Info.Root); !filepath.IsAbs(origin) && !strings.Contains(origin, ":") {
			origin = filepath.Join(t.Info.Root, origin)
		}
	}
	return gitrepo.Shown(origin)
}

// resolveURL applies git's rule: a URL that starts with ./ or ../ is a path from origin.
func resolveURL(origin, relative string) string {
	if !strings.HasPrefix(relative, "./") && !strings.HasPrefix(relative, "../") {
		return relative
	}
	base, separator := strings.TrimRight(origin, "/"), "/"
	for {
		step, rest, _ := strings.Cut(relative, "/")
		if step != "." && step != ".." {
			return base + separator + relative
		}
		if i := strings.LastIndexAny(base, "/:"); step == ".." && i >= 0 {
			base, separator = base[:i], base[i:i+1]
		}
		relative = rest
	}
}
