package inspect

import (
	"bytes"
	"encoding/json"
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
)

// chainless returns an inspector for requests with no client, which need no simulator.
func chainless() *Inspector {
	service := must.Get(names.New(names.Options{Offline: true}))
	resolver := must.Get(resolve.New(resolve.Options{Names: service, Offline: true}))
	return New(resolver, explain.New(resolver, service), nil)
}

func checkReply(t *testing.T, out *Explanation, err error) {
	if err != nil {
		if code := fault.From(err).Code; code != fault.InvalidInput && code != fault.LimitExceeded {
			t.Fatal(err)
		}
		return
	}
	if data := must.Get(json.Marshal(out)); len(data) > 48<<10 || out.HumanSummary == "" || out.Risks == nil {
		t.Fatalf("%d bytes: %s", len(data), out.HumanSummary)
	}
}

var someone = common.HexToAddress("0xbebebebebebebebebebebebebebebebebebebebe")

func FuzzCalldata(f *testing.F) {
	encode := func(signature string, args ...any) []byte { return must.Get(abi.MustParse(signature).Pack(args...)) }
	approval := encode("approve(address,uint256)", someone, common.MaxHash.Big())
	packed := append(append(append([]byte{0}, someone[:]...), make([]byte, 63)...), append([]byte{68}, approval...)...)
	for _, seed := range [][]byte{
		approval, encode("multicall(bytes[])", [][]byte{approval, {}}), encode("multiSend(bytes)", packed),
		encode("execute(bytes,bytes[])", []byte{0x21, 0x8b, 0x10}, [][]byte{encode("f(bytes,bytes[])", []byte{4}, [][]byte{approval[4:]})[4:], approval[4:], {}}),
		encode("execute(bytes32,bytes)", common.Hash{1}, encode("f((address,uint256,bytes)[])", []any{[]any{someone, 1, approval}})[4:]),
		encode("executeBatch(address[],uint256[],bytes[])", []common.Address{someone, someone}, []int{}, [][]byte{approval}),
		encode("queueTransaction(address,uint256,string,bytes,uint256)", someone, 0, "approve(address,uint256)", approval[4:], 1),
		encode("zzUnheardOf((string,bytes)[],int8)", []any{[]any{"a", []byte{1}}}, -1), encode("Error(string)", "no"),
		must.Get(types.NewTx(&types.DynamicFeeTx{ChainID: big.NewInt(1), To: &someone, Data: approval}).MarshalBinary()),
		must.Get(types.NewTx(&types.SetCodeTx{AuthList: []types.SetCodeAuthorization{{}}}).MarshalBinary()),
	} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	in := chainless()
	f.Fuzz(func(t *testing.T, data []byte, hasTarget bool) {
		to := &someone
		if !hasTarget {
			to = nil
		}
		out, err := in.Call(t.Context(), Scope{}, to, data, nil)
		checkReply(t, out, err)
		// Whatever is inferred, no byte may go missing.
		if len(data) >= 4 {
			m := infer(data)
			if again := append(must.Get(m.Pack(m.Values...)), m.Extra...); !bytes.Equal(again, data) {
				t.Fatalf("%s gives %x", m.Entry, again)
			}
		}
	})
}

func FuzzTypedData(f *testing.F) {
	const domain = `"domain":{"chainId":1,"verifyingContract":"0xbebebebebebebebebebebebebebebebebebebebe"}`
	f.Add(`{"types":{"A":[{"name":"b","type":"A[2][]"},{"name":"c","type":"bytes2"}]},"primaryType":"A",` + domain + `,"message":{"b":[],"c":"0x0102","d":1}}`)
	f.Add(`{"types":{"Permit":[{"name":"spender","type":"address"},{"name":"tokenId","type":"uint256"},{"name":"nonce","type":"uint256"},{"name":"deadline","type":"uint256"}]},` +
		`"primaryType":"Permit",` + domain + `,"message":{"spender":"0xbebebebebebebebebebebebebebebebebebebebe","tokenId":1,"nonce":"0x1","deadline":"9"}}`)
	f.Add(`{"types":{"EIP712Domain":[]},"primaryType":"EIP712Domain",` + domain + `}`)
	in := chainless()
	f.Fuzz(func(t *testing.T, data string) {
		typed, err := ParseTypedData([]byte(data))
		var out *Explanation
		if err == nil {
			out, err = in.TypedData(t.Context(), Scope{}, typed)
		}
		checkReply(t, out, err)
	})
}

func TestInferReadsLayouts(t *testing.T) {
	hash := common.HexToHash("0x9c22ff5f21f0b81b113e63f7db6da94fedef11b2119b4088b89664fb9a3cb658")
	for want, values := range map[string][]any{
		"":                          {},
		"address,uint256,int256":    {someone, 64, -5},
		"bytes32,bytes,string":      {hash, []byte{0xff, 0}, "a sentence that is longer than one word of 32 bytes"},
		"uint256[],address[]":       {[]int{1, 2}, []common.Address{someone}},
		"bytes[]":                   {[][]byte{{0xff}, {0xfe, 1}}},
		"(address,bytes)[],uint256": {[]any{[]any{someone, []byte{0xff}}}, 1},
		"(address,string,uint256)":  {[]any{someone, "hi", 7}},
	} {
		data := must.Get(abi.MustParse("f(" + want + ")").Pack(values...))
		if got := infer(data); abi.Types(got.Inputs) != want || len(got.Extra) > 0 {
			t.Errorf("%s, want %s", abi.Types(got.Inputs), want)
		}
	}
}
