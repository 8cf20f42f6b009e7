package chain

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/fault"
)

func TestChainsByNameOrID(t *testing.T) {
	pool, err := NewPool(Options{Chains: []Chain{{ID: 777, Name: "mine"}, {ID: 8453, Explorer: "https://example.org"}}})
	if err != nil {
		t.Fatal(err)
	}
	for ref, want := range map[string]uint64{
		"Base": 8453, "8453": 8453, "0x2105": 8453, "eip155:10": 10, "base-mainnet": 8453, "Base Sepolia": 84532, "mine": 777,
	} {
		c, err := pool.Client(t.Context(), ref)
		if err != nil || c.chainID() != want {
			t.Errorf("%q: %v", ref, err)
		}
	}
	if base := pool.describe(8453); base.Family != OP || base.Explorer != "https://example.org" {
		t.Errorf("override gave %+v", base)
	}
	if _, err := pool.Client(t.Context(), "bsae"); !fault.Is(err, fault.UnknownChain) {
		t.Errorf("got %v", err)
	}
	if _, err := pool.Client(t.Context(), "etherium"); !strings.Contains(err.Error(), "Did you mean ethereum") {
		t.Errorf("got %v", err)
	}
	if _, err := pool.Client(t.Context(), ""); !fault.Is(err, fault.InvalidInput) {
		t.Errorf("got %v", err)
	}
}

func TestOfflineUsesOnlyTheUsersNodes(t *testing.T) {
	pool, err := NewPool(Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range Catalogue() {
		if got := pool.endpoints(c.ID); len(got) != 0 {
			t.Errorf("%s would use %s", c.Name, got[0].host)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for _, options := range []Options{
		{RPC: []string{"wss://example.org/SECRET"}},
		{Chains: []Chain{{Name: "no-id"}}},
		{Chains: []Chain{{ID: 5, Name: "base"}}},
		{Chains: []Chain{{ID: 5, Family: "solana"}}},
	} {
		if _, err := NewPool(options); !fault.Is(err, fault.InvalidConfig) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%+v: got %v", options, err)
		}
	}
}

func TestParseBlock(t *testing.T) {
	hash := "0x" + strings.Repeat("ab", 32)
	for in, want := range map[string]string{
		"": `"latest"`, " Safe": `"safe"`, "0": `"0x0"`, "255": `"0xff"`, "0x0ff": `"0xff"`, hash: `{"blockHash":"` + hash + `"}`,
		"-1": "", "1.5": "", "0x": "", "newest": "", "99999999999999999999": "",
	} {
		ref, err := ParseBlock(in)
		got, _ := json.Marshal(ref)
		if (err != nil) != (want == "") || (err == nil && string(got) != want) {
			t.Errorf("%q: got %s, %v", in, got, err)
		}
	}
}

func TestTransactionsOfAnyTypeAreRead(t *testing.T) {
	var tx Transaction
	deposit := `{"type":"0x7e","hash":"0x` + strings.Repeat("11", 32) + `","to":null,"mint":"0x0a","value":"0x0","gas":21000,"blockNumber":"0x05","blockHash":null}`
	if err := json.Unmarshal([]byte(deposit), &tx); err != nil {
		t.Fatal(err)
	}
	if tx.Type != DepositTxType || tx.To != nil || tx.Mint.Int64() != 10 || tx.Gas != 21000 || *tx.BlockNumber != 5 {
		t.Errorf("got %+v", tx)
	}
}

func TestEmptyFieldsOfAnyShapeAreRead(t *testing.T) {
	hash := `"0x` + strings.Repeat("11", 32) + `"`
	var block Block
	if err := json.Unmarshal([]byte(`{"number":"0x1","timestamp":"0x2","miner":null,"extraData":null,"mixHash":"0x","withdrawalsRoot":"0x",
		"requestsHash":null,"transactions":[{"hash":`+hash+`,"input":null,"data":null,"to":"","accessList":null,"feeCurrency":null}]}`), &block); err != nil {
		t.Fatal(err)
	}
	if tx := block.Transactions[0]; block.RequestsHash != nil || len(tx.Input) > 0 || tx.To != nil || tx.FeeToken != nil || tx.Value.Sign() != 0 {
		t.Errorf("got %+v", block)
	}
	var receipt Receipt
	if err := json.Unmarshal([]byte(`{"gasUsed":"0x0","status":1,"l1Fee":null,"l1FeeScalar":"0.684","contractAddress":null,
		"logs":[{"address":"0x`+strings.Repeat("22", 20)+`","topics":null,"data":null}]}`), &receipt); err != nil || !receipt.Success || len(receipt.Logs) != 1 {
		t.Errorf("got %+v, %v", receipt, err)
	}
}
