// Package onchain is what an action provider for one kind of EVM contract is built from.
//
// Declare an action with [Read] or [Write]. Its handler gets a [Session], which reads addresses and
// amounts by the engine's rules. A write only states its call: the wallet simulates it, and then
// returns a link for the user or puts it to the spending policy.
package onchain

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/provider/internal/detail"
	"github.com/chaintool-go/chaintool/wallet"
)

// Engine is the parts that providers work with.
type Engine struct {
	Pool      *chain.Pool
	Names     *names.Service
	Resolver  *resolve.Resolver
	Builder   *call.Builder
	Explainer *explain.Explainer
	Wallet    wallet.Submitter
}

// On is embedded in the input of a [Read].
type On struct {
	Chain string `json:"chain,omitempty"`
}

func (o On) on() On { return o }

// Sender is embedded in the input of a [Write].
type Sender struct {
	On
	From           string `json:"from,omitempty" jsonschema:"the user's address, if the wallet has none"`
	IdempotencyKey string `json:"idempotencyKey,omitempty" jsonschema:"for a signing wallet: unique for each request, the same for its retries"`
	Detail         string `json:"detail,omitempty" jsonschema:"full"`
}

func (s Sender) sender() Sender { return s }

// Provider groups actions that work on any EVM chain. A model is offered them once they are asked for by name.
func Provider(name, description string, actions ...*action.Action) action.Provider {
	return action.Provider{Name: name, Description: description, Actions: actions, OptIn: true, Supports: action.EVM}
}

// Read declares an action that needs a chain and sends nothing. In embeds [On].
func Read[In interface{ on() On }, Out any](e Engine, spec action.Spec, read func(context.Context, *Session, In) (Out, error)) *action.Action {
	return action.New(spec, func(ctx context.Context, in In) (out Out, err error) {
		s, err := e.open(ctx, Sender{On: in.on()})
		if err != nil {
			return out, err
		}
		return read(ctx, s, in)
	})
}

// Write declares an action that submits what build returns. In embeds [Sender]. The action's effect
// and the end of its description follow the wallet.
//
// A retry runs build again, after the first call may have been mined. So leave checks of balances
// to the simulation: a retry that build refuses never learns its hash.
func Write[In interface{ sender() Sender }](e Engine, spec action.Spec, build func(context.Context, *Session, In) (prepare.Request, error)) *action.Action {
	submit := func(ctx context.Context, in In) (*wallet.Outcome, error) {
		sender := in.sender()
		s, err := e.open(ctx, sender)
		if err != nil {
			return nil, err
		}
		request, err := build(ctx, s, in)
		if err != nil {
			return nil, err
		}
		input, err := json.Marshal(in)
		if err != nil {
			return nil, err
		}
		request.Chain = sender.Chain
		if request.Full, err = detail.Full(sender.Detail); err != nil {
			return nil, err
		}
		outcome, err := e.Wallet.Submit(ctx, wallet.Write{
			Request: request, From: sender.From, IdempotencyKey: sender.IdempotencyKey, Intent: spec.Name + " " + string(input),
		})
		if err == nil && outcome.Result != nil {
			outcome.Conversions = slices.Concat(s.Conversions, outcome.Conversions)
		}
		return outcome, err
	}

	spec.Heavy = true
	if e.Wallet == nil || !e.Wallet.Signs() {
		spec.Effect = action.Prepares
		spec.Description += " Never signs: show the user humanSummary, risks and handoff.url."
		return action.New(spec, submit)
	}
	spec.Effect = action.Signs
	spec.Description += " Signs and sends at once, if the spending policy allows. If it refuses, give the user the error's handoff link."
	if n := len(spec.Example); n > len("{}") {
		spec.Example = spec.Example[:n-1] + `,"idempotencyKey":"<a new UUID>"}`
	}
	return action.New(spec, submit).Require("idempotencyKey")
}
