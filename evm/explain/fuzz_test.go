package explain

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/evm/resolve"
)

// FuzzExplain plays a contract that answers every call, event and probe with bytes of its choosing.
func FuzzExplain(f *testing.F) {
	word := common.HexToHash("0xbebebebebebebebebebebebebebebebebebebebe").Bytes()
	for i := range standardEntries() {
		f.Add(uint8(i), uint8(i), word, []byte(strings.Repeat(string(word), i%7)), common.HexToHash("0x1").Bytes())
	}
	service, err := names.New(names.Options{Offline: true})
	if err != nil {
		f.Fatal(err)
	}
	resolver, err := resolve.New(resolve.Options{Names: service, Offline: true})
	if err != nil {
		f.Fatal(err)
	}
	x, sender, contract := New(resolver, service), common.Address(word[12:]), common.HexToAddress("0xc0dec0dec0dec0dec0dec0dec0dec0dec0dec0de")
	f.Fuzz(func(t *testing.T, pick, flags uint8, before, data, after []byte) {
		entry := standardEntries()[int(pick)%len(standardEntries())]
		id := entry.Selector()
		log := fork.Log{Address: contract, Topics: []common.Hash{entry.Topic(), abi.Word(before, 0), abi.Word(after, 0), abi.Word(before, 1)}[:flags%5], Data: data, Position: int(flags % 3)}
		input := append(id[:], data...)
		root := &fork.Frame{Type: "CALL", From: sender, To: contract, Input: input, Output: after, Value: big.NewInt(int64(flags % 2)), Logs: []fork.Log{log}}
		root.Calls = []*fork.Frame{{Type: "CALL", From: contract, To: contract, Input: data, Output: input, Error: reverted}}
		if flags&0x80 != 0 {
			root.Error, root.Logs = reverted, nil
		}
		slot := crypto.Keccak256Hash(data)
		run := &fork.Result{
			Source:  []fork.Source{fork.Local, fork.NodeTrace, fork.NodeLogs, fork.Local}[flags>>5&3],
			Txs:     []fork.Tx{{From: sender, To: &contract, Data: input, Root: root, Success: root.Error == "", Output: after}},
			Storage: []fork.SlotChange{{Address: contract, Slot: slot, Before: abi.Word(before, 0), After: abi.Word(after, 0)}}, Preimages: map[common.Hash][]byte{slot: data},
			Answers: map[fork.ProbeKey]fork.Answers{},
		}
		for _, p := range Probes(run) {
			run.Answers[p.Key()] = fork.Answers{Before: fork.Answer{OK: true, Output: before}, After: fork.Answer{OK: true, Output: after}}
		}
		r := x.Explain(t.Context(), chain.Chain{ID: 1}, run, Options{})
		reply, err := json.Marshal([]any{r.Brief(false), r.Summary(sender, Future), Risks(r, sender)})
		if err != nil || len(reply) > 32<<10 || strings.ContainsAny(string(reply), "\u202e\u200b") || strings.Contains(r.Summary(sender, Past), "\n") {
			t.Fatalf("%v: %s", err, reply)
		}
	})
}

func FuzzLayout(f *testing.F) {
	f.Add(`{"storage":[{"label":"a%s","slot":"0","type":"s"}],"types":{"s":{"encoding":"inplace","numberOfBytes":"64","members":[{"label":"b","slot":"0","type":"s"}]}}}`, uint8(0))
	f.Add(`{"storage":[{"label":"a","slot":"1","offset":31,"type":"t"}],"types":{"t":{"encoding":"inplace","base":"u","numberOfBytes":"96"},"u":{"label":"int8","numberOfBytes":"1"}}}`, uint8(2))
	f.Add(`{"storage":[{"label":"m","slot":"3","type":"m"}],"types":{"m":{"encoding":"mapping","value":"m"}}}`, uint8(0x83))
	f.Fuzz(func(t *testing.T, text string, slot uint8) {
		l := new(layout)
		if json.Unmarshal([]byte(text), l) != nil {
			return
		}
		p := place{base: common.Hash{31: slot & 7}}
		if slot&0x80 != 0 {
			p.steps = []step{{key: []byte("key")}}
		}
		change := fork.SlotChange{After: common.MaxHash}
		if label := stateChange(change, l.variables(p, change)).Label; strings.ContainsAny(label, "%\n") || len(label) > 16<<10 {
			t.Fatal(label)
		}
	})
}

// The selectors and slots are written out so that nothing is hashed at start-up.
func TestConstantsMatchTheirDefinitions(t *testing.T) {
	for sel, signature := range map[selector]string{
		selSafeTransferData: "safeTransferFrom(address,address,uint256,bytes)", selTransfer1155: "safeTransferFrom(address,address,uint256,uint256,bytes)",
		selIncreaseAllowance: "increaseAllowance(address,uint256)", selDecreaseAllowance: "decreaseAllowance(address,uint256)",
		selPendingOwner: "pendingOwner()", selAdmin: "admin()", selHasRole: "hasRole(bytes32,address)", selMultiSend: "multiSend(bytes)",
		selPermit2Transfer:    "transferFrom(address,address,uint160,address)",
		selExecFromModule:     "execTransactionFromModule(address,uint256,bytes,uint8)",
		selExecFromModuleData: "execTransactionFromModuleReturnData(address,uint256,bytes,uint8)",
	} {
		if selectorOf(crypto.Keccak256([]byte(signature))) != sel {
			t.Errorf("%s is not %#x", signature, sel)
		}
	}
	for name, less := range map[string]int64{
		"eip1967.proxy.implementation": 1, "eip1967.proxy.admin": 1, "eip1967.proxy.beacon": 1, "org.zeppelinos.proxy.implementation": 0,
		"org.zeppelinos.proxy.admin": 0, "PROXIABLE": 0, "guard_manager.guard.address": 0, "fallback_manager.handler.address": 0,
	} {
		slot := new(big.Int).Sub(crypto.Keccak256Hash([]byte(name)).Big(), big.NewInt(less))
		if _, ok := controlSlots()[common.BigToHash(slot)]; !ok {
			t.Errorf("no slot for %s", name)
		}
	}
	for _, hex := range []string{
		"0xa238cbeb142c10ef7ad8442c6d1f9e89e07e7761", "0x998739bfdaadde7c933b942a68053933098f9eda", "0x40a2accbd92bca938b02010e17a5b8929b49130d",
		"0xa1dabef33b3b82c7814b6d82a79e50f4ac44102b", "0x38869bf66a61cf6bdb996a6ae40d5853fd43b526", "0x9641d764fc13c8b624c04430c7356c1c7c8102e2",
	} {
		if !IsMultiSend(common.HexToAddress(hex)) {
			t.Errorf("the checksum of %s is wrong", hex)
		}
	}
}
