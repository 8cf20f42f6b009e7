package simulate

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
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

func TestAFeePaidInATokenIsNotShownInTheCoin(t *testing.T) {
	var tx chain.Transaction
	token := common.Address{7}
	if err := json.Unmarshal(fmt.Appendf(nil, `{"hash":"%s","type":"0x7b","feeCurrency":"%s"}`, common.Hash{1}, token), &tx); err != nil {
		t.Fatal(err)
	}
	fee := paidFee(chain.Chain{}, chain.Header{}, &tx, &chain.Receipt{GasUsed: 1, EffectiveGasPrice: big.NewInt(2)})
	if notes := typeNotes(chain.Chain{}, &tx, nil); fee != nil || len(notes) != 1 || !strings.Contains(notes[0], token.Hex()) {
		t.Errorf("got %+v, %q", fee, notes)
	}
}

func TestMonadChargesTheWholeLimit(t *testing.T) {
	txs := []fork.Tx{{GasUsed: 1}, {GasUsed: 1, GasLimit: 20}, {GasUsed: 1, Gas: 300}}
	for id, want := range map[uint64]string{1: "3", 143: "321"} {
		if got := predictFee(t.Context(), nil, chain.Chain{ID: id}, chain.Header{}, txs, common.Big1, 0); got.fee.Total != want {
			t.Errorf("chain %d: got %+v", id, got.fee)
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
