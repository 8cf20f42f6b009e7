package bytecode_test

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/evm/bytecode"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
)

func TestParse(t *testing.T) {
	for _, source := range []string{
		"6001", "0x6001\r\n", "0X6001", ` "0x6001" `, "60\n01", "60 01",
		`{"bytecode":"0xff","deployedBytecode":"0x6001"}`,
		`{"deployedBytecode":{"object":"0x6001"}}`,
		`{"evm":{"deployedBytecode":{"object":"6001"}}}`,
		`{"runtimeBytecode":{"bytecode":"0x6001"}}`,
		`{"deployedBytecode":"0x","bytecode":"0x6001"}`,
		`{"jsonrpc":"2.0","id":1,"result":"0x6001"}`,
	} {
		if code, err := bytecode.Parse(source); err != nil || !bytes.Equal(code, []byte{0x60, 1}) {
			t.Errorf("%q: got %x, %v", source, code, err)
		}
	}
	linked := must.Get(bytecode.Parse("73__$" + strings.Repeat("ab", 17) + "$__50"))
	if got := hex.EncodeToString(linked); got != "73"+strings.Repeat("00", 20)+"50" {
		t.Errorf("a link placeholder gives %s", got)
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for source, cause := range map[string]string{
		"0x600":                      "odd number of hex digits (3)",
		"0x60zz":                     `after 2 digits, at "zz"`,
		`{"abi":[],"bytecode":"0x"}`: "holds no code",
		`{"abi":`:                    "not valid JSON",
	} {
		if _, err := bytecode.Parse(source); !fault.Is(err, fault.InvalidInput) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v", source, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("0x6001")
	f.Add(`{"evm":{"deployedBytecode":{"object":"60__"}}}`)
	f.Fuzz(func(t *testing.T, source string) {
		code, err := bytecode.Parse(source)
		if err != nil && !fault.Is(err, fault.InvalidInput) {
			t.Fatal(err)
		}
		if again := must.Get(bytecode.Parse(hex.EncodeToString(code))); !bytes.Equal(again, code) {
			t.Fatalf("%x comes back as %x", code, again)
		}
	})
}
