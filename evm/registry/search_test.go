package registry

import (
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/internal/text"
)

func FuzzEntryText(f *testing.F) {
	f.Add("Tea balanceOf 代币", "defi", "function add(int256,int256)")
	f.Add("\xff\u202eİß", "\x00a\n", "f(((")
	f.Fuzz(func(t *testing.T, name, category, abitype string) {
		var word common.Hash
		copy(word[:], category)
		tool := (&Tool{Name: name, Categories: []common.Hash{word}, ABITypes: []string{abitype}}).prepare()
		if shown := tool.CategoryNames()[0]; text.Clean(shown, 100) != shown {
			t.Errorf("the category is shown as %q", shown)
		}
		if entry, err := ParseABIType(abitype); err == nil && text.Clean(entry.String(), -1) != entry.String() {
			t.Errorf("the abitype is shown as %q", entry.String())
		}
		view := &View{index: &index{Tools: []*Tool{tool}}}
		hasWords := strings.TrimSpace(spaced(name)) != "" && !common.IsHexAddress(strings.TrimSpace(name)) && len(name) < maxFieldBytes
		if found, err := view.Search(name, nil); err == nil && hasWords && len(found) != 1 {
			t.Errorf("%q does not find the tool of that name", name)
		}
	})
}
