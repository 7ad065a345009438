package planfile

import (
	"fmt"

	"github.com/goccy/go-yaml/ast"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// layers hands over a mapping's own entries, and then those of each mapping that it merges in with <<.
func (d *decoder) layers(mapping *ast.MappingNode, path string, read func([]*ast.MappingValueNode)) {
	var own []*ast.MappingValueNode
	var merged []ast.Node
	for _, entry := range mapping.Values {
		if entry.Key.IsMergeKey() {
			merged = append(merged, items(d.resolve(entry.Value, path))...)
		} else {
			own = append(own, entry)
		}
	}
	read(own)
	for _, node := range merged {
		switch source := d.resolve(node, path).(type) {
		case nil:
		case *ast.MappingNode:
			d.layers(source, path, read)
		default:
			d.reject(node, path, "<< must name a set of fields")
		}
	}
}

// byName fills a field that maps names to values.
func (d *decoder) byName(values protoreflect.Map, field protoreflect.FieldDescriptor, node ast.Node, path string) {
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		d.reject(node, path, fmt.Sprintf("expected entries such as \"NAME: ...\", and found %s", describe(node)))
		return
	}
	d.layers(mapping, path, func(entries []*ast.MappingValueNode) {
		seen := map[string]int{}
		for _, entry := range entries {
			name, _ := scalarText(d.resolve(entry.Key, path))
			key, at := protoreflect.ValueOfString(name).MapKey(), fmt.Sprintf("%s[%q]", path, name)
			if seen[name] != 0 {
				d.file.add(lineOf(entry.Key), path, fmt.Sprintf("duplicate name %q: it is already set on line %d", name, seen[name]))
			} else if seen[name] = lineOf(entry.Key); !values.Has(key) {
				d.file.lines[at] = seen[name]
				values.Set(key, d.element(values.NewValue(), field.MapValue(), entry.Value, at))
			}
		}
	})
}
