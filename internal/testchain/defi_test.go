package testchain

import "testing"

func TestReplayedWorldMatchesItsManifest(t *testing.T) {
	world := DeFi(t)
	for _, tx := range world.Transactions {
		if got := world.Wait(t, tx.Hash); uint64(got.GasUsed) != tx.Expected.GasUsed || uint64(got.BlockNumber) != tx.Block {
			t.Errorf("%s: used %d gas in block %d, want %d in %d", tx.Name, got.GasUsed, got.BlockNumber, tx.Expected.GasUsed, tx.Block)
		}
	}
	proxy := Slow(t, world.URL, "--delay-ms", "0")
	call := world.Calls[0]
	receipt := (&Node{URL: proxy.URL}).Send(t, Tx{From: call.From, To: &call.To, Data: call.Data})
	if uint64(receipt.GasUsed) != call.Expected.GasUsed || proxy.Stats(t).ByMethod["eth_sendTransaction"] != 1 {
		t.Errorf("%s through the proxy: %+v, %+v", call.Name, receipt, proxy.Stats(t))
	}
	artifact := Compile(t, "contract Empty {}")["Empty"]
	var code string
	if world.Call(t, &code, "eth_getCode", world.Deploy(t, artifact.Code), "latest"); code != artifact.Runtime.String() {
		t.Errorf("deployed %s, want %s", code, artifact.Runtime)
	}
}
