package testchain

import (
	"os/exec"
	"path/filepath"
)

// Script starts a JSON-RPC server that is written as an ES module. It can import the packages in
// tools/, and prints the loopback address on which it listens.
func Script(t TB, source string) *Node {
	t.Helper()
	cmd := exec.Command("node", "--input-type=module", "--eval", source)
	cmd.Dir = filepath.Join(Root(t), "tools")
	return &Node{URL: serve(t, cmd)}
}
