package names

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/fault"
)

// lookupTimeout bounds one resolution, with all its gateways.
const lookupTimeout = 30 * time.Second

// Source says where a record was read.
type Source string

// The sources of records.
const (
	// ENS is the Universal Resolver on Ethereum, or on Sepolia for test networks.
	ENS Source = "ens"
	// Basenames is the registry on Base itself.
	Basenames Source = "basenames"
)

// Record ties a name to an address on one chain.
type Record struct {
	// Name is normalised.
	Name    string
	Address common.Address
	Source  Source
	// CoinType is that of the record which answered.
	CoinType uint64
}

// Address returns the address of [Service.Resolve].
func (s *Service) Address(ctx context.Context, chainID uint64, name string) (common.Address, error) {
	record, err := s.Resolve(ctx, chainID, name)
	return record.Address, err
}

// Name returns the name of [Service.Reverse].
func (s *Service) Name(ctx context.Context, chainID uint64, address common.Address) (string, error) {
	record, err := s.Reverse(ctx, chainID, address)
	return record.Name, err
}

// Resolve returns a name's address on one chain. A name with no record for that chain is
// NOT_FOUND, whatever it has for others; an outage never is.
func (s *Service) Resolve(ctx context.Context, chainID uint64, name string) (Record, error) {
	name, err := Normalize(strings.TrimSpace(name))
	if err != nil {
		return Record{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	var directErr error
	if base, ok := basenamesOn(chainID); ok && base.holds(name) {
		var record Record
		if record, directErr = s.resolveOnBase(ctx, base, name); !mayAskENS(directErr) {
			return record, directErr
		}
	}
	record, err := s.resolveOnENS(ctx, chainID, name)
	if err != nil && directErr != nil && !errors.Is(directErr, errNotOnBase) {
		return Record{}, directErr
	}
	return record, err
}

// mayAskENS reports whether Base gave no verdict, so that the way through Ethereum is worth trying.
func mayAskENS(err error) bool {
	return err != nil && (errors.Is(err, errNotOnBase) || fault.Is(err, fault.UnknownChain) || fault.From(err).Code.Outage())
}

// Reverse returns an address's primary name on one chain. Anyone can claim any name, so a name
// that is not normalised or does not resolve back is NOT_FOUND, and is never shown.
func (s *Service) Reverse(ctx context.Context, chainID uint64, address common.Address) (Record, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	var outage error
	if base, ok := basenamesOn(chainID); ok {
		claims, err := s.claimsOnBase(ctx, base, address)
		if err == nil {
			var record Record
			if record, err = s.verify(ctx, chainID, address, claims...); err == nil {
				return record, nil
			}
		}
		if !fault.Is(err, fault.NotFound) && !errors.Is(err, errNotOnBase) {
			outage = err
		}
	}
	claim, err := s.claimOnENS(ctx, chainID, address)
	if err == nil {
		var record Record
		if record, err = s.verify(ctx, chainID, address, claim); err == nil {
			return record, nil
		}
	}
	if outage != nil {
		return Record{}, outage
	}
	return Record{}, err
}

// verify returns the record of the first claimed name that resolves to address.
func (s *Service) verify(ctx context.Context, chainID uint64, address common.Address, claims ...string) (Record, error) {
	for _, claim := range claims {
		if normal, err := Normalize(claim); err != nil || normal != claim {
			continue
		}
		record, err := s.Resolve(ctx, chainID, claim)
		if err == nil && record.Address == address {
			return record, nil
		}
		if err != nil && !fault.Is(err, fault.NotFound) && !fault.Is(err, fault.Reverted) {
			// The cause's message would show the unverified name.
			cause := fault.From(err)
			return Record{}, fault.Wrap(err, cause.Code, cause.Next, "%s claims a name that cannot be checked now", address)
		}
	}
	return Record{}, fault.New(fault.NotFound, "Use the address itself.", "%s has no primary name on chain %d", address, chainID)
}

// addressRecord reads the result of addr(node) or addr(node, coinType). It is false when no
// address is set.
func addressRecord(result []byte) (common.Address, bool) {
	// Some resolvers answer with a bare address where bytes are due.
	if values, err := unpack("address", result); len(result) == 32 && err == nil {
		address := values[0].(common.Address)
		return address, address != common.Address{}
	}
	if values, err := unpack("bytes", result); err == nil && len(values[0].([]byte)) == common.AddressLength {
		address := common.Address(values[0].([]byte))
		return address, address != common.Address{}
	}
	return common.Address{}, false
}
