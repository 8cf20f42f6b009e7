package eino_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"

	"github.com/chaintool-go/chaintool/face/eino"
	"github.com/chaintool-go/chaintool/face/internal/toolcall/toolcalltest"
	"github.com/chaintool-go/chaintool/face/internal/toy"
	"github.com/chaintool-go/chaintool/internal/scripted"
)

type scriptedModel struct {
	steps    []scripted.Step
	requests []scripted.Request
}

func (m *scriptedModel) WithTools([]*schema.ToolInfo) (model.ToolCallingChatModel, error) {
	return m, nil
}

func (m *scriptedModel) Generate(_ context.Context, input []*schema.Message, opts ...model.Option) (*schema.Message, error) {
	request := scripted.Request{Tools: map[string]string{}, Result: input[len(input)-1].Content}
	for _, info := range model.GetCommonOptions(nil, opts...).Tools {
		parameters, err := info.ToJSONSchema()
		if err != nil {
			return nil, err
		}
		data, _ := json.Marshal(parameters)
		request.Tools[info.Name] = string(data)
	}
	step := m.steps[len(m.requests)]
	m.requests = append(m.requests, request)
	if step.Tool == "" {
		return schema.AssistantMessage(step.Text, nil), nil
	}
	call := schema.ToolCall{ID: fmt.Sprint(len(m.requests)), Function: schema.FunctionCall{Name: step.Tool, Arguments: step.Arguments}}
	return schema.AssistantMessage("", []schema.ToolCall{call}), nil
}

func (m *scriptedModel) Stream(ctx context.Context, input []*schema.Message, opts ...model.Option) (*schema.StreamReader[*schema.Message], error) {
	message, err := m.Generate(ctx, input, opts...)
	return schema.StreamReaderFromArray([]*schema.Message{message}), err
}

func TestReActAgent(t *testing.T) {
	for _, streaming := range []bool{false, true} {
		chat := &scriptedModel{}
		for _, exchange := range toolcalltest.Conversation() {
			chat.steps = append(chat.steps, exchange.Step)
		}
		agent, err := newAgent(t.Context(), chat, toy.New(t).Kit)
		if err != nil {
			t.Fatal(err)
		}
		if question := []*schema.Message{schema.UserMessage("go")}; streaming {
			_, err = agent.Stream(t.Context(), question)
		} else {
			_, err = agent.Generate(t.Context(), question)
		}
		if err != nil {
			t.Fatal(err)
		}
		toolcalltest.Check(t, chat.requests)
	}
}

func TestCancellationEndsTheRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result, err := eino.Tools(toy.New(t).Kit)[0].(tool.InvokableTool).InvokableRun(ctx, "{}"); err == nil {
		t.Fatalf("a cancelled call gave %s", result)
	}
}
