package simulate

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
)

func TestDepositCreditsItsMint(t *testing.T) {
	sender := common.Address{1}
	for mint, want := range map[int64]string{3: "-2 ETH", 5: "", 7: "+2 ETH"} {
		m := Mined{
			Tx:     chain.Transaction{From: sender, Mint: big.NewInt(mint)},
			Report: &explain.Report{AssetChanges: []explain.AssetChange{{Holder: sender.Hex(), Asset: explain.Native, Delta: "-5"}}},
		}
		m.creditMint(abi.Unit{Symbol: "ETH"})
		got := ""
		for _, change := range m.AssetChanges {
			got += change.Formatted
		}
		if got != want {
			t.Errorf("with %d minted: got %q", mint, got)
		}
	}
}

func TestPaidFeeCountsEveryPart(t *testing.T) {
	n := big.NewInt
	receipt := &chain.Receipt{
		GasUsed: 1000, EffectiveGasPrice: n(2), BlobGasUsed: 10, BlobGasPrice: n(3),
		L1Fee: n(400), OperatorFeeScalar: n(5000), OperatorFeeConstant: n(6),
	}
	tx := &chain.Transaction{BlobHashes: []common.Hash{{}}}
	for version, want := range []string{"2441", "500002436"} {
		if fee := paidFee(chain.Chain{}, chain.Header{Extra: []byte{byte(version)}}, tx, receipt); fee.Total != want {
			t.Errorf("header version %d: got %+v, want %s", version, fee, want)
		}
	}
}
