package wallet

import (
	"math/big"
	"testing"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

func TestAnOperatorsFeeIsNotLeftOut(t *testing.T) {
	for scalar, want := range []int64{207, 900} {
		tx := &sent{
			Reserve: ledger.Amounts{policy.Fees: big.NewInt(900)},
			receipt: &chain.Receipt{GasUsed: 100, EffectiveGasPrice: big.NewInt(2), L1Fee: big.NewInt(7), OperatorFeeScalar: big.NewInt(int64(scalar))},
		}
		if got := paidFee(tx); got.Int64() != want {
			t.Errorf("scalar %d: got %s, want %d", scalar, got, want)
		}
	}
}
