package names

import (
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/names/ensip15"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	maxNameBytes = 1024
	// maxLabelBytes is what one length byte of the DNS encoding can count.
	maxLabelBytes = 255
)

// IsName reports whether s has the form of an ENS name. Any dotted text has, since DNS names
// resolve too, except a bridged token's symbol such as "USDC.e": no top-level domain has one letter.
func IsName(s string) bool {
	labels, domain, _ := strings.CutLast(strings.TrimSpace(s), ".")
	return labels != "" && len(domain) > 1 && strings.Trim(domain, "0123456789") != ""
}

// Normalize returns the ENSIP-15 form of a name.
func Normalize(name string) (string, error) {
	const advice = "Check the spelling, or give the address itself."
	if len(name) > maxNameBytes {
		return "", fault.New(fault.LimitExceeded, advice, "the name has more than %d bytes", maxNameBytes)
	}
	normal, err := ensip15.Normalize(name)
	if err != nil {
		return "", fault.Wrap(err, fault.InvalidInput, advice, "%s is not a valid ENS name: %v", quote(name), err)
	}
	if normal == "" {
		return "", fault.New(fault.InvalidInput, advice, "the name is empty")
	}
	for label := range strings.SplitSeq(normal, ".") {
		if len(label) > maxLabelBytes {
			return "", fault.New(fault.LimitExceeded, advice, "a label of the name has more than %d bytes", maxLabelBytes)
		}
	}
	return normal, nil
}

func namehash(name string) (node common.Hash) {
	for _, label := range slices.Backward(strings.Split(name, ".")) {
		node = crypto.Keccak256Hash(node[:], crypto.Keccak256([]byte(label)))
	}
	return node
}

func dnsEncode(name string) (encoded []byte) {
	for label := range strings.SplitSeq(name, ".") {
		encoded = append(append(encoded, byte(len(label))), label...)
	}
	return append(encoded, 0)
}

func quote(name string) string { return text.Quote(name, 100) }
