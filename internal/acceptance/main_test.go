//go:build unix

package acceptance

import (
	"os"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/chaintool-go/chaintool/face/cli"
)

// binary is this test program, which TestMain puts on the PATH so that nothing is built twice.
const binary = "chaintool"

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){binary: func() { os.Exit(cli.Main()) }})
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}
