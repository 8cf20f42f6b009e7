package names

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
)

// gracePeriod is how long after its expiry a Basename is still kept for its owner.
const gracePeriod = 90 * 24 * time.Hour

// errNotOnBase says that the registry on Base cannot tell, and ENS should be asked.
var errNotOnBase = errors.New("not in the Basenames registry")

// basenames is the deployment of Basenames on one chain.
type basenames struct {
	chainID                               uint64
	suffix                                string
	registry, registrar, reverseRegistrar common.Address
}

func basenamesOn(chainID uint64) (basenames, bool) {
	at := common.HexToAddress
	switch chainID {
	case baseID:
		return basenames{
			chainID: chainID, suffix: ".base.eth",
			registry:         at("0xB94704422c2a1E396835A571837Aa5AE53285a95"),
			registrar:        at("0x03c4738Ee98aE44591e1A4A4F3CaB6641d95DD9a"),
			reverseRegistrar: at("0x0000000000D8e504002cC26E3Ec46D81971C1664"),
		}, true
	case baseSepoliaID:
		return basenames{
			chainID: chainID, suffix: ".basetest.eth",
			registry:         at("0x1493b2567056c2181630115660963E13A8E32735"),
			registrar:        at("0xa0c70ec36c010b55e3c434d6c6ebeec50c705794"),
			reverseRegistrar: at("0x00000BeEF055f7934784D6d81b6BC86665630dbA"),
		}, true
	default:
		return basenames{}, false
	}
}

func (b basenames) holds(name string) bool { return strings.HasSuffix(name, b.suffix) }

// resolveOnBase reads a Basename from Base, with no gateway between.
func (s *Service) resolveOnBase(ctx context.Context, base basenames, name string) (Record, error) {
	node := namehash(name)
	labels := strings.Split(strings.TrimSuffix(name, base.suffix), ".")
	registered := crypto.Keccak256Hash([]byte(labels[len(labels)-1]))
	outputs, err := s.read(ctx, base.chainID,
		chain.CallArgs{To: &base.registry, Data: abi.MustPack("resolver(bytes32)", node)},
		chain.CallArgs{To: &base.registrar, Data: abi.MustPack("nameExpires(uint256)", registered.Big())})
	if err != nil {
		return Record{}, err
	}
	missing := fault.New(fault.NotFound, "Check the spelling, or ask the user for the address.", "%s has no address on chain %d", quote(name), base.chainID)
	if expires := new(big.Int).SetBytes(outputs[1]); expires.Sign() > 0 && expires.Cmp(big.NewInt(time.Now().Add(-gracePeriod).Unix())) < 0 {
		missing.Message = quote(name) + " has expired, and anyone may register it"
		return Record{}, missing
	}
	resolver, ok := addressRecord(outputs[0])
	switch {
	case len(outputs[0]) == 0 || !ok && len(labels) > 1: // a subname may be a wildcard
		return Record{}, errNotOnBase
	case !ok:
		return Record{}, missing
	}
	// A record of type 60 in Base's own registry was set on Base, and older Basenames have no other.
	coinTypes := []uint64{coinEVM | base.chainID, coinEther}
	outputs, err = s.read(ctx, base.chainID,
		chain.CallArgs{To: &resolver, Data: addrCall(node, coinTypes[0])},
		chain.CallArgs{To: &resolver, Data: addrCall(node, coinTypes[1])})
	if err != nil {
		return Record{}, err
	}
	for i, output := range outputs {
		if address, ok := addressRecord(output); ok {
			return Record{Name: name, Address: address, Source: Basenames, CoinType: coinTypes[i]}, nil
		}
	}
	return Record{}, missing
}

// claimsOnBase returns the unverified names that address has set in Base's two reverse stores,
// the newer first.
func (s *Service) claimsOnBase(ctx context.Context, base basenames, address common.Address) ([]string, error) {
	node := namehash(fmt.Sprintf("%x.%x.reverse", address[:], coinEVM|base.chainID))
	outputs, err := s.read(ctx, base.chainID,
		chain.CallArgs{To: &base.reverseRegistrar, Data: abi.MustPack("nameForAddr(address)", address)},
		chain.CallArgs{To: &base.registry, Data: abi.MustPack("resolver(bytes32)", node)})
	if err != nil {
		return nil, err
	}
	encoded := outputs[:1:1]
	if resolver, ok := addressRecord(outputs[1]); ok {
		older, err := s.read(ctx, base.chainID, chain.CallArgs{To: &resolver, Data: abi.MustPack("name(bytes32)", node)})
		if err != nil {
			return nil, err
		}
		encoded = append(encoded, older...)
	}
	var claims []string
	for _, output := range encoded {
		if values, err := unpack("string", output); err == nil {
			claims = append(claims, values[0].(string))
		}
	}
	return claims, nil
}

// read makes calls in one batch. One that reverts has no output, unless it asks for a gateway,
// which only the way through ENS follows.
func (s *Service) read(ctx context.Context, chainID uint64, calls ...chain.CallArgs) ([]hexutil.Bytes, error) {
	client, err := s.client(ctx, chainID)
	if err != nil {
		return nil, err
	}
	outputs := make([]hexutil.Bytes, len(calls))
	requests := make([]chain.Request, len(calls))
	for i, call := range calls {
		requests[i] = chain.Request{Method: "eth_call", Params: []any{call, chain.BlockRef{}}, Result: &outputs[i]}
	}
	if err := client.Batch(ctx, requests); err != nil {
		return nil, err
	}
	for _, request := range requests {
		revert, reverted := errors.AsType[*chain.RevertError](request.Err)
		if request.Err != nil && !reverted {
			return nil, request.Err
		}
		if reverted {
			if _, offchain := abi.MustParse(offchainLookup).UnpackCall(revert.Data); offchain {
				return nil, errNotOnBase
			}
		}
	}
	return outputs, nil
}

// HomeChain returns the chain on which a name is registered: Base for a Basename, else Ethereum.
func HomeChain(name string) uint64 {
	name, _ = Normalize(name) // a bad name is reported when it is resolved
	for _, id := range []uint64{baseID, baseSepoliaID} {
		if base, _ := basenamesOn(id); base.holds(name) {
			return id
		}
	}
	return mainnetID
}
