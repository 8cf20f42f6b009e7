// Package contracts holds chaintool's own Solidity, compiled: the tool registry with its
// allow-list, and the contracts of the demo chain.
package contracts

import (
	"embed"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

//go:generate node build.mjs

//go:embed artifacts/*.json
var artifacts embed.FS

// Contract names one of the compiled contracts.
type Contract string

// The compiled contracts.
const (
	Registry          Contract = "AgentToolRegistry"
	AllowListRegistry Contract = "AllowListRegistry"
	AllowList         Contract = "AllowList"
	DemoToken         Contract = "DemoToken"
	DemoProxy         Contract = "DemoProxy"
	PiggyBank         Contract = "PiggyBank"
	Adder             Contract = "Adder"
)

// Artifact is the compiler's output for one contract.
type Artifact struct {
	ABI      abi.ABI       `json:"abi"`
	Bytecode hexutil.Bytes `json:"bytecode"`
	// SourceHash is the SHA-256 of all Solidity files, joined in order of name.
	SourceHash string `json:"sourceHash"`
}

// Artifact reads c's embedded artifact. It panics unless c is one of the constants.
func (c Contract) Artifact() *Artifact {
	var a Artifact
	data, err := artifacts.ReadFile("artifacts/" + string(c) + ".json")
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	if err != nil {
		panic(fmt.Sprintf("artifact of %s: %v", c, err))
	}
	return &a
}

// Creation returns the code that deploys the contract. It panics, as Calldata does, if the
// arguments are not of the Go types that go-ethereum packs for the parameters.
func (a *Artifact) Creation(args ...any) []byte {
	return slices.Concat(a.Bytecode, a.Calldata("", args...))
}

// Calldata encodes a call of the named function.
func (a *Artifact) Calldata(function string, args ...any) []byte {
	data, err := a.ABI.Pack(function, args...)
	if err != nil {
		panic(fmt.Sprintf("arguments of %q: %v", function, err))
	}
	return data
}
