package prepare_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
)

func TestAShortReplyGivesLongCalldataOnce(t *testing.T) {
	w := newWorld(t)
	var tokens, approvals []any
	for i := range 100 {
		tokens, approvals = append(tokens, w.usd6), append(approvals, "0x095ea7b3"+common.Hash{12: 1, 31: byte(i)}.Hex()[2:]+common.Hash{31: 9}.Hex()[2:])
	}
	in := input{"from": w.Addresses["safe"], "address": w.deploy("Account"), "fn": "run(address[],bytes[])", "args": []any{tokens, approvals}}
	short, full := w.ready(in), w.ready(with(in, "detail", "full"))
	if rest := len(dump(short)) - len(short.UnsignedTx.Data) - len(short.Handoff.URL); rest > 12<<10 || len(short.Handoff.Omitted) != 2 {
		t.Errorf("%d bytes beside the transaction and its link; omitted: %q", rest, short.Handoff.Omitted)
	}
	if full.UnsignedTx != short.UnsignedTx || full.Handoff.Request == nil || full.Handoff.SafeBatch == nil || len(full.Simulation.Approvals) != 100 {
		t.Errorf("in full: %.2000s", dump(full))
	}

	payouts := w.ready(input{"address": w.usd6, "fn": "transfer(address,uint256)", "args": []any{w.bob, "1 USD6"},
		"before": slices.Repeat([]input{{"to": w.bob, "value": "0." + strings.Repeat("0", 17) + "1 ether"}}, prepare.MaxCalls-1)})
	if n := len(payouts.Conversions); n == 0 || n == prepare.MaxCalls || len(payouts.Omitted) != 1 {
		t.Errorf("%d conversions; omitted: %q", n, payouts.Omitted)
	}

	huge := input{"address": w.usd6, "calldata": "0x" + strings.Repeat("00", prepare.MaxCalldata+1)}
	if _, err := w.app.Kit.Run[any](t.Context(), "prepare_tx", huge); !fault.Is(err, fault.LimitExceeded) {
		t.Errorf("got %v", err)
	}
}
