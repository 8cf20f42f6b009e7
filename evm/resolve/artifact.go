package resolve

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/core/vm"

	"github.com/chaintool-go/chaintool/internal/text"
)

const maxArtifactBytes = 64 << 20

// artifact is a supplied ABI, with the runtime code that its compiler made, if the file has that.
type artifact struct {
	document *document
	runtime  []byte
}

func readArtifact(path string) (*artifact, error) {
	data, err := text.ReadFile(path, maxArtifactBytes)
	if err != nil {
		return nil, err
	}
	var file struct {
		ContractName                        string
		ABI, Userdoc, Devdoc, StorageLayout json.RawMessage
		DeployedBytecode                    codeField
		EVM                                 struct{ DeployedBytecode codeField }
		Metadata                            struct {
			Output struct{ Userdoc, Devdoc json.RawMessage }
		}
	}
	_ = json.Unmarshal(data, &file) // all but the ABI is optional, and the ABI may be the whole file
	if file.ABI != nil {
		data = file.ABI
	}
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	doc, err := newDocument(SourceSupplied, data, cmp.Or(file.ContractName, name), "")
	if err != nil {
		return nil, err
	}
	if file.Userdoc == nil {
		file.Userdoc, file.Devdoc = file.Metadata.Output.Userdoc, file.Metadata.Output.Devdoc
	}
	doc.annotate(file.Userdoc, file.Devdoc, file.StorageLayout)
	return &artifact{doc, cmp.Or(file.DeployedBytecode, file.EVM.DeployedBytecode).bytes()}, nil
}

// codeField is hex, which Hardhat writes as a string, and Foundry and solc under "object".
type codeField string

func (f *codeField) UnmarshalJSON(data []byte) error {
	var wrapped struct{ Object string }
	if json.Unmarshal(data, &wrapped) != nil {
		_ = json.Unmarshal(data, &wrapped.Object)
	}
	*f = codeField(wrapped.Object)
	return nil
}

// bytes gives zeros for the placeholders of libraries, and nil for what is not hex.
func (f codeField) bytes() []byte {
	const placeholder = 40
	digits := []byte(strings.TrimPrefix(string(f), "0x"))
	for i := 0; i+placeholder <= len(digits); i++ {
		if digits[i] == '_' {
			copy(digits[i:], strings.Repeat("0", placeholder))
		}
	}
	code, err := hex.AppendDecode(nil, digits)
	if err != nil {
		return nil
	}
	return code
}

// matches compares instruction by instruction. Where the artifact pushes a word or an address of
// zeros, deployment fills in an immutable or a library. Vyper appends its immutables instead.
func (a *artifact) matches(code []byte) (same, exactly bool) {
	body := withoutMetadata(a.runtime)
	appended := len(code) - len(a.runtime)
	if len(body) == 0 || appended < 0 || appended%32 != 0 || appended > 0 && !bytes.HasPrefix(code[len(body):], a.runtime[len(body):]) {
		return false, false
	}
	at := 0
	for op, data := range instructions(body) {
		blank := (op == vm.PUSH32 || op == vm.PUSH20) && !slices.ContainsFunc(data, func(b byte) bool { return b != 0 })
		if code[at] != byte(op) || !blank && !bytes.Equal(data, code[at+1:][:len(data)]) {
			return false, false
		}
		at += 1 + len(data)
	}
	return true, bytes.Equal(a.runtime[at:], code[at:])
}
