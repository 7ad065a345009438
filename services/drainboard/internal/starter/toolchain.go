package starter

import (
	"encoding/json"
	"io/fs"
	"regexp"
	"strings"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

// toolchainOf reads a repository's commands off its files. A Makefile's own target is the best check.
func toolchainOf(files fs.FS) *v1.Workspace {
	workspace := languageOf(files)
	makefile, _ := fs.ReadFile(files, "Makefile")
	for _, target := range []string{"test", "check"} {
		if regexp.MustCompile(`(?m)^` + target + `\s*:([^=]|$)`).Match(makefile) {
			workspace.Check = "make " + target
			break
		}
	}
	return workspace
}

func languageOf(files fs.FS) *v1.Workspace {
	switch {
	case has(files, "go.mod"):
		return &v1.Workspace{Setup: "go mod download", Check: "go test ./...", Test: `go test ./... -run "$1"`}
	case has(files, "Cargo.toml"):
		return &v1.Workspace{Setup: "cargo fetch", Check: "cargo test", Test: `cargo test "$1"`, Cache: []string{"target"}}
	case has(files, "package.json"):
		return javaScript(files)
	case has(files, "pyproject.toml"):
		return python(files)
	}
	return &v1.Workspace{}
}

func javaScript(files fs.FS) *v1.Workspace {
	manager, install := "npm", "install --no-package-lock"
	switch {
	case has(files, "pnpm-lock.yaml"):
		manager, install = "pnpm", "install --frozen-lockfile"
	case has(files, "yarn.lock"):
		manager, install = "yarn", "install --frozen-lockfile"
	case has(files, "bun.lock") || has(files, "bun.lockb"):
		manager, install = "bun", "install --frozen-lockfile"
	case has(files, "package-lock.json"):
		install = "ci"
	}
	workspace := &v1.Workspace{Setup: manager + " " + install, Cache: []string{"node_modules"}}
	var manifest struct{ Scripts struct{ Test string } }
	content, _ := fs.ReadFile(files, "package.json")
	// The test script that `npm init` writes always fails.
	if json.Unmarshal(content, &manifest) == nil && manifest.Scripts.Test != "" && !strings.Contains(manifest.Scripts.Test, "no test specified") {
		workspace.Check = manager + " run test"
		workspace.Test = workspace.GetCheck() + ` "$1"`
		if manager == "npm" {
			workspace.Check, workspace.Test = "npm test", `npm test -- "$1"`
		}
	}
	return workspace
}

func python(files fs.FS) *v1.Workspace {
	workspace, pytest := &v1.Workspace{}, "python3 -m pytest"
	switch {
	case has(files, "uv.lock"):
		workspace, pytest = &v1.Workspace{Setup: "uv sync --frozen", Cache: []string{".venv"}}, "uv run pytest"
	case has(files, "poetry.lock"):
		workspace, pytest = &v1.Workspace{Setup: "poetry install"}, "poetry run pytest"
	}
	if project, _ := fs.ReadFile(files, "pyproject.toml"); strings.Contains(string(project), "pytest") || has(files, "tests") {
		workspace.Check, workspace.Test = pytest, pytest+` -k "$1"`
	}
	return workspace
}

func has(files fs.FS, name string) bool {
	_, err := fs.Stat(files, name)
	return err == nil
}
