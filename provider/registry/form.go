package registry

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
)

// A loaded action's own fields. Functions often have parameters named from and value.
const (
	fromField   = "txFrom"
	valueField  = "txValue"
	keyField    = "idempotencyKey"
	beforeField = "before"
)

const (
	// Below maxSchemaDepth, a value is JSON text, since clients limit a schema's nesting.
	maxSchemaDepth = 3
	maxFieldLength = 64
)

// form is the input of a loaded action: a field for each parameter.
type form struct {
	schema *jsonschema.Schema
	fields []string
	// loneString is the name of the only parameter, if that is a string.
	loneString string
}

// formOf takes the schema of before from use_chaintool.
func formOf(entry abi.Entry, effect action.Effect, before *jsonschema.Schema) form {
	f := form{schema: object()}
	if len(entry.Inputs) == 1 && entry.Inputs[0].Type == "string" {
		f.loneString = entry.Inputs[0].Name
	}
	taken := func(p abi.Param) bool {
		return slices.Contains([]string{fromField, valueField, keyField, beforeField}, p.Name)
	}
	byName := namedApart(entry.Inputs) && !slices.ContainsFunc(entry.Inputs, taken)
	for i, param := range entry.Inputs {
		name, schema := param.Name, schemaOf(param, 0)
		if !byName {
			name, schema.Description = "arg"+strconv.Itoa(i), strings.TrimSpace(param.Name+" "+schema.Description)
		}
		f.fields = append(f.fields, name)
		add(f.schema, name, schema, true)
	}
	if effect != action.Signs {
		add(f.schema, fromField, &jsonschema.Schema{Type: "string", Description: "the caller, if not the default account"}, false)
	} else {
		add(f.schema, keyField, &jsonschema.Schema{Type: "string", Description: "new for each write, the same on a retry"}, true)
	}
	if entry.StateMutability == abi.Payable {
		add(f.schema, valueField, &jsonschema.Schema{Type: "string", Description: `coin to send, with its unit: "0.1 ether"`}, false)
	}
	if effect != action.ReadOnly {
		add(f.schema, beforeField, before, false)
	}
	return f
}

// arguments reads normalised input.
func (f form) arguments(input map[string]any) (Arguments, error) {
	var a Arguments
	a.From, _ = input[fromField].(string)
	a.Value, _ = input[valueField].(string)
	a.IdempotencyKey, _ = input[keyField].(string)
	if before, given := input[beforeField]; given {
		encoded, err := json.Marshal(before)
		if err == nil {
			err = json.Unmarshal(encoded, &a.Before)
		}
		if err != nil {
			return a, err
		}
	}
	for _, field := range f.fields {
		value := input[field]
		if text, _ := value.(string); f.loneString != "" && strings.HasPrefix(strings.TrimSpace(text), "{") {
			value = map[string]any{f.loneString: text} // or it could be read as all arguments, by name
		}
		arg, isText := value.(string)
		if !isText {
			encoded, err := json.Marshal(value)
			if err != nil {
				return a, err
			}
			arg = string(encoded)
		}
		a.ToolArgs = append(a.ToolArgs, arg)
	}
	return a, nil
}

func schemaOf(param abi.Param, depth int) *jsonschema.Schema {
	elem, isArray := param.Elem()
	switch {
	case isArray && depth < maxSchemaDepth:
		return &jsonschema.Schema{Type: "array", Items: schemaOf(elem, depth+1), Description: param.Canonical()}
	case param.Type == "tuple" && depth < maxSchemaDepth && namedApart(param.Components):
		tuple := object()
		for _, component := range param.Components {
			add(tuple, component.Name, schemaOf(component, depth+1), true)
		}
		return tuple
	case isArray || param.Type == "tuple":
		return &jsonschema.Schema{Type: "string", Description: param.Canonical() + " as JSON"}
	case param.Type == "bool":
		return &jsonschema.Schema{Type: "boolean"}
	case strings.HasPrefix(param.Type, "uint"):
		return &jsonschema.Schema{Type: "string", Description: param.Type + ": digits (base units), or an amount with its unit"}
	case strings.HasPrefix(param.Type, "bytes"):
		return &jsonschema.Schema{Type: "string", Description: param.Type + " in 0x hex"}
	default:
		return &jsonschema.Schema{Type: "string", Description: param.Type}
	}
}

func object() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}
}

func add(object *jsonschema.Schema, name string, property *jsonschema.Schema, required bool) {
	object.Properties[name], object.PropertyOrder = property, append(object.PropertyOrder, name)
	if required {
		object.Required = append(object.Required, name)
	}
}

// fitsAsField reports whether every client takes an identifier as a property's name.
func fitsAsField(name string) bool {
	return name != "" && len(name) <= maxFieldLength && !strings.Contains(name, "$") && !strings.HasPrefix(name, "__")
}

func namedApart(params []abi.Param) bool {
	seen := map[string]bool{}
	for _, param := range params {
		if !fitsAsField(param.Name) || seen[param.Name] {
			return false
		}
		seen[param.Name] = true
	}
	return true
}
