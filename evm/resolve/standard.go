package resolve

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// standardProxy is proxy code whose every instruction is known, so that it needs no verification.
type standardProxy struct {
	// template is the start of the code in hex; a dot is any digit. What follows it never runs.
	template string
	// kind is empty where the slot and the target decide it.
	kind  string
	fixed bool
	// offers is the signature of a function that the proxy answers itself.
	offers string
}

const (
	anyAddress = "........................................"

	// safeVersion1 starts Safe's 1.0.0 proxy, which does not answer masterCopy().
	safeVersion1 = "608060405273ffffffffffffffffffffffffffffffffffffffff600054163660008037"
	masterCopy   = "function masterCopy() view returns (address)"

	pushImplementationSlot = "7f360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc"
	soladyAskBeacon        = "363d3d373d3d363d602036600436635c60da1b60e01b3652" +
		"7fa3f0ad74e5423aebfd80d3ef4346578335a9a72aeaee59ff6cb3582b35133d50545afa"
)

var standardProxies = sync.OnceValue(func() []standardProxy {
	clone := func(kind, before, after string) standardProxy {
		return standardProxy{template: before + anyAddress + after, kind: kind, fixed: true}
	}
	all := []standardProxy{
		clone(KindSoladyClone, "3d3d3d3d363d3d37363d73", "5af43d3d93803e602a57fd5bf3"),
		clone(KindSoladyClone, "5f5f365f5f37365f73", "5af43d5f5f3e6029573d5ffd5b3d5ff3"),
		clone(KindEIP7511, "365f5f375f5f365f73", "5af43d5f5f3e5f3d91602a57fd5bf3"),
		clone(KindVyperForwarder, "366000600037611000600036600073", "5af4602c57600080fd5b6110006000f3"),
		clone(KindVyperForwarder, "366000600037611000600036600073", "5af41558576110006000f3"),
		clone(KindMetaProxy, "363d3d373d3d3d3d60368038038091363936013d73", "5af43d3d93803e603457fd5bf3"),
		clone(KindCloneWithArgs, "3d3d3d3d363d3d3761....603736393661....013d73", "5af43d3d93803e603557fd5bf3"),
		clone(KindCloneWithArgs, "36602c57343d527f"+strings.Repeat(".", 64)+"593da1005b363d3d373d3d3d3d61....806062363936013d73",
			"5af43d3d93803e606057fd5bf3"),

		// Safe 1.1.1 to 1.4.1, and 1.5.0.
		{kind: KindSafe, offers: masterCopy, template: "608060405273ffffffffffffffffffffffffffffffffffffffff600054167fa619486e" +
			strings.Repeat("0", 56) + "60003514156050578060005260206000f35b3660008037600080366000845af43d6000803e60008114156070573d6000fd5b3d6000f3"},
		{kind: KindSafe, offers: masterCopy, template: "608060405260005463a619486e60003560e01c14156024578060601b606c5260206060f35b" +
			"3660008037600080366000845af43d6000803e806040573d6000fd5b3d6000f3"},

		// The minimal UUPS and beacon proxies of ERC-7760, as Solady deploys them.
		{template: "363d3d373d3d363d" + pushImplementationSlot + "545af43d6000803e6038573d6000fd5b3d6000f3"},
		{template: "365814604357363d3d373d3d363d" + pushImplementationSlot + "545af43d6000803e603e573d6000fd5b3d6000f35b6020600f3d393d51543d52593df3"},
		{template: soladyAskBeacon + "5036515af43d6000803e604d573d6000fd5b3d6000f3"},
		{template: soladyAskBeacon + "361460525736515af43d600060013e6052573d6001fd5b3d6001f3"},
	}
	// EIP-1167, with its shorter forms for targets that start with zero bytes.
	for zeros := range 20 {
		all = append(all, standardProxy{kind: KindEIP1167, fixed: true, template: fmt.Sprintf(
			"363d3d373d3d3d363d%02x%s5af43d82803e903d9160%02x57fd5bf3", 0x73-zeros, anyAddress[2*zeros:], 0x2b-zeros)})
	}
	return all
})

func recognise(code []byte) (standardProxy, bool) {
	if _, delegated := types.ParseDelegation(code); delegated {
		return standardProxy{kind: KindEIP7702}, true
	}
	i := slices.IndexFunc(standardProxies(), func(p standardProxy) bool { return matchesTemplate(code, p.template) })
	if i < 0 {
		return standardProxy{}, false
	}
	return standardProxies()[i], true
}

func matchesTemplate(code []byte, template string) bool {
	if 2*len(code) < len(template) {
		return false
	}
	var digits [2]byte
	for i := 0; i < len(template); i += 2 {
		hex.Encode(digits[:], code[i/2:][:1])
		if template[i] != '.' && string(digits[:]) != template[i:i+2] {
			return false
		}
	}
	return true
}

func (p standardProxy) contract() *Contract {
	c := &Contract{Provenance: Provenance{Source: SourceStandard, Confidence: Verified}}
	if p.offers != "" {
		c.add(Entry{Entry: abi.MustParse(p.offers), Confidence: Verified, Source: SourceStandard})
	}
	return c
}
