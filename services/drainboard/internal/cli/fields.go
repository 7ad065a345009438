package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/drainboard/drainboard/pkg/spelling"
)

// onlyGivenFields ends the help of a command that edits.
const onlyGivenFields = ".\nOnly the fields that are given change. A list is replaced whole, and an empty value clears it."

// fields binds a command's flags to the fields of a message, and remembers which were given.
type fields struct {
	command *cobra.Command
	message proto.Message
	given   []string
}

func bind(command *cobra.Command, message proto.Message) *fields {
	return &fields{command: command, message: message}
}

// flag binds a flag to the field at a path such as workspace.check. For a list it may be repeated.
// An empty value clears the field.
func (f *fields) flag(name, path, usage string) *fieldFlag {
	value := f.at(path)
	if enum := value.field.Enum(); enum != nil {
		usage += ": " + strings.Join(spelling.Words(enum), ", ")
		defer completeFlag(f.command, name, cobra.FixedCompletions(spelling.Words(enum), cobra.ShellCompDirectiveNoFileComp))
	}
	flag := f.command.Flags().VarPF(value, name, "", usage)
	if value.field.Kind() == protoreflect.BoolKind {
		flag.NoOptDefVal = "true"
	}
	return value
}

func (f *fields) at(path string) *fieldFlag {
	_, field := walk(f.message.ProtoReflect().New(), path)
	return &fieldFlag{fields: f, path: path, field: field}
}

// keys binds a flag to a list of names, which may also be separated by commas.
func (f *fields) keys(name, path, usage string) {
	f.flag(name, path, usage).commas = true
}

func (f *fields) give(path string) {
	if !slices.Contains(f.given, path) {
		f.given = append(f.given, path)
	}
}

// mask names the fields that were given, but for the etag, which is a condition and not a change.
func (f *fields) mask() (*fieldmaskpb.FieldMask, error) {
	paths := slices.DeleteFunc(slices.Clone(f.given), func(path string) bool { return path == "etag" })
	if len(paths) == 0 {
		return nil, invalid("nothing to change: `%s --help` lists the flags", f.command.CommandPath())
	}
	return &fieldmaskpb.FieldMask{Paths: paths}, nil
}

// copyTo gives another message the fields that were given. A nested message that this leaves empty is removed.
func (f *fields) copyTo(message proto.Message) {
	for _, path := range f.given {
		copyPath(message.ProtoReflect(), f.message.ProtoReflect(), path)
	}
}

func copyPath(to, from protoreflect.Message, path string) {
	name, rest, nested := strings.Cut(path, ".")
	field := to.Descriptor().Fields().ByName(protoreflect.Name(name))
	switch {
	case nested:
		inner := to.Mutable(field).Message()
		if copyPath(inner, from.Get(field).Message(), rest); proto.Size(inner.Interface()) == 0 {
			to.Clear(field)
		}
	case from.Has(field):
		to.Set(field, from.Get(field))
	default:
		to.Clear(field)
	}
}

// require makes cobra refuse a command without these flags.
func require(command *cobra.Command, flags ...string) {
	for _, name := range flags {
		must(command.MarkFlagRequired(name))
	}
}

// must is for errors in how the commands are declared, which any run of the program would meet.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

type fieldFlag struct {
	*fields
	path   string
	field  protoreflect.FieldDescriptor
	commas bool
}

func (f *fieldFlag) Type() string { return spelling.Kind(f.field) }

// String is the default, in the form that help leaves out.
func (f *fieldFlag) String() string { return "" }

func (f *fieldFlag) Set(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("it is not UTF-8 text")
	}
	f.give(f.path)
	holder, _ := walk(f.message.ProtoReflect(), f.path)
	if text == "" {
		holder.Clear(f.field)
		return nil
	}
	texts := []string{text}
	if f.commas {
		texts = splitKeys(text)
	}
	for _, text := range texts {
		value, err := spelling.Parse(f.field, text)
		switch {
		case err != nil:
			return err
		case f.field.IsList():
			holder.Mutable(f.field).List().Append(value)
		default:
			holder.Set(f.field, value)
		}
	}
	return nil
}

// walk returns the field at a path and the message that holds it, making messages on the way.
func walk(message protoreflect.Message, path string) (protoreflect.Message, protoreflect.FieldDescriptor) {
	name, rest, nested := strings.Cut(path, ".")
	field := message.Descriptor().Fields().ByName(protoreflect.Name(name))
	if field == nil {
		must(fmt.Errorf("%s has no field %s", message.Descriptor().FullName(), name))
	}
	if nested {
		return walk(message.Mutable(field).Message(), rest)
	}
	return message, field
}

func splitKeys(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }
