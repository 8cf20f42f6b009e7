package simulate

import (
	"cmp"
	"context"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/common/math"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/rlp"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
)

// The chains whose fees differ from their family's, each with its test network.
func isMantle(c chain.Chain) bool { return c.ID == 5000 || c.ID == 5003 }
func isMonad(c chain.Chain) bool  { return c.ID == 143 || c.ID == 10143 }
func isScroll(c chain.Chain) bool { return c.ID == 534352 || c.ID == 534351 }

type predictedFee struct {
	fee     *explain.Fee
	unknown []string
	err     error
}

// l1Oracle returns the contract that prices a transaction's data, on chains that charge for it
// on top of gas.
func l1Oracle(c chain.Chain, at chain.Header) *common.Address {
	// Any OP Stack chain shows by the vault that takes its fees.
	paysVault := at.Miner == common.HexToAddress("0x4200000000000000000000000000000000000011")
	switch {
	case c.Family == chain.OP || paysVault || isMantle(c):
		return new(common.HexToAddress("0x420000000000000000000000000000000000000F"))
	case isScroll(c):
		return new(common.HexToAddress("0x5300000000000000000000000000000000000002"))
	default:
		return nil
	}
}

func predictFee(ctx context.Context, client *chain.Client, c chain.Chain, at chain.Header, txs []fork.Tx, price *big.Int, nonce uint64) predictedFee {
	if price == nil {
		return predictedFee{unknown: []string{"The fee is unknown: the node gave no gas price."}}
	}
	execution := new(big.Int)
	for _, tx := range txs {
		gas := tx.GasUsed
		if isMonad(c) { // which charges for the whole limit
			gas = cmp.Or(tx.Gas, tx.GasLimit, gas)
		}
		execution.Add(execution, times(price, gas))
	}
	oracle := l1Oracle(c, at)
	if oracle == nil {
		return predictedFee{fee: newFee(c, price, execution, nil)}
	}

	// Each transaction has two answers: its L1 fee, and the operator's fee where there is one.
	answers := make([]hexutil.Bytes, 2*len(txs)+1)
	var requests []chain.Request
	ask := func(signature string, arguments ...any) {
		data, _ := abi.MustParse(signature).Pack(arguments...) // the types are right
		args := chain.CallArgs{To: oracle, Data: data}
		requests = append(requests, chain.NewRequest(&answers[len(requests)], "eth_call", args, chain.AtNumber(at.Number)))
	}
	for i, tx := range txs {
		ask("getL1Fee(bytes)", encoded(c, tx, price, nonce+uint64(i)))
		ask("getOperatorFee(uint256)", new(big.Int).SetUint64(tx.GasUsed))
	}
	ratio := &answers[2*len(txs)] // coins for one ether, in which the L1 fee is counted
	if *ratio = common.BigToHash(common.Big1).Bytes(); isMantle(c) {
		*ratio = nil
		ask("tokenRatio()")
	}
	if err := client.Batch(ctx, requests); err != nil {
		return predictedFee{err: err}
	}
	l1 := new(big.Int)
	for i := range txs {
		data, operator := answers[2*i], answers[2*i+1]
		if len(data) != common.HashLength || len(*ratio) != common.HashLength {
			return predictedFee{
				fee:     newFee(c, price, execution, nil),
				unknown: []string{"The fee leaves out this chain's L1 data fee, which its oracle did not give."},
			}
		}
		l1.Add(l1, new(big.Int).Mul(common.Hash(data).Big(), common.Hash(*ratio).Big()))
		if len(operator) == common.HashLength {
			l1.Add(l1, common.Hash(operator).Big())
		}
	}
	return predictedFee{fee: newFee(c, price, execution, l1)}
}

// encoded is the transaction as the oracle prices it: unsigned, or for Scroll's with a stand-in signature.
func encoded(c chain.Chain, tx fork.Tx, price *big.Int, nonce uint64) []byte {
	var to []byte
	if tx.To != nil {
		to = tx.To[:]
	}
	fields := []any{
		c.ID, nonce, price, times(price, 2), cmp.Or(tx.GasLimit, tx.GasUsed), to, cmp.Or(tx.Value, new(big.Int)), tx.Data, tx.AccessList,
	}
	if isScroll(c) {
		fields = append(fields, true, common.MaxHash, common.MaxHash)
	}
	body, _ := rlp.EncodeToBytes(fields) // every field has an encoding
	return append([]byte{types.DynamicFeeTxType}, body...)
}

// paidFee reads a mined transaction's cost from its receipt.
func paidFee(c chain.Chain, block chain.Header, tx *chain.Transaction, receipt *chain.Receipt) *explain.Fee {
	price := cmp.Or(receipt.EffectiveGasPrice, tx.GasPrice)
	if price == nil || tx.Type == chain.DepositTxType || tx.FeeToken != nil {
		return nil
	}
	execution := times(price, receipt.GasUsed)
	if receipt.BlobGasPrice != nil && len(tx.BlobHashes) > 0 {
		execution.Add(execution, times(receipt.BlobGasPrice, receipt.BlobGasUsed))
	}
	l1 := receipt.L1Fee
	if l1 != nil && receipt.OperatorFeeScalar != nil && receipt.OperatorFeeConstant != nil {
		operator := times(receipt.OperatorFeeScalar, receipt.GasUsed)
		// The Jovian fork changed the scalar's scale, and marks its headers with version 1.
		if len(block.Extra) > 0 && block.Extra[0] >= 1 {
			operator = times(operator, 100)
		} else {
			operator.Div(operator, big.NewInt(1_000_000))
		}
		l1 = operator.Add(operator, receipt.OperatorFeeConstant).Add(operator, l1)
	}
	return newFee(c, price, execution, l1)
}

func times(n *big.Int, factor uint64) *big.Int {
	return new(big.Int).Mul(n, new(big.Int).SetUint64(factor))
}

func newFee(c chain.Chain, price, execution, l1 *big.Int) *explain.Fee {
	fee, total := &explain.Fee{GasPrice: price.String(), Execution: execution.String()}, execution
	if l1 != nil {
		fee.L1, total = l1.String(), new(big.Int).Add(execution, l1)
	}
	fee.Total, fee.Formatted = total.String(), abi.FormatAmount(rounded(total), c.Coin)
	return fee
}

// rounded keeps four significant digits, which is all that people read of a fee.
func rounded(n *big.Int) *big.Int {
	step := math.BigPow(10, int64(max(0, len(n.String())-4)))
	r := new(big.Int).Rsh(step, 1)
	return r.Add(r, n).Div(r, step).Mul(r, step)
}
