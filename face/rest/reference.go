package rest

import (
	"bytes"
	_ "embed"
	"encoding/json"
	html "html/template"
	"maps"
	"net/url"
	"slices"
	"strings"
	"text/template"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/internal/glossary"
	"github.com/chaintool-go/chaintool/fault"
)

var (
	//go:embed templates/docs.html
	docsTemplate string
	//go:embed templates/llms.txt
	llmsTemplate string
	//go:embed templates/actions.md
	markdownTemplate string
)

// reference is a kit as the docs page, llms.txt and the Markdown page describe it.
type reference struct {
	Options
	About    string
	Actions  []referenceAction
	Statuses []referenceStatus
}

type referenceAction struct {
	action.Spec
	Provider, Effect string
	DefaultTool      bool
	// Query is the example as a GET request's query, if the action takes GET.
	Query   string
	Get     bool
	Inputs  []referenceField
	Outputs []string
}

type referenceField struct {
	Name, Type, Description string
	Required                bool
}

type referenceStatus struct {
	Status int
	Codes  string
}

func describe(kit *action.Kit, opts Options) reference {
	ref := reference{Options: opts, About: about}
	schemas, tools := newComponents(kit.Actions()), kit.Tools()
	for _, p := range kit.Providers() {
		for _, a := range p.Actions {
			ref.Actions = append(ref.Actions, referenceAction{
				Spec: a.Spec, Provider: p.Name, Effect: effectNames[a.Effect], DefaultTool: slices.Contains(tools, a),
				Get: gettable(a), Query: exampleQuery(a).Encode(),
				Inputs: inputFields(a), Outputs: outputFields(schemas.registry.SchemaFromRef(schemas.output(a).Ref)),
			})
		}
	}
	for _, row := range statuses {
		ref.Statuses = append(ref.Statuses, referenceStatus{row.status, joinCodes(row.codes)})
	}
	return ref
}

func inputFields(a *action.Action) []referenceField {
	var fields []referenceField
	for _, name := range a.Fields() {
		s := a.Schema().Properties[name]
		fields = append(fields, referenceField{name, typeName(s), glossary.Meaning(a, name), slices.Contains(a.Schema().Required, name)})
	}
	return fields
}

// typeName writes a schema as briefly as TypeScript would: string[], {asset, amount}[].
func typeName(s *jsonschema.Schema) string {
	switch {
	case s == nil || s.Type == "":
		return "any"
	case s.Type == "array":
		return typeName(s.Items) + "[]"
	case len(s.PropertyOrder) == 0:
		return s.Type
	}
	fields := slices.Clone(s.PropertyOrder)
	for i, name := range fields {
		if !slices.Contains(s.Required, name) {
			fields[i] += "?"
		}
		if t := typeName(s.Properties[name]); t != "string" {
			fields[i] += ": " + t
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func outputFields(s *huma.Schema) []string {
	fields := slices.Clone(s.Required)
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if !slices.Contains(s.Required, name) {
			fields = append(fields, name+"?")
		}
	}
	return fields
}

// exampleQuery returns the action's example with each value as text.
func exampleQuery(a *action.Action) url.Values {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(a.Example), &fields) // an action need not have one
	query := url.Values{}
	for name, raw := range fields {
		var value string
		if json.Unmarshal(raw, &value) != nil {
			value = string(raw)
		}
		query.Set(name, value)
	}
	return query
}

func joinCodes(codes []fault.Code) string {
	names := make([]string, len(codes))
	for i, code := range codes {
		names[i] = string(code)
	}
	return strings.Join(names, ", ")
}

func docsPage(kit *action.Kit, opts Options) ([]byte, error) {
	// Query is percent-encoded already.
	link := func(a referenceAction) html.URL { return html.URL("v1/" + a.Name + "?" + a.Query) }
	var b bytes.Buffer
	err := html.Must(html.New("").Funcs(html.FuncMap{"link": link}).Parse(docsTemplate)).Execute(&b, describe(kit, opts))
	return b.Bytes(), err
}

func llmsText(kit *action.Kit, opts Options) ([]byte, error) {
	return render(llmsTemplate, describe(kit, opts))
}

// Markdown returns the reference page of a kit's actions.
func Markdown(kit *action.Kit) ([]byte, error) {
	return render(markdownTemplate, describe(kit, Options{}))
}

func render(source string, ref reference) ([]byte, error) {
	funcs := template.FuncMap{"join": strings.Join, "cell": strings.NewReplacer("|", `\|`, "\n", " ").Replace}
	var b bytes.Buffer
	err := template.Must(template.New("").Funcs(funcs).Parse(source)).Execute(&b, ref)
	return b.Bytes(), err
}
