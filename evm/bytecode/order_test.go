package bytecode

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

// leaves lists the plain types in a type list.
func leaves(types string) []string { return plainType.FindAllString(types, -1) }

var plainType = regexp.MustCompile(`[a-z]\w*`)

func TestOrderOfDecodersAgreesWithTrueTypes(t *testing.T) {
	const path = "tools/node_modules/@uniswap/v3-periphery/artifacts/contracts/NonfungiblePositionManager.sol/NonfungiblePositionManager.json"
	file, err := os.ReadFile(filepath.Join(testchain.Root(t), path))
	var artifact struct {
		ABI              abi.ABI
		DeployedBytecode string
	}
	if err == nil {
		err = json.Unmarshal(file, &artifact)
	}
	code, parseErr := Parse(artifact.DeployedBytecode)
	if err != nil || parseErr != nil {
		t.Fatal(err, parseErr)
	}
	types := map[[4]byte][]string{}
	for _, e := range artifact.ABI {
		types[e.Selector()] = leaves(abi.Types(e.Inputs))
	}
	settled := 0
	withMachine(code, func(m *machine, complete bool) {
		result := m.analyze(complete)
		for _, c := range m.choices {
			if c.setting&(sortsUsual|sortsRare) == 0 {
				continue
			}
			settled++
			f := result.Functions[c.function]
			if want := types[f.Selector][c.leaf]; (want == "bytes32" || want == "string") != (c.setting&sortsRare != 0) {
				t.Errorf("the order is wrong about the %s in %x(%s)", want, f.Selector, f.Inputs)
			}
		}
	})
	if settled < 5 {
		t.Errorf("the order settles only %d arguments", settled)
	}
}
