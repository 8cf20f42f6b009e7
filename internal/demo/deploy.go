package demo

import (
	"context"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/contracts"
)

// The demo token's unit, and how many whole tokens the user starts with.
const (
	TokenName     = "Demo Dollar"
	TokenSymbol   = "DUSD"
	TokenDecimals = 6
	TokenSupply   = 1000
)

// Addresses are the contracts on the demo chain. None has verified source.
type Addresses struct {
	// Token is an EIP-1967 proxy to TokenLogic, an ERC-20.
	Token, TokenLogic common.Address
	// PiggyBank takes Token with deposit(uint256) and returns it with withdraw(uint256).
	PiggyBank common.Address
	// Adder has add(int256,int256).
	Adder common.Address
	// Registry lists Token as tool 0 and Adder as tool 1.
	Registry common.Address
}

// deploy sets the whole scene in block 1.
func (c *Chain) deploy() error {
	const gasEach = 1 << 24 // the most under Osaka; code costs far more under Amsterdam
	deployer := c.Deployer.Address
	var txs []Transaction
	create := func(code []byte) common.Address {
		txs = append(txs, Transaction{From: deployer, Data: code, Gas: gasEach})
		return crypto.CreateAddress(deployer, uint64(len(txs)-1))
	}
	token, registry := contracts.DemoToken.Artifact(), contracts.Registry.Artifact()
	register := func(name, desc string, target common.Address, categories, abitypes []string) {
		words := make([][32]byte, len(categories))
		for i, category := range categories {
			copy(words[i][:], category)
		}
		data := registry.Calldata("register", name, desc, abitypes, words, target, deployer)
		txs = append(txs, Transaction{From: deployer, To: &c.Registry, Data: data, Gas: gasEach})
	}

	c.TokenLogic = create(token.Creation())
	mint := token.Calldata("initialize", c.User.Address, big.NewInt(TokenSupply*1e6))
	c.Token = create(contracts.DemoProxy.Artifact().Creation(c.TokenLogic, mint))
	c.PiggyBank = create(contracts.PiggyBank.Artifact().Creation(c.Token))
	c.Adder = create(contracts.Adder.Artifact().Creation())
	c.Registry = create(registry.Creation())
	register(TokenName, "The demo chain's ERC-20 token, DUSD, with 6 decimals.", c.Token, []string{"defi", "erc20"}, []string{
		"function balanceOf(address account) view returns (uint256)",
		"function allowance(address owner, address spender) view returns (uint256)",
		"function transfer(address to, uint256 amount) returns (bool)",
		"function approve(address spender, uint256 amount) returns (bool)",
		"function transferFrom(address from, address to, uint256 amount) returns (bool)",
	})
	register("Add", "Adds two signed numbers and returns their sum.", c.Adder, []string{"math"}, []string{
		"function add(int256 a, int256 b) pure returns (int256)",
	})
	return c.mineAll(context.Background(), txs)
}

// mineAll mines an account's first transactions together, and fails unless all succeed.
func (c *Chain) mineAll(ctx context.Context, txs []Transaction) (err error) {
	signed := make([]*types.Transaction, len(txs))
	for nonce, tx := range txs {
		if signed[nonce], err = c.sign(tx, uint64(nonce)); err != nil {
			return err
		}
	}
	if err := c.mine(ctx, signed...); err != nil {
		return err
	}
	for nonce, tx := range signed {
		receipt, err := c.client.TransactionReceipt(ctx, tx.Hash())
		if err != nil {
			return err
		}
		if receipt.Status != types.ReceiptStatusSuccessful {
			return fmt.Errorf("transaction %d failed", nonce)
		}
	}
	return nil
}
