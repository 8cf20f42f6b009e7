// Package anthropic offers a kit's actions to Anthropic's Messages API.
//
// Before each request take the [Tools] afresh, since a call may have loaded more. After it, append
// the model's message and then one user message that holds the [Results].
package anthropic

import (
	"context"

	sdk "github.com/anthropics/anthropic-sdk-go"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/internal/toolcall"
	"github.com/chaintool-go/chaintool/fault"
)

// Tools returns what the kit offers now.
func Tools(kit *action.Kit) ([]sdk.ToolUnionParam, error) {
	var tools []sdk.ToolUnionParam
	for _, a := range kit.Tools() {
		schema, err := toolcall.Schema(a)
		if err != nil {
			return nil, err
		}
		input := sdk.ToolInputSchemaParam{Properties: schema["properties"], Required: a.Schema().Required, ExtraFields: schema}
		for _, keyword := range []string{"type", "properties", "required"} {
			delete(schema, keyword)
		}
		tools = append(tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{Name: a.Name, Description: sdk.String(a.Description), InputSchema: input}})
	}
	return tools, nil
}

// Results runs a message's tool calls in order, and returns a result block for each. A failure is
// a result too, which tells the model what to do next. No results means that the turn is over.
func Results(ctx context.Context, kit *action.Kit, message *sdk.Message) []sdk.ContentBlockParamUnion {
	finished := message.StopReason == sdk.StopReasonToolUse || message.StopReason == sdk.StopReasonEndTurn
	var results []sdk.ContentBlockParamUnion
	for i, block := range message.Content {
		switch {
		case block.Type != "tool_use":
		case !finished && i == len(message.Content)-1:
			// Its input is valid JSON, but may lack the very fields that bound a payment.
			cut := fault.New(fault.InvalidInput, "Make the call again, whole.", "the message was cut off within this call, so it was not run")
			results = append(results, sdk.NewToolResultBlock(block.ID, toolcall.Failure(cut), true))
		default:
			result, failed := toolcall.Run(ctx, kit, block.Name, block.Input)
			results = append(results, sdk.NewToolResultBlock(block.ID, result, failed))
		}
	}
	return results
}
