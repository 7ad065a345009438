// Package cli is the drainboard command. It turns words into API calls and answers into text, and holds
// no rule of the model.
package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// Main runs the command that args name, and returns its exit status. The extra commands are listed
// beside the CLI's own, and handle their own signals.
func Main(ctx context.Context, args []string, extra ...*cobra.Command) int {
	root := &cobra.Command{Use: "drainboard", SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(extra...)
	root.SetArgs(args)
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "drainboard:", err)
		return 1
	}
	return 0
}
