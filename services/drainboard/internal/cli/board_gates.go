package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

const gateForms = "check:COMMAND, evidence:COMMAND, judge:AGENT or human:NAME"

// gateFlags binds the two flags that list a column's gates. They add to one list, in the order typed.
func (a *app) gateFlags(flags *fields, column *v1.Column) {
	c := flags.command
	c.Flags().Func("gate", "a `GATE` by which a card leaves: "+gateForms+" (repeatable, in order)", func(text string) error {
		if flags.give("gates"); text == "" {
			return nil
		}
		gate, err := parseGate(text)
		column.Gates = append(column.Gates, gate)
		return err
	})
	c.Flags().Func("gates", "short for --gate human:NAME with each of these `NAMES`", func(names string) error {
		flags.give("gates")
		for _, name := range splitKeys(names) {
			column.Gates = append(column.Gates, &v1.Gate{Kind: &v1.Gate_Human{Human: name}})
		}
		return nil
	})
	completeFlag(c, "gate", a.gateChoices)
}

// parseGate reads KIND:VALUE, as a plan spells a gate.
func parseGate(text string) (*v1.Gate, error) {
	gate := &v1.Gate{}
	kind, value, _ := strings.Cut(text, ":")
	field := gate.ProtoReflect().Descriptor().Fields().ByName(protoreflect.Name(strings.TrimSpace(kind)))
	if value = strings.TrimSpace(value); field == nil || value == "" {
		return nil, fmt.Errorf("write %s", gateForms)
	}
	gate.ProtoReflect().Set(field, protoreflect.ValueOfString(value))
	return gate, nil
}

func (a *app) gateChoices(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	name, isJudge := strings.CutPrefix(typed, "judge:")
	if !isJudge {
		return []string{"check:", "evidence:", "judge:", "human:"}, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	agents, directive := a.agentNames(command, args, name)
	return namesOf(agents, func(agent string) string { return "judge:" + agent }), directive
}
