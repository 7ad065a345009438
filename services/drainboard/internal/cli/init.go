package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/spelling"
	"github.com/drainboard/drainboard/services/drainboard/internal/doctor"
	"github.com/drainboard/drainboard/services/drainboard/internal/planfile"
	"github.com/drainboard/drainboard/services/drainboard/internal/starter"
)

func (a *app) initCommand() *cobra.Command {
	agent := &v1.Agent{}
	c := command("init", "Write a commented drainboard.yaml for this repository", func(ctx context.Context, _ []string) error {
		dir, err := planfile.Repository(".", "")
		if err != nil {
			return err
		}
		plan, root, err := starter.Propose(ctx, dir, starter.Options{Board: a.boardFlag, Agent: agent})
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
		return a.show(a.screen().Starter(path, written, doctor.Confinement(written.GetWorkspace(), thisMachine(ctx)...)), written)
	})
	flags := bind(c, agent)
	flags.flag("agent", "kind", "the agent's `KIND`, if not that of the first program found on PATH")
	flags.flag("command", "command", "the agent's shell `COMMAND`, for the kinds command and acp")
	c.PreRunE = func(*cobra.Command, []string) error { return checkFirstAgent(agent) }
	return c
}

// checkFirstAgent refuses flags that would make a plan which cannot be applied.
func checkFirstAgent(agent *v1.Agent) error {
	kind := agent.GetKind()
	switch commandless := kind == v1.AgentKind_AGENT_KIND_EXTERNAL || slices.Contains(starter.KnownKinds(), kind); {
	case commandless && agent.GetCommand() != "":
		return fmt.Errorf("an agent of kind %s has no command: leave out --command, or --agent", spelling.Word(kind))
	case !commandless && kind != v1.AgentKind_AGENT_KIND_UNSPECIFIED && agent.GetCommand() == "":
		return fmt.Errorf("an agent of kind %s needs --command", spelling.Word(kind))
	}
	return nil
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
