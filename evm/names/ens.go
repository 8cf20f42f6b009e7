package names

import (
	"context"
	"errors"
	"math/big"
	"slices"
	"strconv"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	universalResolver = "0xeEeEEEeE14D718C2B47D9923Deab1335E144EeEe"

	mainnetID     = 1
	sepoliaID     = 11155111
	gethDevID     = 1337
	baseID        = 8453
	baseSepoliaID = 84532

	coinEther = 60
	// coinEVM, with a chain id in its low bits, is that chain's coin type (ENSIP-11). Alone it
	// is the default for all EVM chains.
	coinEVM = 0x80000000
)

// errNoRecord is the Universal Resolver's "no such name or record", in any of its spellings.
var errNoRecord = errors.New("no record")

// ensFor returns the chain whose ENS serves chainID, and chainID's coin type there. A development
// chain may be a fork of Ethereum, and is never sent to the real one.
func (s *Service) ensFor(chainID uint64) (home, coinType uint64) {
	switch chainID {
	case mainnetID, sepoliaID, chain.LocalID, gethDevID:
		return chainID, coinEther
	}
	home, coinType = mainnetID, coinEVM
	if chainID < coinEVM {
		coinType |= chainID
	}
	if slices.ContainsFunc(s.pool.Chains(), func(c chain.Chain) bool { return c.ID == chainID && c.Testnet }) {
		home = sepoliaID
	}
	return home, coinType
}

func (s *Service) client(ctx context.Context, chainID uint64) (*chain.Client, error) {
	return s.pool.Client(ctx, strconv.FormatUint(chainID, 10))
}

func (s *Service) resolveOnENS(ctx context.Context, chainID uint64, name string) (Record, error) {
	home, coinType := s.ensFor(chainID)
	address, err := s.addressOnENS(ctx, home, name, coinType)
	if err == nil {
		return Record{Name: name, Address: address, Source: ENS, CoinType: coinType}, nil
	}
	if !errors.Is(err, errNoRecord) {
		return Record{}, fault.Within("resolving "+quote(name)+" on chain "+strconv.FormatUint(home, 10), err)
	}
	missing := fault.New(fault.NotFound, "Check the spelling, or ask the user for the address.", "%s has no address on chain %d", quote(name), chainID)
	if coinType != coinEther {
		if other, err := s.addressOnENS(ctx, home, name, coinEther); err == nil {
			missing.Message += ", only one for Ethereum"
			missing.Next = "Do not send to its Ethereum address: that account may not exist on this chain. Ask the recipient for their address on this chain."
			missing.Details = map[string]string{"ethereumOnlyAddress": other.Hex()}
		}
	}
	return Record{}, missing
}

func (s *Service) addressOnENS(ctx context.Context, home uint64, name string, coinType uint64) (common.Address, error) {
	values, err := s.askUniversalResolver(ctx, home, "resolveWithGateways(bytes,bytes,string[])(bytes,address)",
		dnsEncode(name), addrCall(namehash(name), coinType))
	if err != nil {
		return common.Address{}, err
	}
	address, ok := addressRecord(values[0].([]byte))
	if !ok {
		return address, errNoRecord
	}
	return address, nil
}

// claimOnENS returns the name that address claims, or "".
func (s *Service) claimOnENS(ctx context.Context, chainID uint64, address common.Address) (string, error) {
	home, coinType := s.ensFor(chainID)
	values, err := s.askUniversalResolver(ctx, home, "reverseWithGateways(bytes,uint256,string[])(string,address,address)", address[:], coinType)
	switch {
	case errors.Is(err, errNoRecord):
		return "", nil
	case err != nil:
		return "", fault.Within("looking up the name of "+address.Hex()+" on chain "+strconv.FormatUint(home, 10), err)
	default:
		return values[0].(string), nil
	}
}

func (s *Service) askUniversalResolver(ctx context.Context, home uint64, signature string, first, second any) ([]any, error) {
	client, err := s.client(ctx, home)
	if err != nil {
		return nil, err
	}
	lookup := &offchainRead{service: s, client: client}
	output, err := lookup.call(ctx, common.HexToAddress(universalResolver), abi.MustPack(signature, first, second, []string{batchGateway}))
	if revert, ok := errors.AsType[*chain.RevertError](err); ok {
		return nil, lookup.explain(revert.Data)
	}
	if err != nil {
		return nil, err
	}
	if len(output) == 0 {
		return nil, fault.New(fault.Unsupported, "Give the address itself, or use a chain that has ENS.", "this chain has no ENS Universal Resolver")
	}
	return abi.Unpack(abi.MustParse(signature).Outputs, output)
}

// explain says what a revert of the Universal Resolver means.
func (r *offchainRead) explain(revert []byte) error {
	if inner, ok := abi.MustParse("ResolverError(bytes)").UnpackCall(revert); ok {
		if wrapped := inner[0].([]byte); len(wrapped) > 0 {
			revert = wrapped
		}
	}
	for _, signature := range []string{
		"ResolverNotFound(bytes)", "ResolverNotContract(bytes,address)", "UnsupportedResolverProfile(bytes4)",
		"ReverseAddressMismatch(string,bytes)", "DNSDecodingFailed(bytes)", "DNSEncodingFailed(string)",
	} {
		if _, ok := abi.MustParse(signature).UnpackCall(revert); ok {
			return errNoRecord
		}
	}
	if values, ok := abi.MustParse(httpError).UnpackCall(revert); ok {
		return statusError(values[0].(*big.Int).Int64()).meaning()
	}
	if failure := r.failure.Load(); failure != nil {
		return *failure
	}
	if values, ok := abi.MustParse(stringError).UnpackCall(revert); ok {
		return fault.New(fault.SourceUnavailable, gatewayAdvice, "the name's resolver failed, saying %s", text.Quote(values[0].(string), 120))
	}
	return fault.New(fault.Reverted, "Ask the user for the address itself.", "the name's resolver reverted (0x%x)", revert[:min(len(revert), 4)])
}

func addrCall(node common.Hash, coinType uint64) []byte {
	if coinType == coinEther {
		return abi.MustPack("addr(bytes32)", node)
	}
	return abi.MustPack("addr(bytes32,uint256)", node, coinType)
}

// packArguments is [abi.MustPack] without a selector.
func packArguments(types string, values ...any) []byte {
	return abi.MustPack("f("+types+")", values...)[4:]
}

func unpack(types string, data []byte) ([]any, error) {
	return abi.Unpack(abi.MustParse("f("+types+")").Inputs, data)
}
