package fork

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

// fixture is one of go-ethereum's tracer tests: a public transaction with its prestate.
type fixture struct {
	Genesis struct {
		Alloc  prestate
		Config *params.ChainConfig
	}
	Context struct {
		Number, Timestamp, Difficulty, GasLimit, BaseFeePerGas *chain.Quantity
		Miner                                                  common.Address
	}
	Input        hexutil.Bytes
	TracerConfig struct{ OnlyTopCall, WithLog, DiffMode, DisableStorage bool }
	Result       json.RawMessage
}

// replay finds the fixture's state as a session would: each run is given only what earlier ones missed.
func (f *fixture) replay(t *testing.T) *attempt {
	t.Helper()
	c := f.Context
	header := chain.Header{
		Number: c.Number.Uint64(), Time: c.Timestamp.Uint64(), Difficulty: c.Difficulty.Word().Big(),
		GasLimit: c.GasLimit.Uint64(), BaseFee: c.BaseFeePerGas.Big(), Miner: c.Miner,
	}
	var signed types.Transaction
	if err := signed.UnmarshalBinary(f.Input); err != nil {
		t.Fatal(err)
	}
	from, err := types.Sender(types.MakeSigner(f.Genesis.Config, new(big.Int).SetUint64(header.Number), header.Time), &signed)
	if err != nil {
		t.Fatal(err)
	}
	tx := &chain.Transaction{
		From: from, To: signed.To(), Input: signed.Data(), Value: signed.Value(), Nonce: signed.Nonce(), Gas: signed.Gas(),
		GasPrice: signed.GasPrice(), MaxFeePerGas: signed.GasFeeCap(), MaxPriorityFeePerGas: signed.GasTipCap(),
		AccessList: signed.AccessList(), Authorizations: signed.SetCodeAuthorizations(),
	}
	r := &replay{tx: tx, receipt: new(chain.Receipt), block: chain.Block{Header: header}}
	env := newEnvironment(chain.Chain{ID: f.Genesis.Config.ChainID.Uint64()}, header, ruleSet{era: eraOfSchedule(f.Genesis.Config, &header)})
	all, known := f.Genesis.Alloc.facts(certain, true), facts{}
	for {
		a := plan{steps: []step{r.step(tx, r.receipt)}}.attempt(t.Context(), env, func(k key) fact { return known[k] }, newSteering())
		if len(a.doubts) == 0 {
			return a
		}
		for _, k := range a.doubts {
			value, ok := all[k]
			if !ok && k.kind == kindCode {
				value = codeFact(nil, certain)
			}
			value.certainty = certain
			known[k] = value
		}
	}
}

func (f *fixture) compareFrames(got, want *Frame) error {
	created := strings.HasPrefix(want.Type, "CREATE") && want.Error != "" // geth drops the address
	if got.Type != want.Type || got.From != want.From || (got.To != want.To && !created) || got.Gas != want.Gas ||
		got.GasUsed != want.GasUsed || got.Error != want.Error || !bytes.Equal(got.Input, want.Input) ||
		!bytes.Equal(got.Output, want.Output) || toU256(got.Value).Cmp(toU256(want.Value)) != 0 {
		return fmt.Errorf("got %+v, want %+v", got, want)
	}
	if f.TracerConfig.OnlyTopCall {
		return nil
	}
	samePlace := func(a, b Log) bool { return sameLog(a, b) && a.Position == b.Position }
	if len(got.Calls) != len(want.Calls) || (f.TracerConfig.WithLog && !slices.EqualFunc(got.Logs, want.Logs, samePlace)) {
		return fmt.Errorf("calls or logs of %+v differ from %+v", got, want)
	}
	for i := range got.Calls {
		if err := f.compareFrames(got.Calls[i], want.Calls[i]); err != nil {
			return err
		}
	}
	return nil
}

func compareDiff(a *attempt, pre, post prestate) error {
	want := map[key]SlotChange{}
	for _, side := range []prestate{pre, post} {
		for address, account := range side {
			for slot := range account.Storage {
				if before, after := pre[address].Storage[slot], post[address].Storage[slot]; before != after {
					want[slotKey(address, slot)] = SlotChange{Address: address, Slot: slot, Before: before, After: after}
				}
			}
		}
	}
	for address, account := range post {
		if account.Code != nil && !bytes.Equal(account.Code, a.result.Code[address]) {
			return fmt.Errorf("the code of %s differs", address)
		}
	}
	for _, change := range a.result.Storage {
		if k := slotKey(change.Address, change.Slot); want[k] != change {
			return fmt.Errorf("got %+v, want %+v", change, want[k])
		}
	}
	if len(want) != len(a.result.Storage) {
		return fmt.Errorf("%d changes, want %d", len(a.result.Storage), len(want))
	}
	return nil
}

func TestPublicTransactions(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(filepath.Join(testchain.Shared(t, "mainnet-txs"), "*", "*.json"))
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		folder := filepath.Base(filepath.Dir(path))
		t.Run(folder+"/"+filepath.Base(path), func(t *testing.T) {
			var f fixture
			var tree tracedFrame
			var diff struct{ Pre, Post prestate }
			var touched prestate
			decode := func(data []byte, into any) {
				if err := json.Unmarshal(data, into); err != nil {
					t.Fatal(err)
				}
			}
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			decode(data, &f)
			a := f.replay(t)
			switch {
			case strings.HasPrefix(folder, "call_tracer"):
				decode(f.Result, &tree)
				err = f.compareFrames(a.result.Txs[0].Root, tree.frame())
			case f.TracerConfig.DiffMode:
				decode(f.Result, &diff)
				a.collectCode(nil, certain)
				err = compareDiff(a, diff.Pre, diff.Post)
			default:
				decode(f.Result, &touched)
				a.result.Txs[0].Root.Walk(func(frame *Frame) bool {
					if _, ok := touched[frame.To]; !ok || frame.Error != "" {
						err = fmt.Errorf("geth did not make the call %+v", frame)
					}
					return true
				})
			}
			if err != nil {
				t.Errorf("%.1500s", err)
			}
		})
	}
}
