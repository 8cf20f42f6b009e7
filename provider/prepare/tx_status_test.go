package prepare_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/prepare"
)

func (w *world) wantStatus(in input, want string) *prepare.Status {
	w.t.Helper()
	status := w.status(in)
	if status.Status != want {
		w.t.Fatalf("want %s, got %s", want, dump(status))
	}
	return status
}

func (w *world) submit(tx any) (hash common.Hash) {
	w.t.Helper()
	w.Call(w.t, &hash, "eth_sendTransaction", tx)
	return hash
}

func TestALinkIsFollowedFromUnsignedToMined(t *testing.T) {
	w := newWorld(t)
	result := w.ready(w.transfer("1.5 USD6"))
	byLink := input{"handoff": result.Handoff.URL}
	w.wantStatus(byLink, prepare.Unsigned)
	if review := run[*prepare.Review](w, "review_handoff", byLink); !review.OK || review.Used || review.UnsignedTx != result.UnsignedTx {
		t.Fatalf("got %s", dump(review))
	}

	w.Call(t, nil, "evm_setAutomine", false)
	hash := w.submit(result.UnsignedTx)
	w.wantStatus(byLink, prepare.Pending) // though nobody has reported the hash

	miner := time.AfterFunc(200*time.Millisecond, func() { _ = w.Try(nil, "evm_mine") })
	defer miner.Stop()
	for _, in := range []input{with(byLink, "wait", 40), {"hash": hash}} {
		if status := w.wantStatus(in, prepare.Mined); status.Hash != hash.Hex() || !*status.MatchesPrepared || status.AssetChanges[0].Delta != "-1500000" {
			t.Errorf("got %s", dump(status))
		}
	}
	if review := run[*prepare.Review](w, "review_handoff", byLink); !review.Used {
		t.Errorf("not marked used: %s", dump(review))
	}
	// The same transfer again is a new request, which the old transaction does not settle.
	w.wantStatus(input{"handoff": w.ready(w.transfer("1.5 USD6")).Handoff.URL}, prepare.Unsigned)
	w.wantStatus(input{"hash": common.Hash{1}}, prepare.Unknown)
}

func TestALinkNeedsNoStoredState(t *testing.T) {
	w := newWorld(t)
	result := w.ready(with(w.swap(oneEther), "expect", input{"spendAtMost": amounts(w.Addresses["WETH"], "1 WETH")}))
	if !w.app.Issued(t.Context(), result.Handoff.URL) {
		t.Error("its own link is not recognised")
	}
	w.app = w.newApp()
	byLink := input{"handoff": result.Handoff.URL}
	if review := run[*prepare.Review](w, "review_handoff", byLink); !review.OK || review.Expect.SpendAtMost[0].Amount != "1 WETH" {
		t.Errorf("got %s", dump(review))
	}
	if w.app.Issued(t.Context(), result.Handoff.URL) {
		t.Error("a review made a stranger's link our own")
	}
	// Another swap moves the price first, and the user sends something else in between.
	w.sign(w.ready(with(w.swap(oneEther), "from", w.bob)))
	w.send(w.alice, w.usd6, "transfer(address,uint256)", w.bob, 1)
	w.Call(t, nil, "anvil_mine", 20)
	hash := w.sign(result).TransactionHash
	w.Call(t, nil, "anvil_mine", 20)
	status := w.wantStatus(byLink, prepare.Mined)
	if status.Hash != hash.Hex() || len(status.Differences) != 1 || !strings.Contains(status.Differences[0], w.Addresses["GOV"].Hex()) {
		t.Errorf("got %s", dump(status))
	}
}

