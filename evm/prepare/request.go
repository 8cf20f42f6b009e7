package prepare

import "github.com/chaintool-go/chaintool/evm/call"

// Request is a write as a user or a model states it.
type Request struct {
	Chain    string      `json:"chain,omitempty"`
	Address  string      `json:"address" jsonschema:"contract, or recipient of plain value"`
	Fn       string      `json:"fn,omitempty" jsonschema:"name, selector or whole signature"`
	Args     []string    `json:"args,omitempty" jsonschema:"tuples and arrays as JSON text"`
	Calldata string      `json:"calldata,omitempty" jsonschema:"instead of fn and args"`
	Value    string      `json:"value,omitempty" jsonschema:"wei, or \"0.1 ether\""`
	Before   []call.Spec `json:"before,omitempty" jsonschema:"calls to send first, such as fix.before"`
	Expect   *Expect     `json:"expect,omitempty" jsonschema:"intent; any other loss or approval blocks the link"`
	// Deploy makes Calldata the creation code of a contract. Only Go callers can set it, so that a
	// forgotten address never deploys anything.
	Deploy bool `json:"-"`
	// Full asks for the long reply.
	Full bool `json:"-"`
}
