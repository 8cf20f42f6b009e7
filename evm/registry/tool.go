package registry

import (
	"bytes"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/rlp"

	"github.com/chaintool-go/chaintool/internal/text"
)

// Tool is an entry as the chain has it. Its text is a stranger's, and may not even be UTF-8.
// Tools are shared, so callers must not change them.
type Tool struct {
	Index      uint64
	Name, Desc string
	ABITypes   []string
	Categories []common.Hash
	Target     common.Address
	// Owner is whoever the registrant named.
	Owner common.Address
	// Registrant sent the registration, and Author the present version. Each is zero when not known.
	Registrant, Author common.Address
	Retired            bool
	// Unreadable marks an entry that the node could not return. Only its Index is known.
	Unreadable bool

	categoryNames []string
	words         fields
}

// Hash changes whenever anything does that a model would read or call.
func (t *Tool) Hash() common.Hash {
	encoded, _ := rlp.EncodeToBytes([]any{t.Name, t.Desc, t.ABITypes, t.Categories, t.Target}) // these types cannot fail
	return crypto.Keccak256Hash(encoded)
}

// CategoryNames returns the categories as lower-case text, or as hex where they are not text, each once.
func (t *Tool) CategoryNames() []string { return t.categoryNames }

// prepare derives what searches need. It runs once, before the tool is shared.
func (t *Tool) prepare() *Tool {
	seen := map[string]bool{}
	t.categoryNames = slices.Grow([]string{}, len(t.Categories))
	for _, category := range t.Categories {
		if name := categoryName(category); !seen[name] {
			seen[name], t.categoryNames = true, append(t.categoryNames, name)
		}
	}
	t.words = fieldsOf(t)
	return t
}

func categoryName(category common.Hash) string {
	name := string(bytes.TrimRight(category[:], "\x00"))
	if name == "" || name != strings.TrimSpace(name) || text.Clean(name, len(name)) != name {
		return category.Hex()
	}
	return strings.ToLower(name)
}