func TestReviewEnforcesExpectAndExpiry(t *testing.T) {
	w := newWorld(t)
	expect := input{"spendAtMost": amounts(w.Addresses["WETH"], "1 WETH"), "receiveAtLeast": amounts(w.Addresses["GOV"], "190 GOV")}
	link := w.ready(with(w.swap(oneEther), "expect", expect)).Handoff.URL
	w.sign(w.ready(with(w.swap("90"+oneEther[1:]), "from", w.bob)))
	if review := run[*prepare.Review](w, "review_handoff", input{"handoff": link}); review.OK || review.Handoff != nil || review.Refusal.Code != prepare.BreaksExpect {
		t.Errorf("after the price moved: %s", dump(review.Refusal))
	}

	link = w.ready(w.transfer("1")).Handoff.URL
	later := prepare.New(prepare.Options{
		Pool: w.app.Pool, Builder: w.app.Builder, Simulator: w.app.Simulator, Store: w.app.Store,
		Now: func() time.Time { return time.Now().Add(prepare.LinkLifetime + time.Minute) },
	})
	if review, err := later.Review(t.Context(), link); err != nil || review.OK || !review.Expired || review.Handoff != nil {
		t.Errorf("after expiry: %s, %v", dump(review), err)
	}
	if status, err := later.Status(t.Context(), prepare.Query{Handoff: link}); err != nil || status.Status != prepare.Lapsed {
		t.Errorf("after expiry: %s, %v", dump(status), err)
	}
}

func TestAnotherTransactionIsNotTakenForThePreparedOne(t *testing.T) {
	w := newWorld(t)
	link := w.ready(w.transfer("1.5 USD6")).Handoff.URL
	edited := w.send(w.alice, w.usd6, "transfer(address,uint256)", w.bob, 1500001).TransactionHash
	// Whoever has the link can report any hash: a stranger's, one that failed, or an old one.
	strangers := w.send(w.bob, w.usd6, "transfer(address,uint256)", w.alice, 1).TransactionHash
	for _, hash := range []common.Hash{strangers, w.Transactions[2].Hash} {
		run[any](w, "report_handoff", input{"handoff": link, "hash": hash})
	}
	w.wantStatus(input{"handoff": link}, prepare.Unsigned)
	if review := run[*prepare.Review](w, "review_handoff", input{"handoff": link}); review.Used {
		t.Errorf("marked as used by %v", review.Sent)
	}
	if status := w.status(input{"handoff": link, "hash": edited}); *status.MatchesPrepared || !strings.Contains(status.HumanSummary, "NOT") {
		t.Errorf("got %s", dump(status))
	}
}

func TestReplacement(t *testing.T) {
	w := newWorld(t)
	w.Call(t, nil, "evm_setAutomine", false)
	for _, spedUp := range []bool{false, true} {
		result := w.ready(w.transfer("1.5 USD6"))
		var nonce hexutil.Uint64
		w.Call(t, &nonce, "eth_getTransactionCount", w.alice, "latest")
		tx := input{"from": w.alice, "to": w.usd6, "data": result.UnsignedTx.Data, "gas": "0x20000", "nonce": nonce, "gasPrice": "0x100000000"}
		first := w.submit(tx)
		run[any](w, "report_handoff", input{"handoff": result.Handoff.URL, "hash": first})
		if tx["gasPrice"] = "0x200000000"; !spedUp {
			tx["to"], tx["data"] = w.alice, "0x"
		}
		second := w.submit(tx)
		w.Call(t, nil, "evm_mine")

		if status := w.wantStatus(input{"hash": first}, prepare.Replaced); status.ReplacedBy != second.Hex() {
			t.Errorf("got %s", dump(status))
		}
		w.wantStatus(input{"handoff": result.Handoff.URL}, map[bool]string{false: prepare.Replaced, true: prepare.Mined}[spedUp])
	}
}

func TestAnApprovalLeftByAFailedCallCanBeRevoked(t *testing.T) {
	w := newWorld(t)
	taker := w.deploy("Taker")
	take := input{"address": taker, "fn": "take(address,uint256)", "args": []any{w.usd6, 70}}
	result := w.ready(with(take, "before", w.prepare(take).Fix.Before))
	w.Send(t, result.Before[0])
	w.send(w.bob, taker, "setShut(bool)", true)
	w.Send(t, result.UnsignedTx)

	status := w.wantStatus(input{"handoff": result.Handoff.URL}, prepare.Failed)
	if !strings.Contains(status.HumanSummary, "shut") || status.Revoke == nil {
		t.Fatalf("got %s", dump(status))
	}
	w.sign(&run[*prepare.Review](w, "review_handoff", input{"handoff": status.Revoke.URL}).Result)
	left := run[struct{ Values []struct{ Value string } }](w, "read_contract", input{"address": w.usd6, "fn": "allowance", "args": []any{w.alice, taker}})
	if left.Values[0].Value != "0" {
		t.Errorf("allowance left: %v", left)
	}
	if status := w.status(input{"handoff": result.Handoff.URL}); status.Revoke != nil {
		t.Errorf("it is offered again: %s", dump(status.Revoke))
	}
}

