package eino_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/eino"
	"github.com/chaintool-go/chaintool/internal/scripted"
	"github.com/chaintool-go/chaintool/provider/bytecode"
)

func newAgent(ctx context.Context, chat model.ToolCallingChatModel, kit *action.Kit) (*react.Agent, error) {
	return react.NewAgent(ctx, &react.AgentConfig{
		ToolCallingModel: eino.Model(kit, chat),
		ToolsConfig:      eino.ToolsConfig(kit),
		MaxStep:          40,
	})
}

func Example() {
	ctx := context.Background()
	kit, err := action.NewKit(action.Options{Offer: []string{"all"}}, bytecode.New())
	if err != nil {
		log.Fatal(err)
	}
	chat := &scriptedModel{steps: []scripted.Step{{Tool: "analyze_bytecode", Arguments: `{"code":"0x00"}`}, {Text: "It has no functions."}}}
	agent, err := newAgent(ctx, chat, kit)
	if err != nil {
		log.Fatal(err)
	}
	answer, err := agent.Generate(ctx, []*schema.Message{schema.UserMessage("What does the code 0x00 do?")})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Content)
	// Output: It has no functions.
}
