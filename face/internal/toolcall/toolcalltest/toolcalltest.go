// Package toolcalltest holds the conversation that every framework adapter must carry.
package toolcalltest

import (
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/internal/scripted"
)

// Exchange is a model's step against the toy kit, and a part of the result that it must get.
type Exchange struct {
	scripted.Step
	Want string
}

// Conversation returns the calls, and then the model's last word.
func Conversation() []Exchange {
	call := func(tool, arguments, want string) Exchange {
		return Exchange{scripted.Step{Tool: tool, Arguments: arguments}, want}
	}
	return []Exchange{
		call("echo", `{"text":"a<b","args":[9007199254740991,[1,2]]}`, `{"text":"a<b","args":["9007199254740991","[1,2]"]}`),
		call("echo", `{"args":[9007199254740993]}`, "9007199254740993 is past 2^53"),
		call("load", `{"text":"later"}`, `{"text":"later"}`),
		call("later", `{"seconds":3}`, `{"seconds":3}`),
		call("ecco", `{}`, "Did you mean echo"),
		call("fail", `{}`, `{"error":{"code":"INTERNAL"`),
		call("pay_more", `{}`, `{"error":{"code":"FORBIDDEN"`),
		{Text: "done"},
	}
}

// Model plays the [Conversation].
func Model(t *testing.T) *scripted.Model {
	var steps []scripted.Step
	for _, exchange := range Conversation() {
		steps = append(steps, exchange.Step)
	}
	model := scripted.Play(steps...)
	t.Cleanup(model.Close)
	return model
}

// Check compares what a model was sent with the [Conversation].
func Check(t *testing.T, requests []scripted.Request) {
	t.Helper()
	conversation := Conversation()
	if len(requests) != len(conversation) {
		t.Fatalf("%d requests, want %d", len(requests), len(conversation))
	}
	loaded := false
	for i, request := range requests {
		if _, offered := request.Tools["later"]; offered != loaded {
			t.Errorf("request %d offers the loaded tool: %v", i, offered)
		}
		if _, offered := request.Tools["pay_more"]; offered {
			t.Errorf("request %d offers an opt-in tool", i)
		}
		if i > 0 && !strings.Contains(request.Result, conversation[i-1].Want) {
			t.Errorf("%s gave %s, want %s", conversation[i-1].Tool, request.Result, conversation[i-1].Want)
		}
		loaded = loaded || conversation[i].Tool == "load"
	}
	schema := requests[0].Tools["echo"]
	for _, part := range []string{`"type":"object"`, `"items":{"type":"string"}`, `"additionalProperties":false`, `"description":"any `} {
		if !strings.Contains(schema, part) {
			t.Errorf("the schema lacks %s: %s", part, schema)
		}
	}
	if strings.Index(schema, `"text"`) > strings.Index(schema, `"args"`) {
		t.Errorf("the properties are out of order: %s", schema)
	}
}
