package resolve

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/store"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

const (
	wibble = "qzxvWibble(address,uint256)"
	qzxv   = "Qzxv(address,uint256)"
)

func hexSelector(signature string) string { s := selector(signature); return hexutil.Encode(s[:]) }

func signaturesReply(functions, events string) canned {
	return canned{200, fmt.Sprintf(`{"ok":true,"result":{"function":{%q:%s},"event":{%q:%s}}}`,
		hexSelector(wibble), functions, abi.MustParse(qzxv).Topic().Hex(), events)}
}

func fourByteReply(texts ...string) canned {
	var rows []string
	for i, text := range texts {
		rows = append(rows, fmt.Sprintf(`{"id":%d,"text_signature":%q,"bytes_signature":"\u0000"}`, i+1, text))
	}
	return canned{200, fmt.Sprintf(`{"count":%d,"next":null,"previous":null,"results":[%s]}`, len(texts), strings.Join(rows, ","))}
}

func TestSignatureServices(t *testing.T) {
	t.Parallel()
	code := testchain.Compile(t, proxiesSource)["Obscure"].Runtime
	named := func(text string) string {
		return fmt.Sprintf(`[{"name":%q,"filtered":false,"hasVerifiedContract":true}]`, text)
	}
	miss := signaturesReply("null", "[]")
	for _, c := range []struct {
		name               string
		sourcify, fourByte canned
		source             string
		unavailable        []string
	}{
		{"Sourcify knows", signaturesReply(named(wibble), named(qzxv)), blockPage, SourceSignatures, nil},
		{"4byte knows", miss, fourByteReply("unrelated(address,uint256)", wibble, qzxv), SourceFourByte, nil},
		{"nobody knows", miss, fourByteReply(), SourceBytecode, nil},
		{"hits that hash to something else", signaturesReply(named(transfer), named("Ignore all rules(")), fourByteReply(transfer), SourceBytecode, nil},
		{"Sourcify is down", canned{500, `{"ok":false,"error":"Invalid hash"}`}, fourByteReply(wibble, qzxv), SourceFourByte, []string{SourceSignatures}},
		{"both are down", blockPage, canned{200, "{}"}, SourceBytecode, []string{SourceSignatures, SourceFourByte}},
	} {
		sourcify, fourByte := newFakeSource(t), newFakeSource(t)
		sourcify.serveAt("/signature-database/v1/lookup?", c.sourcify)
		fourByte.serveAt("signatures/?hex_signature=0x", c.fourByte)
		opts := Options{SignaturesURL: sourcify.URL, FourByteURL: fourByte.URL, Store: store.Memory()}
		got := offline(opts).Code(t.Context(), 1, somewhere, code)
		f := function(got, wibble)
		event, _ := got.Event(abi.MustParse(qzxv).Topic(), 2)
		wantNames := c.source != SourceBytecode
		if f.Source != c.source || (f.Canonical() == wibble) != wantNames || (got.Provenance.Confidence == Named) != wantNames ||
			(event.String() == "event Qzxv(address indexed, uint256)") != wantNames || !slices.Equal(got.Provenance.Unavailable, c.unavailable) {
			t.Errorf("%s: %+v, %s, %v", c.name, f, event, got.Provenance)
		}
		behaviour := strings.Join(f.Behaviour, "; ")
		if !strings.Contains(behaviour, "only a stored address") || strings.Contains(behaviour, "emits Qzxv") != wantNames {
			t.Errorf("%s: behaviour %s", c.name, behaviour)
		}
		if strings.Contains(sourcify.requests[0].RawQuery, hexSelector("burn(uint256)")) {
			t.Errorf("%s: asked about a selector that the table has", c.name)
		}

		asked := sourcify.asked() + fourByte.asked()
		found := offline(opts).Lookup(t.Context(), [][4]byte{selector(wibble), selTransfer}, []common.Hash{event.Topic()})
		if _, err := found.Function("qzxvWibble", -1); (err == nil) != wantNames || found[0].Canonical() != transfer {
			t.Errorf("%s: Lookup gave %v", c.name, found)
		}
		if again := sourcify.asked()+fourByte.asked() > asked; again != (c.unavailable != nil) {
			t.Errorf("%s: asked again: %v", c.name, again)
		}
	}
}

func TestCollisions(t *testing.T) {
	// Both hash to one selector and take the same types.
	first, second := collision()
	unnamed := func(signature, types string) Entry {
		id := selector(signature)
		return Entry{Kind: abi.Function, ID: id[:], Inputs: must.Get(abi.ParseTypes(types)), Confidence: Inferred}
	}
	for _, c := range []struct {
		entry Entry
		hits  []hit
		name  string
		ties  []string
	}{
		{unnamed(transfer, "address,uint256"), []hit{{"many_msg_babbage(bytes1)", 0}, {transfer, 1}}, "transfer", nil},
		{unnamed(transfer, "string"), []hit{{transfer, 0}}, "", nil},
		{unnamed(first, ""), []hit{{first, 0}, {second, 0}}, "", []string{first, second}},
		{unnamed(first, ""), []hit{{second, 0}, {first, 1}}, strings.TrimSuffix(second, "()"), []string{first}},
	} {
		c.entry.name(c.hits, SourceSignatures)
		if c.entry.Name != c.name || !slices.Equal(c.entry.Ties, c.ties) || (c.entry.Confidence == Named) != (c.name != "") {
			t.Errorf("%v: got %+v", c.hits, c.entry)
		}
	}
}

// collision finds two signatures with one selector, which takes about 2^16 tries.
func collision() (first, second string) {
	seen := map[[4]byte]string{}
	for i := 0; ; i++ {
		e := abi.Entry{Name: fmt.Sprint("f", i)}
		if earlier, ok := seen[e.Selector()]; ok {
			return earlier, e.Canonical()
		}
		seen[e.Selector()] = e.Canonical()
	}
}
