// Package eino offers a kit's actions as tools of the Eino framework.
//
// An Eino agent fixes its tools when it is built. Give it [ToolsConfig], and its model wrapped by
// [Model], and it also sees and runs the tools that are loaded while it works.
package eino

import (
	"context"
	"slices"

	"github.com/cloudwego/eino/components"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"
	"github.com/eino-contrib/jsonschema"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/internal/toolcall"
)

// Tools returns what the kit offers now. Each is a [tool.InvokableTool] that returns a failure as
// its result, since an error would end the agent's run before the model could read it.
func Tools(kit *action.Kit) []tool.BaseTool { return toolsOf(kit, kit.Tools()) }

// ToolsConfig returns a tools node that runs the kit's actions in the order that the model gave,
// those loaded later included. The program may append tools of its own.
func ToolsConfig(kit *action.Kit) compose.ToolsNodeConfig {
	return compose.ToolsNodeConfig{
		Tools:               toolsOf(kit, kit.Stateless().Tools()),
		ExecuteSequentially: true,
		UnknownToolsHandler: func(ctx context.Context, name, arguments string) (string, error) {
			return run(ctx, kit, name, arguments)
		},
	}
}

func toolsOf(kit *action.Kit, actions []*action.Action) []tool.BaseTool {
	tools := make([]tool.BaseTool, len(actions))
	for i, a := range actions {
		tools[i] = actionTool{kit, a}
	}
	return tools
}

type actionTool struct {
	kit    *action.Kit
	action *action.Action
}

func (t actionTool) Info(context.Context) (*schema.ToolInfo, error) { return infoOf(t.action) }

func (t actionTool) InvokableRun(ctx context.Context, arguments string, _ ...tool.Option) (string, error) {
	return run(ctx, t.kit, t.action.Name, arguments)
}

func run(ctx context.Context, kit *action.Kit, name, arguments string) (string, error) {
	result, failed := toolcall.Run(ctx, kit, name, []byte(arguments))
	if failed {
		return result, ctx.Err()
	}
	return result, nil
}

func infoOf(a *action.Action) (*schema.ToolInfo, error) {
	var input jsonschema.Schema
	if err := toolcall.Convert(a, &input); err != nil {
		return nil, err
	}
	return &schema.ToolInfo{Name: a.Name, Desc: a.Description, ParamsOneOf: schema.NewParamsOneOfByJSONSchema(&input)}, nil
}

// Model returns inner with the kit's loaded actions added to the tools of each request.
func Model(kit *action.Kit, inner model.ToolCallingChatModel) model.ToolCallingChatModel {
	return followingModel{kit: kit, inner: inner}
}

type followingModel struct {
	kit   *action.Kit
	inner model.ToolCallingChatModel
	bound []*schema.ToolInfo
}

func (m followingModel) WithTools(tools []*schema.ToolInfo) (model.ToolCallingChatModel, error) {
	m.bound = tools
	return m, nil
}

func (m followingModel) Generate(ctx context.Context, input []*schema.Message, opts ...model.Option) (*schema.Message, error) {
	opts, err := m.withLoaded(opts)
	if err != nil {
		return nil, err
	}
	return m.inner.Generate(ctx, input, opts...)
}

func (m followingModel) Stream(ctx context.Context, input []*schema.Message, opts ...model.Option) (*schema.StreamReader[*schema.Message], error) {
	opts, err := m.withLoaded(opts)
	if err != nil {
		return nil, err
	}
	return m.inner.Stream(ctx, input, opts...)
}

// IsCallbacksEnabled keeps Eino from reporting each request twice.
func (m followingModel) IsCallbacksEnabled() bool { return components.IsCallbacksEnabled(m.inner) }

func (m followingModel) withLoaded(opts []model.Option) ([]model.Option, error) {
	tools := slices.Clone(model.GetCommonOptions(&model.Options{Tools: m.bound}, opts...).Tools)
	for _, a := range m.kit.Loaded() {
		info, err := infoOf(a)
		if err != nil {
			return nil, err
		}
		tools = append(slices.DeleteFunc(tools, func(t *schema.ToolInfo) bool { return t.Name == a.Name }), info)
	}
	return append(slices.Clone(opts), model.WithTools(tools)), nil
}
