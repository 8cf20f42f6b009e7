package openai_test

import (
	"testing"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/chaintool-go/chaintool/face/internal/toolcall/toolcalltest"
	"github.com/chaintool-go/chaintool/face/internal/toy"
	"github.com/chaintool-go/chaintool/face/openai"
)

func TestChatCompletions(t *testing.T) {
	model := toolcalltest.Model(t)
	client := sdk.NewClient(option.WithBaseURL(model.URL), option.WithAPIKey("unused"))
	if answer, err := ask(t.Context(), client, "scripted", toy.New(t).Kit, "go"); answer != "done" {
		t.Fatal(answer, err)
	}
	toolcalltest.Check(t, model.Requests())
}

func TestResponses(t *testing.T) {
	model, kit := toolcalltest.Model(t), toy.New(t).Kit
	client := sdk.NewClient(option.WithBaseURL(model.URL), option.WithAPIKey("unused"))
	var params responses.ResponseNewParams
	for input := []responses.ResponseInputItemUnionParam{responses.ResponseInputItemParamOfMessage("go", "user")}; len(input) > 0; {
		var err error
		if params.Tools, err = openai.ResponseTools(kit); err != nil {
			t.Fatal(err)
		}
		params.Input.OfInputItemList = input
		response, err := client.Responses.New(t.Context(), params)
		if err != nil {
			t.Fatal(err)
		}
		input, params.PreviousResponseID = openai.ResponseResults(t.Context(), kit, response), sdk.String(response.ID)
	}
	toolcalltest.Check(t, model.Requests())
}