func TestCallsInsideASmartAccountsBatchAreMatched(t *testing.T) {
	w := newWorld(t)
	account := w.deploy("Account")
	w.send(w.alice, w.usd6, "transfer(address,uint256)", account, 100)
	in := with(w.transfer("60"), "before", []input{{"to": w.usd6, "fn": "transfer", "args": []any{w.alice, 40}}})
	result := w.ready(with(in, "from", account))
	hash := w.send(w.bob, account, "run(address[],bytes[])", []common.Address{w.usd6, w.usd6},
		[][]byte{hexutil.MustDecode(result.Before[0].Data), hexutil.MustDecode(result.UnsignedTx.Data)}).TransactionHash
	run[any](w, "report_handoff", input{"handoff": result.Handoff.URL, "hash": hash})
	if status := w.wantStatus(input{"handoff": result.Handoff.URL}, prepare.Mined); !*status.MatchesPrepared || status.Differences != nil {
		t.Errorf("got %s", dump(status))
	}
}

func TestCallsMinedOutOfOrder(t *testing.T) {
	w := newWorld(t)
	approve := input{"to": w.usd6, "fn": "approve", "args": []any{w.Addresses["v3Positions"], 5}}
	result := w.ready(with(w.transfer("1"), "before", []input{approve}))
	w.Send(t, result.UnsignedTx)
	w.Send(t, result.Before[0])
	if status := w.wantStatus(input{"handoff": result.Handoff.URL}, prepare.Mined); !strings.Contains(dump(status.Differences), "before[0] was mined after") {
		t.Errorf("got %s", dump(status))
	}
}

func TestAReorganisationTakesBackMined(t *testing.T) {
	w := newWorld(t)
	result := w.ready(w.transfer("1.5 USD6"))
	var snapshot string
	w.Call(t, &snapshot, "evm_snapshot")
	w.Call(t, nil, "anvil_mine", 3)
	byHash := input{"hash": w.sign(result).TransactionHash}
	w.wantStatus(byHash, prepare.Mined)

	w.Call(t, nil, "evm_revert", snapshot)
	w.wantStatus(byHash, prepare.Unknown)
	w.wantStatus(input{"handoff": result.Handoff.URL}, prepare.Unsigned)
	other := w.send(w.alice, w.usd6, "transfer(address,uint256)", w.bob, 1).TransactionHash
	if status := w.wantStatus(byHash, prepare.Replaced); status.ReplacedBy != other.Hex() {
		t.Errorf("got %s", dump(status))
	}
}

// A node that has forgotten a transaction shows a used nonce, as it does for a replaced one.
func TestReplacedNeedsTheReplacement(t *testing.T) {
	w := newWorld(t)
	w.Call(t, nil, "evm_setAutomine", false)
	hash := w.submit(w.ready(w.transfer("1")).UnsignedTx)
	w.wantStatus(input{"hash": hash}, prepare.Pending)
	w.Call(t, nil, "anvil_dropTransaction", hash)
	w.Call(t, nil, "anvil_setNonce", w.alice, "0x1000")
	w.Call(t, nil, "evm_mine")
	w.wantStatus(input{"hash": hash}, prepare.Unknown)
}

func TestWaitingRepeatsNoSearch(t *testing.T) {
	w := newWorld(t)
	byLink := input{"handoff": w.ready(w.transfer("1.5 USD6")).Handoff.URL}
	for range 3 {
		w.send(w.alice, w.usd6, "transfer(address,uint256)", w.bob, 1)
	}
	w.node.Reset(t)
	w.wantStatus(with(byLink, "wait", 2), prepare.Unsigned)
	if asked := w.node.Stats(t).ByMethod; asked["eth_getBlockByNumber"] != 3 {
		t.Errorf("the node was asked %v", asked)
	}
}
