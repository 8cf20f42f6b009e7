package anthropic_test

import (
	"encoding/json"
	"strings"
	"testing"

	sdk "github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"

	"github.com/chaintool-go/chaintool/face/anthropic"
	"github.com/chaintool-go/chaintool/face/internal/toolcall/toolcalltest"
	"github.com/chaintool-go/chaintool/face/internal/toy"
)

func TestMessages(t *testing.T) {
	model := toolcalltest.Model(t)
	client := sdk.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(model.URL), option.WithAPIKey("unused"))
	if _, err := ask(t.Context(), client, "scripted", toy.New(t).Kit, "go"); err != nil {
		t.Fatal(err)
	}
	toolcalltest.Check(t, model.Requests())
	for _, request := range model.Requests() {
		if request.Failed != strings.HasPrefix(request.Result, `{"error"`) {
			t.Errorf("is_error is %v for %s", request.Failed, request.Result)
		}
	}
}

func TestACallThatWasCutOffIsNotRun(t *testing.T) {
	var message sdk.Message
	if err := json.Unmarshal([]byte(`{"stop_reason":"max_tokens","content":[
		{"type":"tool_use","id":"1","name":"load","input":{"text":"whole"}},
		{"type":"tool_use","id":"2","name":"load","input":{"text":"cut"}}]}`), &message); err != nil {
		t.Fatal(err)
	}
	kit := toy.New(t).Kit
	results := anthropic.Results(t.Context(), kit, &message)
	if loaded := kit.Loaded(); len(loaded) != 1 || loaded[0].Name != "whole" || len(results) != 2 || !results[1].OfToolResult.IsError.Value {
		t.Fatalf("loaded %v, results %+v", loaded, results)
	}
}
