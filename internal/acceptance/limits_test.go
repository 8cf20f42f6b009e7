//go:build unix

package acceptance

import (
	"net/http"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

func TestLimitsHoldUnderACapOnMemory(t *testing.T) {
	t.Parallel()
	node := testchain.Anvil(t)
	launch := Alone(t, node).Launch(binary)
	// The race detector maps far more than it uses.
	if info, _ := debug.ReadBuildInfo(); !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		launch.MemoryMB = 1024
	}
	server := Start(t, launch)
	for _, excess := range Excesses(t, node) {
		Each(2, 2, func(int) {
			if reply := server.Call(excess.Call); !excess.Met(reply) {
				t.Errorf("%s: %s", excess.Name, reply)
			}
		})
		if server.Do(http.MethodGet, "/healthz", nil).Status != http.StatusOK {
			t.Fatalf("%s ended the server: %s", excess.Name, server.Log())
		}
	}
}

func TestACallThatTakesTooLongIsEnded(t *testing.T) {
	t.Parallel()
	server := Start(t, Launch{Binary: binary, Flags: []string{"--rpc", silence(t), "--timeout", "300ms"}})
	call := NewCall("simulate", Input{"from": testchain.Accounts[0], "to": testchain.Accounts[1], "value": "1"})
	Each(4, 4, func(int) {
		if reply := server.Call(call); reply.Status != http.StatusGatewayTimeout || reply.Code() != "TIMEOUT" {
			t.Errorf("got %s", reply)
		}
	})
}
