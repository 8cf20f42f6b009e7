// Package examples_test runs the examples of docs/library.md, and those that are programs.
package examples_test

import (
	"context"
	"fmt"
	"log"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/demo"
	"github.com/chaintool-go/chaintool/provider/erc20"
	"github.com/chaintool-go/chaintool/provider/onchain"
	"github.com/chaintool-go/chaintool/wallet"
)

func startDemo() *demo.Chain {
	node, err := demo.Start(demo.Options{})
	if err != nil {
		log.Fatal(err)
	}
	return node
}

func Example_kit() {
	ctx, node := context.Background(), startDemo()
	defer node.Close()

	app, err := chaintool.New(chaintool.Config{RPC: []string{node.URL}, Account: node.User.Address.Hex(), Offline: true})
	if err != nil {
		log.Panic(err)
	}
	defer app.Close()

	balance, err := app.Kit.Run[*erc20.Balance](ctx, "erc20_get_balance", erc20.BalanceInput{TokenAddress: node.Token.Hex()})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(balance.Formatted)

	_, err = app.Kit.Call(ctx, "erc20_get_balance", []byte(`{"token":"DUSD"}`))
	fmt.Println(fault.From(err).Code)
	// Output:
	// 1000 DUSD
	// INVALID_INPUT
}

type saveInput struct {
	onchain.Sender
	Amount string `json:"amount" jsonschema:"with its unit: \"5 DUSD\""`
}

func piggyBank(e onchain.Engine, bank, token string) action.Provider {
	return onchain.Provider("piggy", "Savings in the piggy bank.", onchain.Write(e, action.Spec{
		Name:        "piggy_save",
		Title:       "Save in the piggy bank",
		Description: `Use when the user wants to put DUSD aside. Example: amount "5 DUSD". Ask the user if they name no amount.`,
		Example:     `{"amount":"5 DUSD"}`,
	}, func(ctx context.Context, s *onchain.Session, in saveInput) (none prepare.Request, err error) {
		asset, err := s.Builder.Asset(ctx, s.Client, token)
		if err != nil {
			return none, err
		}
		amount, err := s.Amount("amount", in.Amount, asset)
		if err != nil {
			return none, err
		}
		return prepare.Request{
			Before:  []call.Spec{{To: token, Fn: "approve(address,uint256)", Args: []string{bank, amount.String()}}},
			Address: bank, Fn: "deposit(uint256)", Args: []string{amount.String()},
			Expect: &prepare.Expect{SpendAtMost: []prepare.Amount{{Asset: token, Amount: amount.String()}}},
		}, nil
	}))
}

func Example_provider() {
	ctx, node := context.Background(), startDemo()
	defer node.Close()

	app, err := chaintool.New(chaintool.Config{
		RPC: []string{node.URL}, Account: node.User.Address.Hex(), Offline: true,
		Provide: func(e onchain.Engine) []action.Provider {
			return []action.Provider{piggyBank(e, node.PiggyBank.Hex(), node.Token.Hex())}
		},
		Providers: []string{"piggy"}, // offer it to models
	})
	if err != nil {
		log.Panic(err)
	}
	defer app.Close()

	outcome, err := app.Kit.Run[*wallet.Outcome](ctx, "piggy_save", saveInput{Amount: "5 DUSD"})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(outcome.OK, len(outcome.Before), outcome.Handoff.URL != "")
	// Output: true 1 true
}
