// Command chaintool lets people and AI agents use any contract on any EVM chain, from the command
// line, over MCP and over REST. Run "chaintool help" to start.
package main

import (
	"os"

	"github.com/chaintool-go/chaintool/face/cli"
)

//go:generate go test -run TestGeneratedFiles . -update

func main() { os.Exit(cli.Main()) }
