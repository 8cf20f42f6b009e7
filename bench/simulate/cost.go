//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

// warm measures the CPU that a long-lived process spends on a swap that it has seen before.
func (b bench) warm() {
	const rounds = 100
	home, err := os.MkdirTemp("", "bench-simulate")
	if err != nil {
		b.Fatalf("%v", err)
	}
	b.Cleanup(func() { _ = os.RemoveAll(home) })
	app, err := chaintool.New(chaintool.Config{Home: home, Offline: true, RPC: []string{b.proxy("--plain --delay-ms 0").URL}})
	if err != nil {
		b.Fatalf("%v", err)
	}
	defer app.Close()

	fmt.Println("\n| warm process | CPU for each |\n|---|---|")
	for _, j := range b.jobs() {
		if !strings.HasSuffix(j.name, "3hop") {
			continue
		}
		input, _ := json.Marshal(j.input)
		var start time.Duration
		for i := range rounds + 1 {
			if i == 1 {
				start = testchain.CPUTime()
			}
			if _, err := app.Kit.Call(context.Background(), j.action, input); err != nil {
				b.Fatalf("%v", err)
			}
		}
		fmt.Printf("| %s | %.1f ms |\n", j.name, (testchain.CPUTime()-start).Seconds()*1000/rounds)
	}
}

// fullBlock replays the last of 400 swaps through the same pools, so that none can be skipped.
func (b bench) fullBlock() {
	const count = 400
	world := b.world
	world.Call(b, nil, "evm_setAutomine", false)
	world.Call(b, nil, "evm_setBlockGasLimit", "0x1dcd6500")
	var busy struct{ Transactions []testchain.Tx }
	var inputs struct {
		Transactions []struct{ Input hexutil.Bytes }
	}
	last := world.Transactions[slices.IndexFunc(world.Transactions, func(tx testchain.MinedTx) bool { return tx.Name == "busy-last" })]
	world.Call(b, &busy, "eth_getBlockByNumber", hexutil.Uint64(last.Block), true)
	world.Call(b, &inputs, "eth_getBlockByNumber", hexutil.Uint64(last.Block), true)
	for i := range count {
		tx := busy.Transactions[i%len(busy.Transactions)]
		tx.Data = inputs.Transactions[i%len(busy.Transactions)].Input
		world.Call(b, nil, "eth_sendTransaction", tx)
	}
	world.Call(b, nil, "evm_mine")
	var block struct{ Transactions []common.Hash }
	world.Call(b, &block, "eth_getBlockByNumber", "latest", false)
	if len(block.Transactions) != count {
		b.Fatalf("the block has %d transactions, not %d", len(block.Transactions), count)
	}

	receipt := world.Wait(b, block.Transactions[count-1])
	j := job{name: "full block", action: "decode_tx", input: map[string]any{"hash": receipt.TransactionHash}}
	if j.expected.GasUsed = uint64(receipt.GasUsed); receipt.Status == 1 {
		j.expected.Status = "success"
	}
	m := b.ours(b.proxy("--plain"), j)
	usage, _ := m.state.SysUsage().(*syscall.Rusage)
	peak := usage.Maxrss >> 10
	if runtime.GOOS == "darwin" { // which counts bytes, not kilobytes
		peak >>= 10
	}
	fmt.Printf("\n| replay | plain node | peak memory | limit |\n|---|---|---|---|\n| last of %d swaps | %s | %d MB | 256 MB |\n", count, m, peak)
}
