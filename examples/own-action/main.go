// Command own-action serves an action of its own over MCP, beside chaintool's.
package main

import (
	"context"
	"log"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/mcp"
)

type input struct {
	Name string `json:"name" jsonschema:"who to greet"`
}

func greet(_ context.Context, in input) (map[string]string, error) {
	return map[string]string{"greeting": "gm, " + in.Name}, nil
}

func main() {
	cfg, err := chaintool.LoadConfig("")
	if err != nil {
		log.Fatal(err)
	}
	spec := action.Spec{Name: "greet", Description: `Use to greet someone. Example: name "Ada".`}
	cfg.Extra = []action.Provider{{Name: "greeter", Actions: []*action.Action{action.New(spec, greet)}}}
	app, err := chaintool.New(cfg)
	if err != nil {
		log.Fatal(err)
	}
	defer app.Close()
	if err := mcp.Serve(context.Background(), app.Kit, mcp.Options{}); err != nil {
		log.Print(err)
	}
}
