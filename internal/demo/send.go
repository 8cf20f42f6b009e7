package demo

import (
	"context"
	"crypto/ecdsa"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"
)

// The first three keys of the test mnemonic that Anvil and Hardhat use. Everybody knows them.
const (
	userKey     = "ac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80"
	friendKey   = "59c6995e998f97a5a0044966f0945389dc9e86dae88c7a8412f4603b6b78690d"
	deployerKey = "5de4111afa1a4b94908f83103eb1f1706367c2e68ca870fc3fb9a804cdab365a"
)

// Account is a funded account whose key is public.
type Account struct {
	Address common.Address
	Key     *ecdsa.PrivateKey
}

func newAccount(hexKey string) Account {
	key := crypto.ToECDSAUnsafe(common.FromHex(hexKey))
	return Account{Address: crypto.PubkeyToAddress(key.PublicKey), Key: key}
}

func (c *Chain) accounts() []Account { return []Account{c.User, c.Friend, c.Deployer} }

// Transaction is an unsigned transaction as a wallet takes it, in Go or as JSON.
type Transaction struct {
	From  common.Address  `json:"from"`
	To    *common.Address `json:"to"`
	Data  hexutil.Bytes   `json:"data"`
	Input hexutil.Bytes   `json:"input"` // the newer name of Data
	Value *hexutil.Big    `json:"value"`
	Gas   hexutil.Uint64  `json:"gas"` // zero: estimated
}

// Send does what the sender's wallet would: it adds nonce and fees, signs and sends.
// The receipt may be that of a failure if tx.Gas is set.
func (c *Chain) Send(ctx context.Context, tx Transaction) (*types.Receipt, error) {
	if len(tx.Input) > 0 {
		tx.Data = tx.Input
	}
	c.signing.Lock()
	defer c.signing.Unlock()
	if tx.Gas == 0 {
		gas, err := c.client.EstimateGas(ctx, ethereum.CallMsg{From: tx.From, To: tx.To, Data: tx.Data, Value: tx.Value.ToInt()})
		if err != nil {
			return nil, err
		}
		tx.Gas = hexutil.Uint64(gas)
	}
	nonce, err := c.client.NonceAt(ctx, tx.From, nil)
	if err != nil {
		return nil, err
	}
	signed, err := c.sign(tx, nonce)
	if err != nil {
		return nil, err
	}
	if err := c.mine(ctx, signed); err != nil {
		return nil, err
	}
	return c.client.TransactionReceipt(ctx, signed.Hash())
}

func (c *Chain) sign(tx Transaction, nonce uint64) (*types.Transaction, error) {
	accounts := c.accounts()
	i := slices.IndexFunc(accounts, func(a Account) bool { return a.Address == tx.From })
	if i < 0 {
		return nil, fmt.Errorf("unknown account %s: the demo chain signs only for those of eth_accounts", tx.From)
	}
	tip := big.NewInt(params.GWei / 1000)
	feeCap := new(big.Int).Lsh(c.backend.BlockChain().CurrentBlock().BaseFee, 1)
	return types.SignNewTx(accounts[i].Key, types.LatestSignerForChainID(big.NewInt(ChainID)), &types.DynamicFeeTx{
		Nonce:     nonce,
		GasTipCap: tip,
		GasFeeCap: feeCap.Add(feeCap, tip),
		Gas:       uint64(tx.Gas),
		To:        tx.To,
		Value:     tx.Value.ToInt(),
		Data:      tx.Data,
	})
}

// mine adds transactions to the pool and seals blocks until nothing more can be included.
func (c *Chain) mine(ctx context.Context, txs ...*types.Transaction) error {
	c.mining.Lock()
	defer c.mining.Unlock()
	for _, tx := range txs {
		if err := c.backend.APIBackend.SendTx(ctx, tx); err != nil {
			return err
		}
	}
	for {
		block := c.backend.BlockChain().GetBlockByHash(c.beacon.Commit())
		if err := c.backend.TxPool().Sync(); err != nil {
			return err
		}
		if pending, _ := c.backend.TxPool().Stats(); pending == 0 || len(block.Transactions()) == 0 {
			return nil
		}
	}
}
