package approvals_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/math"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/onchaintest"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/provider/approvals"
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

func TestSaysHowFarANarrowNodeLetItSearch(t *testing.T) {
	w := onchaintest.New(t)
	token := w.Create("Dollar")
	w.Do(w.Alice, token, "approve(address,uint256)", w.Bob, 1)
	w.Call(t, nil, "anvil_mine", 150)
	narrow := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		var calls []struct {
			ID     json.RawMessage
			Method string
			Params []any
		}
		body, _ := io.ReadAll(r.Body)
		single := body[0] == '{'
		if single {
			body = fmt.Appendf(nil, "[%s]", body)
		}
		_ = json.Unmarshal(body, &calls)
		var replies []any
		for _, c := range calls {
			var result json.RawMessage
			reply := in{"jsonrpc": "2.0", "id": c.ID, "result": &result}
			if c.Method == "eth_getLogs" && c.Params[0].(in)["fromBlock"] != c.Params[0].(in)["toBlock"] {
				reply = in{"jsonrpc": "2.0", "id": c.ID, "error": in{"code": -32005, "message": "block range too large"}}
			} else if err := w.Try(&result, c.Method, c.Params...); err != nil {
				t.Error(err)
			}
			replies = append(replies, reply)
		}
		if single {
			_ = json.NewEncoder(out).Encode(replies[0])
		} else {
			_ = json.NewEncoder(out).Encode(replies)
		}
	}))
	defer narrow.Close()
	w.Open(chaintool.Config{RPC: []string{narrow.URL}, Account: w.Alice.Hex()})

	page := list(w, in{})
	if len(page.Approvals) > 0 || page.Complete || page.FromBlock <= 2 || !strings.Contains(page.Note, fmt.Sprintf("blocks %d to 152", page.FromBlock)) {
		t.Fatalf("%s", onchaintest.Dump(page))
	}
	for len(page.Approvals) == 0 {
		if page.Cursor == "" {
			t.Fatal("the search ended without the approval")
		}
		page = list(w, in{"cursor": page.Cursor})
	}
}
