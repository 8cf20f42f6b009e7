package anthropic_test

import (
	"context"
	"fmt"
	"log"

	sdk "github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/anthropic"
	"github.com/chaintool-go/chaintool/internal/scripted"
	"github.com/chaintool-go/chaintool/provider/bytecode"
)

func ask(ctx context.Context, client sdk.Client, model sdk.Model, kit *action.Kit, question string) (*sdk.Message, error) {
	messages := []sdk.MessageParam{sdk.NewUserMessage(sdk.NewTextBlock(question))}
	for range 20 {
		tools, err := anthropic.Tools(kit) // afresh, since a call may have loaded more
		if err != nil {
			return nil, err
		}
		message, err := client.Messages.New(ctx, sdk.MessageNewParams{Model: model, MaxTokens: 4096, Messages: messages, Tools: tools})
		if err != nil {
			return nil, err
		}
		results := anthropic.Results(ctx, kit, message)
		if len(results) == 0 {
			return message, nil
		}
		messages = append(messages, message.ToParam(), sdk.NewUserMessage(results...))
	}
	return nil, fmt.Errorf("no answer after 20 steps")
}

func Example() {
	kit, err := action.NewKit(action.Options{Offer: []string{"all"}}, bytecode.New())
	if err != nil {
		log.Fatal(err)
	}
	model := scripted.Play(scripted.Step{Tool: "analyze_bytecode", Arguments: `{"code":"0x00"}`}, scripted.Step{Text: "It has no functions."})
	defer model.Close()

	client := sdk.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(model.URL), option.WithAPIKey("unused"))
	message, err := ask(context.Background(), client, "scripted", kit, "What does the code 0x00 do?")
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(message.Content[0].Text)
	// Output: It has no functions.
}
