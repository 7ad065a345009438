package cli

import (
	"context"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/drainboard/drainboard/services/drainboard/internal/view"
	"github.com/drainboard/drainboard/services/lanemanager"
)

func (a *app) promptTemplateCommand() *cobra.Command {
	return command("prompt-template", "Print the built-in template of the prompt, to start your own from", func(context.Context, []string) (err error) {
		text := lanemanager.PromptTemplate()
		if a.json {
			if text, err = view.JSONLine(wrapperspb.String(text)); err != nil {
				return err
			}
		}
		_, err = a.stdout.WriteString(text)
		return err
	})
}
