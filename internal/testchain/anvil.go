package testchain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

// Accounts are the first of anvil's funded, unlocked accounts.
var Accounts = []common.Address{
	common.HexToAddress("0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266"),
	common.HexToAddress("0x70997970c51812dc3a010c7d01b50e0d17dc79c8"),
	common.HexToAddress("0x3c44cdddb6a900fa2b585dd299e03d12fa4293bc"),
	common.HexToAddress("0x90f79bf6eb2c4f870365e785982e1f101e93b906"),
}

// Keys are the publicly known private keys of [Accounts].
var Keys = []string{
	"0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80",
	"0x59c6995e998f97a5a0044966f0945389dc9e86dae88c7a8412f4603b6b78690d",
	"0x5de4111afa1a4b94908f83103eb1f1706367c2e68ca870fc3fb9a804cdab365a",
	"0x7c852118294e51e653712a81e05800f419141751be58f605c371e15141b007a6",
}

// Node is a running node. Its client shares no code with the one under test.
type Node struct{ URL string }

// Tx is a transaction for [Node.Send]. Anvil estimates Gas when it is zero.
type Tx struct {
	From  common.Address  `json:"from"`
	To    *common.Address `json:"to,omitempty"`
	Data  hexutil.Bytes   `json:"data,omitempty"`
	Value *hexutil.Big    `json:"value,omitempty"`
	Gas   hexutil.Uint64  `json:"gas,omitempty"`
}

// Receipt is the outcome of a mined transaction.
type Receipt struct {
	TransactionHash   common.Hash
	BlockNumber       hexutil.Uint64
	Status            hexutil.Uint64
	GasUsed           hexutil.Uint64
	EffectiveGasPrice *hexutil.Big
	ContractAddress   *common.Address
	Logs              []struct {
		Address common.Address
		Topics  []common.Hash
		Data    hexutil.Bytes
	}
}

// Anvil starts an empty chain, under Osaka's rules unless flags say otherwise.
func Anvil(t TB, flags ...string) *Node {
	t.Helper()
	args := append([]string{"--port", "0"}, flags...)
	if !slices.Contains(flags, "--hardfork") {
		args = append(args, "--hardfork", "osaka")
	}
	return &Node{URL: serve(t, exec.Command(Tool(t, "anvil"), args...))}
}

// Try makes one JSON-RPC call. out may be nil.
func (n *Node) Try(out any, method string, params ...any) error {
	body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": append([]any{}, params...)})
	if err != nil {
		return err
	}
	resp, err := http.Post(n.URL, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	var reply struct{ Result, Error json.RawMessage }
	switch err := json.NewDecoder(resp.Body).Decode(&reply); {
	case err != nil:
		return err
	case reply.Error != nil:
		return fmt.Errorf("%s: %s", method, reply.Error)
	case out == nil:
		return nil
	}
	return json.Unmarshal(reply.Result, out)
}

// Call is [Node.Try] that fails the test on an error.
func (n *Node) Call(t TB, out any, method string, params ...any) {
	t.Helper()
	must(t, n.Try(out, method, params...))
}

// Send has the node sign and mine tx: a [Tx], or anything else that eth_sendTransaction takes.
func (n *Node) Send(t TB, tx any) Receipt {
	t.Helper()
	var hash common.Hash
	n.Call(t, &hash, "eth_sendTransaction", tx)
	return n.Wait(t, hash)
}

// Wait returns a transaction's receipt once it is mined.
func (n *Node) Wait(t TB, hash common.Hash) Receipt {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		var receipt *Receipt
		if n.Call(t, &receipt, "eth_getTransactionReceipt", hash); receipt != nil {
			return *receipt
		}
	}
	t.Fatalf("transaction %s was not mined", hash)
	return Receipt{}
}

// Deploy runs creation code, with any constructor arguments appended, from the first account.
func (n *Node) Deploy(t TB, code []byte) common.Address {
	t.Helper()
	receipt := n.Send(t, Tx{From: Accounts[0], Data: code})
	if receipt.Status != 1 {
		t.Fatalf("deployment %s reverted", receipt.TransactionHash)
	}
	return *receipt.ContractAddress
}
