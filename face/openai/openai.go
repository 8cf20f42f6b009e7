// Package openai offers a kit's actions to OpenAI's Chat Completions and Responses APIs, and to
// the many servers that copy them.
//
// Before each request take the tools afresh, since a call may have loaded more. After it, append
// the model's message and then the results of its calls.
package openai

import (
	"context"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/internal/toolcall"
)

// Tools returns what the kit offers now, for a chat completion.
func Tools(kit *action.Kit) ([]sdk.ChatCompletionToolUnionParam, error) {
	var tools []sdk.ChatCompletionToolUnionParam
	for _, a := range kit.Tools() {
		schema, err := toolcall.Schema(a)
		if err != nil {
			return nil, err
		}
		tools = append(tools, sdk.ChatCompletionFunctionTool(sdk.FunctionDefinitionParam{
			Name: a.Name, Description: sdk.String(a.Description), Parameters: schema,
		}))
	}
	return tools, nil
}

// Results runs a message's tool calls in order, and returns a tool message for each. A failure is
// a result too, which tells the model what to do next. No results means that the turn is over.
func Results(ctx context.Context, kit *action.Kit, message sdk.ChatCompletionMessage) []sdk.ChatCompletionMessageParamUnion {
	var results []sdk.ChatCompletionMessageParamUnion
	for _, call := range message.ToolCalls {
		if call.Type != "custom" { // some servers leave out the type of a function call
			result, _ := toolcall.Run(ctx, kit, call.Function.Name, []byte(call.Function.Arguments))
			results = append(results, sdk.ToolMessage(result, call.ID))
		}
	}
	return results
}

// ResponseTools is [Tools] for the Responses API.
func ResponseTools(kit *action.Kit) ([]responses.ToolUnionParam, error) {
	var tools []responses.ToolUnionParam
	for _, a := range kit.Tools() {
		schema, err := toolcall.Schema(a)
		if err != nil {
			return nil, err
		}
		// Strict mode would make every optional field required.
		tool := responses.ToolParamOfFunction(a.Name, schema, false)
		tool.OfFunction.Description = sdk.String(a.Description)
		tools = append(tools, tool)
	}
	return tools, nil
}

// ResponseResults is [Results] for the Responses API.
func ResponseResults(ctx context.Context, kit *action.Kit, response *responses.Response) []responses.ResponseInputItemUnionParam {
	var results []responses.ResponseInputItemUnionParam
	for _, item := range response.Output {
		if item.Type == "function_call" {
			call := item.AsFunctionCall()
			result, _ := toolcall.Run(ctx, kit, call.Name, []byte(call.Arguments))
			output := responses.ResponseInputItemParamOfFunctionCallOutput(result)
			output.OfFunctionCallOutput.CallID = sdk.String(call.CallID)
			results = append(results, output)
		}
	}
	return results
}
