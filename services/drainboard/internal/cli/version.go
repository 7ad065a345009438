package cli

import (
	"cmp"
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"
)

func (a *app) versionCommand() *cobra.Command {
	return command("version", "Print this program's version", func(context.Context, []string) error {
		return a.show("drainboard "+version()+"\n", &structpb.Struct{Fields: map[string]*structpb.Value{"version": structpb.NewStringValue(version())}})
	})
}

// version is what the Go toolchain stamped: a tag, or one made from the commit.
func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "unknown"
	}
	return cmp.Or(info.Main.Version, "unknown")
}
