package testchain

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ethereum/go-ethereum/common"
)

// Permit2 puts Uniswap's Permit2 at its canonical address, and returns that. The code is the
// one that Uniswap ships for its own tests, on chain 31337.
func (n *Node) Permit2(t TB) common.Address {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(Root(t), "tools/node_modules/@uniswap/v4-periphery/lib/permit2/test/utils/DeployPermit2.sol"))
	must(t, err)
	address := common.HexToAddress("0x000000000022D473030F116dDEE9F6B43aC78BA3")
	code := string(regexp.MustCompile(`hex"([0-9a-f]+)"`).FindSubmatch(source)[1])
	// The code has cached a domain separator for chain 31337 and another address. With another
	// chain id in that cache, it works out the right one.
	code = strings.ReplaceAll(code, fmt.Sprintf("%064x", 31337), fmt.Sprintf("%064x", 1))
	n.Call(t, nil, "anvil_setCode", address, "0x"+code)
	return address
}
