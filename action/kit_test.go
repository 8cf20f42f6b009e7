package action_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
)

type step struct {
	To   string   `json:"to"`
	Args []string `json:"args,omitempty"`
}

type input struct {
	Address string   `json:"address" jsonschema:"where"`
	Args    []string `json:"args,omitempty"`
	Wait    uint8    `json:"wait,omitempty"`
	Full    bool     `json:"full,omitempty"`
	Before  []step   `json:"before,omitempty"`
	Last    *step    `json:"last,omitempty"`
}

func echo(name string) *action.Action {
	return action.New(action.Spec{Name: name}, func(_ context.Context, in input) (input, error) { return in, nil })
}

func kitOf(t testing.TB, opts action.Options, providers ...action.Provider) *action.Kit {
	t.Helper()
	kit, err := action.NewKit(opts, append(providers, action.Provider{Name: "test", Actions: []*action.Action{echo("echo")}})...)
	if err != nil {
		t.Fatal(err)
	}
	return kit
}

func names(actions []*action.Action) string {
	var list []string
	for _, a := range actions {
		list = append(list, a.Name)
	}
	return strings.Join(list, " ")
}

func TestInputIsNormalised(t *testing.T) {
	kit := kitOf(t, action.Options{})
	for given, want := range map[string]string{
		`{"address":8453,"args":["0x01",[1,2],true,{"a":"<"}]}`:           `{"address":"8453","args":["0x01","[1,2]","true","{\"a\":\"\u003c\"}"]}`,
		`{"address":"a","args":"[\"0x01\",[1,2],9007199254740993]"}`:      `{"address":"a","args":["0x01","[1,2]","9007199254740993"]}`,
		`{"address":"a","args":{"to":"b"}}`:                               `{"address":"a","args":["{\"to\":\"b\"}"]}`,
		`{"address":"a","args":"null"}`:                                   `{"address":"a","args":["null"]}`,
		`{"address":"a","args":null,"wait":"7","full":"true"}`:            `{"address":"a","wait":7,"full":true}`,
		`{"address":"a","wait":7.0,"before":"{\"to\":\"b\"}"}`:            `{"address":"a","wait":7,"before":[{"to":"b"}]}`,
		`{"address":"a","last":"{\"to\":1,\"args\":[9007199254740991]}"}`: `{"address":"a","last":{"to":"1","args":["9007199254740991"]}}`,
	} {
		out, err := kit.Call(t.Context(), "echo", json.RawMessage(given))
		if got, _ := json.Marshal(out); err != nil || string(got) != want {
			t.Errorf("%s\n got %s, %v\nwant %s", given, got, err, want)
		}
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	kit := kitOf(t, action.Options{})
	for given, want := range map[string]string{
		``: "address is required",
		`{"args":[` + strings.Repeat("1,", action.MaxInputValues) + `1]}`: "more than 200000 values",
		`{"to":"a"}`:                                  `unknown field "to" (did you mean address)`,
		`[]`:                                          "the input must be of type object",
		`{"address":"a"} x`:                           "not valid JSON",
		`{"addrss":"a"}`:                              `unknown field "addrss" (did you mean address)`,
		`{"address":"a","wait":256}`:                  "wait must be at most 255",
		`{"address":"a","wait":1.5}`:                  "wait must be a whole number",
		`{"address":"a","args":[null]}`:               "args[0] must be of type string",
		`{"address":"a","before":[{}]}`:               "before[0].to is required",
		`{"address":"a","args":[[9007199254740993]]}`: "past 2^53",
		`{"address":"a","args":[1e21]}`:               "past 2^53",
		`{"address":` + strings.Repeat("[", 99) + strings.Repeat("]", 99) + `}`: "nested more than 64 deep",
		`{"address":"` + strings.Repeat("a", action.MaxInputBytes) + `"}`:       "larger than",
	} {
		_, err := kit.Call(t.Context(), "echo", json.RawMessage(given))
		var f *fault.Error
		if !errors.As(err, &f) || !strings.Contains(f.Message, want) || f.Next == "" {
			t.Errorf("%.60s: got %v, want %q", given, err, want)
		}
	}
}

func TestSchemaHasOneTypeForEachProperty(t *testing.T) {
	schema, _ := json.Marshal(echo("echo").Schema())
	if s := string(schema); strings.Contains(s, `"null"`) || !strings.Contains(s, `"args":{"type":"array","items":{"type":"string"}}`) ||
		!strings.Contains(s, `"description":"where"`) {
		t.Errorf("schema: %s", s)
	}
}

func TestPanicIsThatCallsError(t *testing.T) {
	boom := action.New(action.Spec{Name: "boom"}, func(context.Context, struct{}) (int, error) { panic("oh") })
	kit := kitOf(t, action.Options{}, action.Provider{Actions: []*action.Action{boom}})
	if _, err := kit.Call(t.Context(), "boom", nil); !fault.Is(err, fault.Internal) {
		t.Errorf("got %v", err)
	}
	if _, err := kit.Call(t.Context(), "eco", nil); !fault.Is(err, fault.UnknownAction) || fault.From(err).Next != "Did you mean echo?" {
		t.Errorf("got %v", err)
	}
	if out, err := kit.Run[map[string]string](t.Context(), "echo", input{Address: "a"}); err != nil || out["address"] != "a" {
		t.Errorf("got %v, %v", out, err)
	}
}

func TestProvidersAreChosenByNetworkAndName(t *testing.T) {
	providers := []action.Provider{
		{Name: "evm", Actions: []*action.Action{echo("evm")}, Supports: action.EVM},
		{Name: "extra", Actions: []*action.Action{echo("extra")}, OptIn: true},
	}
	if kit := kitOf(t, action.Options{}, providers...); names(kit.Tools()) != "evm echo" || names(kit.Actions()) != "evm extra echo" {
		t.Errorf("tools %q, actions %q", names(kit.Tools()), names(kit.Actions()))
	}
	if kit := kitOf(t, action.Options{Network: action.Network{Family: "svm"}, Offer: []string{"extra"}}, providers...); names(kit.Tools()) != "extra echo" {
		t.Errorf("tools %q", names(kit.Tools()))
	}
	if _, err := action.NewKit(action.Options{Offer: []string{"extr"}}, providers...); !fault.Is(err, fault.InvalidConfig) {
		t.Errorf("misspelt provider: %v", err)
	}
}

func TestLoadedActionsBelongToOneSession(t *testing.T) {
	kit := kitOf(t, action.Options{})
	mine, theirs := kit.Session(), kit.Session()
	changes := 0
	mine.OnChange(func() { changes++ })
	if err := mine.Load(echo("tool")); err != nil || changes != 1 || names(mine.Tools()) != "echo tool" || names(theirs.Tools()) != "echo" {
		t.Fatalf("%v, %d changes, mine %q, theirs %q", err, changes, names(mine.Tools()), names(theirs.Tools()))
	}
	for name, want := range map[string]fault.Code{"echo": fault.Conflict, "a b": fault.InvalidConfig, strings.Repeat("a", 59): fault.InvalidConfig} {
		if err := mine.Load(echo(name)); !fault.Is(err, want) {
			t.Errorf("loading %q: %v", name, err)
		}
	}
	if err := kit.Stateless().Load(echo("tool")); !fault.Is(err, fault.Unsupported) {
		t.Errorf("stateless: %v", err)
	}
	if mine.Unload("tool"); names(mine.Tools()) != "echo" {
		t.Errorf("after unloading: %q", names(mine.Tools()))
	}
}

func FuzzNormalize(f *testing.F) {
	f.Add(`{"address":1,"args":"[1,[2]]","before":{"to":"x"},"wait":"3"}`)
	a := echo("echo")
	f.Fuzz(func(t *testing.T, given string) {
		once, err := a.Normalize(json.RawMessage(given))
		if err != nil {
			return
		}
		if twice, err := a.Normalize(once); err != nil || string(once) != string(twice) {
			t.Errorf("%s became %s, then %s (%v)", given, once, twice, err)
		}
	})
}
