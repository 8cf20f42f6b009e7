package rest

import (
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/chaintool-go/chaintool/action"
)

const componentPrefix = "#/components/schemas/"

// components names the schemas of a document. A nested type keeps its Go name, with its
// package's name before it if that is taken.
type components struct {
	registry huma.Registry
	names    map[reflect.Type]string
	taken    map[string]bool
}

func newComponents(actions []*action.Action) *components {
	c := &components{names: map[reflect.Type]string{}, taken: map[string]bool{}}
	for _, a := range actions {
		c.taken[pascal(a.Name)+"Input"], c.taken[pascal(a.Name)+"Output"] = true, true
	}
	c.registry = huma.NewMapRegistry(componentPrefix, c.name)
	return c
}

func (c *components) name(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name := huma.DefaultSchemaNamer(t, hint)
	if t.Kind() != reflect.Struct {
		return name
	}
	if known, ok := c.names[t]; ok {
		return known
	}
	for c.taken[name] {
		name = pascal(path.Base(t.PkgPath())) + name
	}
	c.names[t], c.taken[name] = name, true
	return name
}

func pascal(name string) string {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' || r == '-' }) {
		b.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return b.String()
}

// input adds the very schema that MCP advertises and calls are checked against.
func (c *components) input(a *action.Action) (*huma.Schema, error) {
	schema := &huma.Schema{}
	data, err := json.Marshal(a.Schema())
	if err == nil {
		err = json.Unmarshal(data, schema)
	}
	name := pascal(a.Name) + "Input"
	c.registry.Map()[name] = schema
	return &huma.Schema{Ref: componentPrefix + name}, err
}

func (c *components) output(a *action.Action) *huma.Schema {
	return c.named(pascal(a.Name)+"Output", a.Output)
}

func (c *components) named(name string, t reflect.Type) *huma.Schema {
	all := c.registry.Map()
	all[name] = huma.SchemaFromType(c.registry, t)
	relax(all[name])
	dropRequired(all[name], t, false)
	for t, nested := range c.names {
		relax(all[nested])
		dropRequired(all[nested], t, false)
	}
	return &huma.Schema{Ref: componentPrefix + name}
}

// relax fits a generated schema to outputs: they may gain fields, and their arrays are not null.
func relax(s *huma.Schema) {
	if s == nil {
		return
	}
	if s.Type == huma.TypeArray {
		s.Nullable = false
	}
	if values, ok := s.AdditionalProperties.(*huma.Schema); ok {
		relax(values)
	} else {
		s.AdditionalProperties = nil
	}
	relax(s.Items)
	for _, property := range s.Properties {
		relax(property)
	}
}

// dropRequired makes optional the fields that t gets from an embedded pointer tagged omitempty.
func dropRequired(s *huma.Schema, t reflect.Type, optional bool) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if s == nil || t.Kind() != reflect.Struct {
		return
	}
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" {
			dropRequired(s, field.Type, optional || strings.Contains(options, "omit"))
		} else if optional {
			s.Required = slices.DeleteFunc(s.Required, func(required string) bool { return required == name })
		}
	}
}
