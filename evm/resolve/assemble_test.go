package resolve

import (
	"testing"

	"github.com/chaintool-go/chaintool/evm/abi"
)

func TestWhichFunctionAnswersAClash(t *testing.T) {
	entries := func(signature string) []Entry {
		return []Entry{{Entry: abi.MustParse(signature), Confidence: Verified}}
	}
	for transparent, want := range map[bool]string{false: "ofProxy", true: "ofTarget"} {
		c, adminOnly := &Contract{}, map[entryID]bool{}
		c.merge(layer{forwards: true, adminOnly: transparent}, entries("admin() returns (address ofProxy)"), Verified, adminOnly)
		c.merge(layer{}, entries("admin() returns (address ofTarget)"), Verified, adminOnly)
		if len(c.Entries) != 1 || c.Entries[0].Outputs[0].Name != want {
			t.Errorf("transparent %v: %v", transparent, c.Entries)
		}
	}
}
