package resolve

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

type account struct {
	Code    hexutil.Bytes
	Storage map[common.Hash]common.Hash
}

// surveyOf surveys a contract in a world with no node, where every call reverts.
func surveyOf(t *testing.T, r *Resolver, world map[common.Address]account, address common.Address) *survey {
	state := r.newState(t.Context())
	for {
		found := r.survey(state, 1, address, true)
		if len(state.missing) == 0 {
			return found
		}
		for _, q := range state.missing {
			a := answer{Word: world[q.To].Storage[q.Slot], Reverted: q.Method == ethCall}
			if q.Method == getCode {
				a = state.read(q, world[q.To].Code, common.Hash{}, nil)
			}
			state.answers[q] = a
		}
	}
}

func TestVerifiedMainnetContracts(t *testing.T) {
	t.Parallel()
	file := must.Get(os.Open(testchain.Shared(t, "corpus/mainnet.jsonl.gz")))
	defer file.Close()
	r, total, proxies := offline(Options{}), 0, 0
	for lines := json.NewDecoder(must.Get(gzip.NewReader(file))); lines.More(); total++ {
		var contract struct {
			ID   string
			Code hexutil.Bytes
			ABI  json.RawMessage
		}
		if err := lines.Decode(&contract); err != nil {
			t.Fatal(err)
		}
		if code := r.recover(crypto.Keccak256Hash(contract.Code), contract.Code); !code.fits(must.Get(abi.Parse(contract.ABI))) {
			t.Errorf("%s: its verified ABI is refused", contract.ID)
		}
		found := surveyOf(t, r, map[common.Address]account{somewhere: {Code: contract.Code}}, somewhere)
		if found.layers[0].forwards || found.open {
			proxies++
		}
	}
	if total != 947 || proxies != 6 {
		t.Errorf("%d of %d contracts forward their calls, want 6 of 947", proxies, total)
	}
}

func TestMainnetProxies(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, address, kind, target string }{
		{"calldata.json", "0x200Edd17F30485A8735878661960Cd7a9A95733F", KindCustom, "0x273930d21e01eE25e4c219b63259d214872220a2"},
		{"7702_delegate.json", "0x17816E9A858b161c3E37016D139cf618056CaCD4", KindEIP7702, "0xb684710e6d5914aD6e64493dE2a3c424CC43e970"},
		{"7702_delegate.json", "0x236501327e701692a281934230AF0b6BE8Df3353", KindUUPS, "0xbDB50EFF425fb2B1B67fea21b8420eEB6D99CCC0"},
	} {
		var recorded struct {
			Genesis struct{ Alloc map[common.Address]account }
		}
		paths := must.Get(filepath.Glob(filepath.Join(testchain.Shared(t, "mainnet-txs"), "*", c.file)))
		if err := json.Unmarshal(must.Get(os.ReadFile(paths[0])), &recorded); err != nil {
			t.Fatal(err)
		}
		hops := surveyOf(t, offline(Options{}), recorded.Genesis.Alloc, common.HexToAddress(c.address)).hops
		if len(hops) != 1 || hops[0].Kind != c.kind || hops[0].Target.Hex() != c.target {
			t.Errorf("%s: %+v", c.address, hops)
		}
	}
}
