package rest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
)

const about = "Use any contract on any EVM chain, verified or not, without holding the user's keys. " +
	"Each action is POST /v1/ACTION with its input as JSON. One that changes nothing also takes GET, with its input in the query. " +
	`A failure is {"error":{"code","message","next"}}. Integers that can pass 2^53 are decimal strings.`

// effectNames are the values of x-effect.
var effectNames = [...]string{action.ReadOnly: "read", action.Prepares: "prepare", action.Stores: "store", action.Signs: "sign"}

// OpenAPI returns the OpenAPI 3.1 document of a kit. The schemas of action some_name are the
// components SomeNameInput and SomeNameOutput.
func OpenAPI(kit *action.Kit, opts Options) ([]byte, error) {
	schemas := newComponents(kit.Actions())
	doc := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "chaintool", Version: cmp.Or(opts.Version, "dev"), Description: about,
			License: &huma.License{Name: "MIT", Identifier: "MIT"},
		},
		Components: &huma.Components{
			Schemas:         schemas.registry,
			Responses:       map[string]*huma.Response{"Failure": failureResponse(schemas)},
			SecuritySchemes: map[string]*huma.SecurityScheme{"apiKey": {Type: "http", Scheme: "bearer"}},
		},
		Security: []map[string][]string{{"apiKey": {}}},
	}
	if !opts.Keyed {
		doc.Security = append(doc.Security, map[string][]string{})
	}
	tools := kit.Tools()
	for _, p := range kit.Providers() {
		if !slices.ContainsFunc(doc.Tags, func(tag *huma.Tag) bool { return tag.Name == p.Name }) {
			doc.Tags = append(doc.Tags, &huma.Tag{Name: p.Name, Description: p.Description})
		}
		for _, a := range p.Actions {
			input, err := schemas.input(a)
			if err != nil {
				return nil, err
			}
			post := operation(a, p.Name, input, schemas.output(a))
			post.Extensions = map[string]any{"x-effect": effectNames[a.Effect], "x-default-tool": slices.Contains(tools, a)}
			doc.AddOperation(post)
			if gettable(a) {
				doc.AddOperation(byGet(post, a, schemas.registry.SchemaFromRef(input.Ref)))
			}
		}
	}
	return json.MarshalIndent(doc, "", "  ")
}

func jsonContent(schema *huma.Schema, example any) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{"application/json": {Schema: schema, Example: example}}
}

func failureResponse(schemas *components) *huma.Response {
	description := "A failure. Statuses and their codes:"
	var codes []any
	for _, row := range statuses {
		description += fmt.Sprintf("\n- %d: %s", row.status, joinCodes(row.codes))
		for _, code := range row.codes {
			codes = append(codes, code)
		}
	}
	envelope := schemas.named("ErrorEnvelope", reflect.TypeFor[fault.Envelope]())
	schemas.registry.Map()["Error"].Properties["code"].Enum = codes
	example := fault.Envelope{Error: fault.New(fault.UnknownAction, "Did you mean simulate?", `there is no action "simulat"`)}
	return &huma.Response{Description: description, Content: jsonContent(envelope, example)}
}

func operation(a *action.Action, tag string, input, output *huma.Schema) *huma.Operation {
	var example any
	if a.Example != "" {
		example = json.RawMessage(a.Example)
	}
	return &huma.Operation{
		Method: http.MethodPost, Path: Prefix + a.Name, OperationID: a.Name,
		Summary: a.Title, Description: a.Description, Tags: []string{tag},
		RequestBody: &huma.RequestBody{Required: true, Content: jsonContent(input, example)},
		Responses: map[string]*huma.Response{
			"200":     {Description: "The result.", Content: jsonContent(output, nil)},
			"default": {Ref: "#/components/responses/Failure"},
		},
	}
}

// byGet is the operation again, with each field of its input in the query.
func byGet(post *huma.Operation, a *action.Action, input *huma.Schema) *huma.Operation {
	get := &huma.Operation{
		Method: http.MethodGet, Path: post.Path, OperationID: a.Name + "_by_get", Summary: a.Title, Tags: post.Tags,
		Description: "As POST, with an ETag and the reply's cache lifetime.",
		Responses: map[string]*huma.Response{
			"200":                                post.Responses["200"],
			strconv.Itoa(http.StatusNotModified): {Description: "The reply still has the ETag given in If-None-Match."},
			"default":                            post.Responses["default"],
		},
	}
	example := exampleQuery(a)
	for _, name := range a.Fields() {
		field := input.Properties[name]
		param := &huma.Param{Name: name, In: "query", Description: field.Description, Required: slices.Contains(input.Required, name), Schema: field}
		if field.Type == huma.TypeArray || field.Type == huma.TypeObject {
			param.Schema = &huma.Schema{Type: huma.TypeString, Description: "A JSON " + field.Type + ", as text."}
		}
		if example.Has(name) && param.Schema.Type == huma.TypeString {
			param.Example = example.Get(name)
		}
		get.Parameters = append(get.Parameters, param)
	}
	return get
}
