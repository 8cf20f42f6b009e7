package abi

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

func TestAgreesWithViem(t *testing.T) {
	script, err := os.ReadFile("testdata/viem-cases.mjs")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Signature string
		Entry     Entry
		Args      []string
		Calldata  hexutil.Bytes
		Decoded   []any
	}
	if err := json.Unmarshal(testchain.NodeJS(t, string(script), nil), &cases); err != nil || len(cases) < 2000 {
		t.Fatalf("%d cases, %v", len(cases), err)
	}
	for _, c := range cases {
		e, err := ParseSignature(c.Signature)
		if err != nil || e.String() != c.Entry.String() {
			t.Fatalf("%s: parsed as %v, %v", c.Signature, e, err)
		}
		values, _, err := ParseArgs(e.Inputs, c.Args, Env{})
		if err != nil {
			t.Fatalf("%s %q: %v", e, c.Args, err)
		}
		if data, err := e.Pack(values...); err != nil || !bytes.Equal(data, c.Calldata) {
			t.Fatalf("%s %q:\ngot  %x, %v\nwant %x", e, c.Args, data, err, []byte(c.Calldata))
		}
		if values, err = Unpack(e.Inputs, c.Calldata[4:]); err != nil {
			t.Fatalf("%s: %v", e, err)
		}
		for i, v := range Values(e.Inputs, values) {
			var got any
			encoded, _ := json.Marshal(v.Value)
			if err := json.Unmarshal(encoded, &got); err != nil || !reflect.DeepEqual(got, c.Decoded[i]) {
				t.Fatalf("%s: decoded %s, want %v", e, encoded, c.Decoded[i])
			}
		}
	}
}
