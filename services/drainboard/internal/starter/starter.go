// Package starter writes the first plan for a repository.
package starter

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/gitrepo"
	"github.com/drainboard/drainboard/pkg/spelling"
)

// targetName stays clear of drainboard/, under which landing mode leave keeps each card's branch.
const targetName = "drainboard-work"

//go:embed plan.yaml.tmpl
var planTemplate string

var (
	notKey = regexp.MustCompile(`[^\pL\pM\pN_]+`)
	// plainScalar matches text that YAML reads as it stands.
	plainScalar = regexp.MustCompile(`^[\pL./][\pL\pN ./_=&"'$^-]*[\pL\pN./"'_-]$`)
)

// Options are the user's choices. Each that is empty is found out.
type Options struct {
	Board string
	// Agent holds a kind, a command, or both.
	Agent *v1.Agent
}

// Propose makes a plan for the repository that holds a folder, and returns the folder in which it belongs.
func Propose(ctx context.Context, dir string, options Options) (plan *v1.Plan, root string, err error) {
	git := gitrepo.Git{Dir: dir}
	// This fails on a detached HEAD, and Inspect then finds the default branch.
	current, _ := git.Run(ctx, "branch", "--show-current")
	info, err := gitrepo.Inspect(ctx, &v1.Workspace{Repository: dir, Target: current})
	if err != nil {
		return nil, "", err
	}
	workspace := toolchainOf(os.DirFS(info.Root))
	workspace.Repository, workspace.Base = ".", info.Target
	if workspace.Target, err = unusedBranch(ctx, git); err != nil {
		return nil, "", err
	}
	if options.Board == "" {
		options.Board = keyOf(filepath.Base(info.Root))
	}
	return &v1.Plan{Workspace: workspace, Agents: agentsFor(options), Board: &v1.Board{Key: options.Board}}, info.Root, nil
}

// Render writes what Propose chose as commented YAML, with an example card.
func Render(plan *v1.Plan) (string, error) {
	t, err := template.New("plan").Funcs(template.FuncMap{"text": scalar, "join": strings.Join, "word": spelling.Word}).Parse(planTemplate)
	var text strings.Builder
	if err == nil {
		err = t.Execute(&text, plan)
	}
	return text.String(), err
}

func scalar(text string) string {
	if plainScalar.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

func keyOf(folder string) string {
	const longest = 60
	key := strings.Trim(fmt.Sprintf("%.*s", longest, notKey.ReplaceAllString(strings.ToLower(folder), "-")), "-_")
	if key == "" {
		return "board"
	}
	return key
}

func unusedBranch(ctx context.Context, git gitrepo.Git) (string, error) {
	name := targetName
	for n := 2; ; n++ {
		if taken, err := git.Run(ctx, "for-each-ref", "--count=1", "refs/heads/"+name); err != nil || taken == "" {
			return name, err
		}
		name = fmt.Sprintf("%s-%d", targetName, n)
	}
}
