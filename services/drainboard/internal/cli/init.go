package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/drainboard/drainboard/services/drainboard/internal/planfile"
	"github.com/drainboard/drainboard/services/drainboard/internal/starter"
)

func (a *app) initCommand() *cobra.Command {
	var agent string
	c := command("init", "Write a commented drainboard.yaml for this repository", func(ctx context.Context, _ []string) error {
		dir, err := planfile.Repository(".", "")
		if err != nil {
			return err
		}
		plan, root, err := starter.Propose(ctx, dir, starter.Options{Board: a.boardFlag, AgentCommand: agent})
		if err != nil {
			return err
		}
		text, err := starter.Render(plan)
		if err != nil {
			return err
		}
		path, err := filepath.Rel(dir, filepath.Join(root, planfile.DefaultName))
		if err != nil {
			return err
		}
		if err := createFile(path, text); err != nil {
			return err
		}
		written := planfile.Parse(path, []byte(text)).Plan
		return a.show(a.screen().Starter(path, written), written)
	})
	c.Flags().StringVar(&agent, "agent", "", "the agent's shell `COMMAND` (default: claude, codex, gemini or opencode, if one is on PATH)")
	return c
}

func createFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, os.ErrExist) {
		return fmt.Errorf("%s already exists, and is left as it is: edit it, or remove it to start again", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
