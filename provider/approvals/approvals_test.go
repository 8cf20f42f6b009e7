package approvals_test

import (
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/math"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/provider/approvals"
	"github.com/chaintool-go/chaintool/provider/onchain/onchaintest"
)

type in = onchaintest.In

func list(w *onchaintest.World, input in) *approvals.Output {
	return onchaintest.Run[*approvals.Output](w, "list_approvals", input)
}

func TestListsWhatStandsAndRevokesIt(t *testing.T) {
	w := onchaintest.New(t)
	token, art, permit2 := w.Create("Dollar"), w.Create("Art"), w.Permit2(t)
	carol, dave := testchain.Accounts[2], testchain.Accounts[3]
	const approve, move = "approve(address,uint256)", "transferFrom(address,address,uint256)"
	w.Do(w.Alice, token, approve, w.Bob, 5000000)
	w.Do(w.Bob, token, move, w.Alice, w.Bob, 2000000) // logs no approval
	w.Do(w.Alice, token, approve, carol, 1)
	w.Do(carol, token, move, w.Alice, carol, 1)
	w.Do(w.Alice, token, approve, dave, math.MaxBig256)
	w.Do(w.Bob, token, approve, w.Alice, 9)
	for id := 1; id <= 2; id++ {
		w.Do(w.Alice, art, "mint(address,uint256)", w.Alice, id)
		w.Do(w.Alice, art, approve, w.Bob, id)
	}
	w.Do(w.Bob, art, move, w.Alice, w.Bob, 2)
	w.Do(w.Bob, art, approve, carol, 2) // no longer Alice's
	w.Do(w.Alice, art, "setApprovalForAll(address,bool)", carol, true)
	w.Do(w.Alice, permit2, "approve(address,address,uint160,uint48)", token, w.Bob, 7000000, 1<<40)
	w.Do(w.Alice, permit2, "approve(address,address,uint160,uint48)", token, carol, 8000000, 1) // expired

	out := list(w, in{})
	var got []string
	for _, a := range out.Approvals {
		got = append(got, a.Kind+" "+a.Formatted)
	}
	want := []string{"permit2 7 USD6", "operator all of ART", "erc721 ART #1", "erc20 unlimited USD6", "erc20 3 USD6"}
	if !slices.Equal(got, want) || !out.Complete {
		t.Fatalf("%q: %s", got, onchaintest.Dump(out))
	}
	if one := list(w, in{"tokenAddress": art}); len(one.Approvals) != 2 {
		t.Errorf("%s", onchaintest.Dump(one))
	}
	if late := list(w, in{"fromBlock": out.Block - 1}); len(late.Approvals) != 1 || late.Complete || !strings.Contains(late.Note, "others may stand") {
		t.Errorf("%s", onchaintest.Dump(late))
	}
	w.Fails(fault.NoContract, "", "list_approvals", in{"tokenAddress": w.Bob})

	for _, a := range out.Approvals {
		w.Send(t, onchaintest.Run[*prepare.Result](w, "prepare_tx", in{"address": a.Revoke.Address, "fn": a.Revoke.Fn, "args": a.Revoke.Args}).UnsignedTx)
	}
	if left := list(w, in{}).Approvals; left == nil || len(left) > 0 {
		t.Errorf("%s", onchaintest.Dump(left))
	}
}

func TestManyApprovalsComeInPages(t *testing.T) {
	const many = 205
	w := onchaintest.New(t)
	token := w.Create("Dollar")
	for i := range many {
		w.Do(w.Alice, token, "approve(address,uint256)", common.BigToAddress(big.NewInt(int64(1000+i))), 1)
	}
	first := list(w, in{})
	second := list(w, in{"cursor": first.Cursor})
	spenders := map[string]bool{}
	for _, a := range slices.Concat(first.Approvals, second.Approvals) {
		spenders[a.Spender] = true
	}
	if len(spenders) != many || len(first.Approvals) != 200 || first.Complete || second.Complete || second.Cursor != "" || first.FromBlock == 0 {
		t.Fatalf("%d spenders; %s; %s", len(spenders), first.Note, second.Note)
	}
}
