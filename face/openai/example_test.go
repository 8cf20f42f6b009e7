package openai_test

import (
	"context"
	"fmt"
	"log"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/openai"
	"github.com/chaintool-go/chaintool/internal/scripted"
	"github.com/chaintool-go/chaintool/provider/bytecode"
)

func ask(ctx context.Context, client sdk.Client, model string, kit *action.Kit, question string) (string, error) {
	messages := []sdk.ChatCompletionMessageParamUnion{sdk.UserMessage(question)}
	for range 20 {
		tools, err := openai.Tools(kit) // afresh, since a call may have loaded more
		if err != nil {
			return "", err
		}
		completion, err := client.Chat.Completions.New(ctx, sdk.ChatCompletionNewParams{Model: model, Messages: messages, Tools: tools})
		if err != nil {
			return "", err
		}
		message := completion.Choices[0].Message
		results := openai.Results(ctx, kit, message)
		if len(results) == 0 {
			return message.Content, nil
		}
		messages = append(append(messages, message.ToParam()), results...)
	}
	return "", fmt.Errorf("no answer after 20 steps")
}

func Example() {
	kit, err := action.NewKit(action.Options{Offer: []string{"all"}}, bytecode.New())
	if err != nil {
		log.Fatal(err)
	}
	model := scripted.Play(scripted.Step{Tool: "analyze_bytecode", Arguments: `{"code":"0x00"}`}, scripted.Step{Text: "It has no functions."})
	defer model.Close()

	client := sdk.NewClient(option.WithBaseURL(model.URL), option.WithAPIKey("unused"))
	fmt.Println(ask(context.Background(), client, "scripted", kit, "What does the code 0x00 do?"))
	// Output: It has no functions. <nil>
}
