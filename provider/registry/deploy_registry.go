package registry

import (
	"context"
	"fmt"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/contracts"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/wallet"
)

// DeployInput is the input of deploy_registry.
type DeployInput struct {
	Chain string   `json:"chain,omitempty"`
	Allow []string `json:"allow,omitempty" jsonschema:"addresses that alone may register; anyone by default"`
	Sender
}

func (p *provider) deploy() *action.Action {
	return action.New(action.Spec{
		Name:  "deploy_registry",
		Title: "Deploy a new tool registry",
		Description: `Deploy an empty tool registry that the sender owns, e.g. {"chain":"base-sepolia"}. Use it only when the user asks for their own. ` +
			p.writeAdvice(),
		Effect:     p.writeEffect(),
		Example:    `{"chain":"base-sepolia","from":"0x70997970C51812dc3A010C7d01b50e0d17dc79C8"}`,
		Heavy:      true,
		Positional: []string{"chain"},
	}, func(ctx context.Context, in DeployInput) (*wallet.Outcome, error) {
		allowed := make([]common.Address, len(in.Allow))
		for i, written := range in.Allow {
			var err error
			if allowed[i], err = abi.ParseAddress(written); err != nil {
				return nil, fault.Within(fmt.Sprintf("allow[%d]", i), err)
			}
		}
		code := contracts.Registry.Artifact().Creation()
		if len(allowed) > 0 {
			code = contracts.AllowListRegistry.Artifact().Creation(allowed)
		}
		return p.send(ctx, prepare.Request{Chain: in.Chain, Deploy: true, Calldata: hexutil.Encode(code)}, in.Sender)
	})
}
