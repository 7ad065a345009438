package cli

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/drainboard/internal/checkout"
)

// ending sends one of the five endings of a run, which may cite a commit.
type ending func(ctx context.Context, run, commit string) (*v1.Run, error)

func (a *app) workCompleteCommand() *cobra.Command {
	request := &v1.CompleteRunRequest{Handoff: &structpb.Struct{}}
	flags := a.endingCommand("complete", "Say that the work is done", request, func(ctx context.Context, run, commit string) (*v1.Run, error) {
		request.Board, request.Run, request.Commit = a.board, run, commit
		return a.api().CompleteRun(ctx, request)
	})
	resultFlags(flags, request.GetHandoff())
	flags.flag("verdict", "verdict", "when it reviews, its `VERDICT`: pass, changes")
	flags.flag("finding", "findings", "one thing that it wants changed, in `WORDS` (repeatable)")
	completeFlag(flags.command, "verdict", cobra.FixedCompletions([]string{"pass", "changes"}, cobra.ShellCompDirectiveNoFileComp))
	return flags.command
}

func (a *app) workSubmitCommand() *cobra.Command {
	request := &v1.SubmitRunRequest{Handoff: &structpb.Struct{}}
	flags := a.endingCommand("submit", "Say that the work is done, and that a person is to review it", request, func(ctx context.Context, run, commit string) (*v1.Run, error) {
		request.Board, request.Run, request.Commit = a.board, run, commit
		return a.api().SubmitRun(ctx, request)
	})
	resultFlags(flags, request.GetHandoff())
	return flags.command
}

func (a *app) workBlockCommand() *cobra.Command {
	request := &v1.BlockRunRequest{}
	flags := a.endingCommand("block", "Park the card until a person answers; no attempt is spent", request, func(ctx context.Context, run, commit string) (*v1.Run, error) {
		request.Board, request.Run, request.Commit = a.board, run, commit
		return a.api().BlockRun(ctx, request)
	})
	flags.flag("reason", "reason", "the question, or what is missing, in `WORDS`")
	flags.flag("kind", "kind", "the `KIND` of thing that it needs, if one fits")
	require(flags.command, "reason")
	return flags.command
}

func (a *app) workFailCommand() *cobra.Command {
	request := &v1.FailRunRequest{}
	flags := a.endingCommand("fail", "Say that the agent could not do the work; an attempt is spent", request, func(ctx context.Context, run, commit string) (*v1.Run, error) {
		request.Board, request.Run, request.Commit = a.board, run, commit
		return a.api().FailRun(ctx, request)
	})
	flags.flag("reason", "reason", "why, in `WORDS` that the next run is given")
	require(flags.command, "reason")
	return flags.command
}

func (a *app) workReleaseCommand() *cobra.Command {
	request := &v1.ReleaseRunRequest{}
	flags := a.endingCommand("release", "Give the card back; no attempt is spent", request, func(ctx context.Context, run, commit string) (*v1.Run, error) {
		request.Board, request.Run, request.Commit = a.board, run, commit
		return a.api().ReleaseRun(ctx, request)
	})
	flags.flag("reason", "reason", "why, in `WORDS`")
	return flags.command
}

// endingCommand makes the command for an ending, and returns its flags, which are bound to the request.
func (a *app) endingCommand(name, short string, request proto.Message, end ending) *fields {
	var revision string
	c := a.onRun(name+" [RUN]", short, func(ctx context.Context, id string, _ []string) error {
		if revision != "" {
			revision = cmp.Or(checkout.Resolve(ctx, ".", revision), revision)
		}
		run, err := end(ctx, id, revision)
		if err != nil {
			return err
		}
		return a.show(a.screen().Ending(run), run)
	})
	c.Flags().StringVar(&revision, "commit", "", "the pushed commit with the work: its full id, or a `REV` such as HEAD")
	return bind(c, request)
}

// resultFlags are those of an ending that says what was done.
func resultFlags(flags *fields, handoff *structpb.Struct) {
	handoff.Fields = map[string]*structpb.Value{}
	flags.flag("summary", "summary", "what it did, in `WORDS`")
	flags.command.Flags().Func("handoff", "text for the next run, as `KEY=VALUE` (repeatable)", func(pair string) error {
		key, value, found := strings.Cut(pair, "=")
		if !found || key == "" {
			return errors.New("write it as KEY=VALUE")
		}
		handoff.Fields[key] = structpb.NewStringValue(value)
		return nil
	})
	flags.command.Flags().Func("handoff-json", "values of any type for the next run, as a JSON `OBJECT`", func(text string) error {
		var object structpb.Struct
		if object.UnmarshalJSON([]byte(text)) != nil {
			return errors.New(`write it as a JSON object, such as {"files": ["a.go"]}`)
		}
		maps.Copy(handoff.GetFields(), object.GetFields())
		return nil
	})
}
