//go:build unix

package acceptance

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/chaintool-go/chaintool/face/cli"
)

// binary is this test program, which TestMain puts on the PATH so that nothing is built twice.
const binary = "chaintool"

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){binary: func() { os.Exit(cli.Main()) }})
}
