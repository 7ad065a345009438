package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func (a *app) capabilityCommand() *cobra.Command {
	list := a.onServer("list", "List capabilities, with the agents that hold them", func(ctx context.Context, _ []string) error {
		list, err := a.api().ListCapabilities(ctx, &v1.ListCapabilitiesRequest{})
		if err != nil {
			return err
		}
		return a.show(a.screen().Capabilities(list.GetCapabilities()), list)
	})
	remove := a.onServer("remove NAME", "Remove a capability's record; agents go on holding it", func(ctx context.Context, args []string) error {
		capability, err := a.api().DeleteCapability(ctx, &v1.DeleteCapabilityRequest{Name: args[0]})
		if err != nil {
			return err
		}
		return a.show(fmt.Sprintf("Removed the record of capability %s.\n", capability.GetName()), capability)
	})
	return group("capability", "Describe what agents can do", list, a.capabilitySetCommand(), completeArgs(remove, a.capabilityNames))
}

func (a *app) capabilitySetCommand() *cobra.Command {
	var flags *fields
	c := a.onServer("set NAME", "Create or change a capability's record", func(ctx context.Context, args []string) error {
		list, err := a.api().ListCapabilities(ctx, &v1.ListCapabilitiesRequest{})
		if err != nil {
			return err
		}
		capability := cmp.Or(named(list.GetCapabilities(), (*v1.Capability).GetName, args[0]), &v1.Capability{Name: args[0]})
		flags.copyTo(capability)
		if capability, err = a.api().SaveCapability(ctx, &v1.SaveCapabilityRequest{Capability: capability}); err != nil {
			return err
		}
		return a.show(a.screen().Capabilities([]*v1.Capability{capability}), capability)
	})
	c.Long = c.Short + onlyGivenFields
	flags = bind(c, &v1.Capability{})
	flags.flag("description", "description", "what it means, in `WORDS`")
	flags.flag("example", "examples", "an example of `WORK` that needs it (repeatable)")
	return completeArgs(c, a.capabilityNames)
}

func (a *app) labelCommand() *cobra.Command {
	list := a.onServer("list", "List labels", func(ctx context.Context, _ []string) error {
		list, err := a.api().ListLabels(ctx, &v1.ListLabelsRequest{})
		if err != nil {
			return err
		}
		return a.show(a.screen().Labels(list.GetLabels()), list)
	})
	remove := a.onServer("remove ID", "Remove a label that no card has", func(ctx context.Context, args []string) error {
		label, err := a.api().DeleteLabel(ctx, &v1.DeleteLabelRequest{Id: args[0]})
		if err != nil {
			return err
		}
		return a.show(fmt.Sprintf("Removed label %s.\n", label.GetId()), label)
	})
	return group("label", "Keep the labels that cards can have", list, a.labelSetCommand(), completeArgs(remove, a.labelIDs))
}

func (a *app) labelSetCommand() *cobra.Command {
	var flags *fields
	c := a.onServer("set ID", "Create or change a label", func(ctx context.Context, args []string) error {
		list, err := a.api().ListLabels(ctx, &v1.ListLabelsRequest{})
		if err != nil {
			return err
		}
		label := cmp.Or(named(list.GetLabels(), (*v1.Label).GetId, args[0]), &v1.Label{Id: args[0]})
		flags.copyTo(label)
		if label, err = a.api().SaveLabel(ctx, &v1.SaveLabelRequest{Label: label}); err != nil {
			return err
		}
		return a.show(a.screen().Labels([]*v1.Label{label}), label)
	})
	c.Long = c.Short + onlyGivenFields
	flags = bind(c, &v1.Label{})
	flags.flag("name", "name", "its `NAME` (default: the id)")
	flags.flag("color", "color", "its `COLOR`, as '#rrggbb'")
	return completeArgs(c, a.labelIDs)
}
