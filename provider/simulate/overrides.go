package simulate

import (
	"context"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const maxOverriddenAccounts = 100

// literal is a JSON string or number, as it was written.
type literal string

func (l *literal) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		*l = literal(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(l))
}

// accountOverride also takes geth's name for storage.
type accountOverride struct {
	Balance, Nonce     literal
	Code               *string
	Storage, StateDiff map[string]literal
}

func (p *provider) parseOverrides(ctx context.Context, client *chain.Client, source string) (map[common.Address]fork.Override, error) {
	overrides := map[common.Address]fork.Override{}
	if strings.TrimSpace(source) == "" {
		return overrides, nil
	}
	var accounts map[string]accountOverride
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&accounts); err != nil || decoder.More() {
		return nil, fault.New(fault.InvalidInput,
			`Write {"0xADDRESS":{"balance":"1 ether","nonce":"0","code":"0x…","storage":{"0x0":"0x1"}}}; each field is optional.`,
			"%s is not an object of accounts with these fields", text.Quote(source, 120))
	}
	if len(accounts) > maxOverriddenAccounts {
		return nil, fault.New(fault.LimitExceeded, "Override fewer accounts.", "%d accounts; the limit is %d", len(accounts), maxOverriddenAccounts)
	}
	for _, name := range slices.Sorted(maps.Keys(accounts)) {
		address, _, err := p.builder.Target(ctx, client, "account", name)
		if err != nil {
			return nil, err
		}
		if _, twice := overrides[address]; twice {
			return nil, fault.New(fault.InvalidInput, "Merge the two entries.", "%s is given twice", address)
		}
		if overrides[address], err = p.parseOverride(ctx, client, accounts[name]); err != nil {
			return nil, fault.Within(address.Hex(), err)
		}
	}
	return overrides, nil
}

func (p *provider) parseOverride(ctx context.Context, client *chain.Client, in accountOverride) (o fork.Override, err error) {
	if in.Balance != "" {
		coin, err := p.builder.Asset(ctx, client, "native")
		if err != nil {
			return o, err
		}
		if o.Balance, err = coin.ParseAmount(string(in.Balance)); err != nil {
			return o, err
		}
		if o.Balance.Sign() < 0 || o.Balance.BitLen() > 256 {
			return o, fault.New(fault.InvalidInput, "Give a balance from 0 to 2^256-1.", "the balance is out of range")
		}
	}
	if in.Nonce != "" {
		nonce, err := parseNumber("nonce", string(in.Nonce), 63)
		if err != nil {
			return o, err
		}
		o.Nonce = new(nonce.Uint64())
	}
	if in.Code != nil {
		code, err := abi.ParseHex(*in.Code)
		if err != nil {
			return o, err
		}
		o.Code = append([]byte{}, code...) // empty code is an override too
	}
	o.Storage = map[common.Hash]common.Hash{}
	for _, slots := range []map[string]literal{in.Storage, in.StateDiff} {
		for slotText, valueText := range slots {
			slot, err := parseNumber("slot", slotText, 256)
			if err != nil {
				return o, err
			}
			value, err := parseNumber("storage value", string(valueText), 256)
			if err != nil {
				return o, err
			}
			o.Storage[common.BigToHash(slot)] = common.BigToHash(value)
		}
	}
	return o, nil
}

// parseNumber reads a decimal or hex number of at most that many bits.
func parseNumber(what, s string, bits int) (*big.Int, error) {
	var n chain.Quantity
	if n.UnmarshalJSON([]byte(strings.TrimSpace(s))) != nil || n.Big().BitLen() > bits {
		return nil, fault.New(fault.InvalidInput, "Give a whole number below 2^"+strconv.Itoa(bits)+", in decimal or 0x hex.",
			"the %s cannot be %s", what, text.Quote(s, 80))
	}
	return n.Big(), nil
}

func parseGas(s string) (uint64, error) {
	if s == "" {
		return 0, nil
	}
	gas, err := parseNumber("gas limit", s, 63)
	if err != nil {
		return 0, err
	}
	return gas.Uint64(), nil
}

// parseTime reads a Unix time, or "+seconds" after the next block's.
func parseTime(s string) (at, later uint64, err error) {
	const bits = 38 // up to the year 10680, and below any recent time in milliseconds
	if s == "" {
		return 0, 0, nil
	}
	digits, isRelative := strings.CutPrefix(strings.TrimSpace(s), "+")
	n, err := parseNumber("time", digits, bits)
	if err != nil || (n.Sign() == 0 && !isRelative) {
		return 0, 0, fault.New(fault.InvalidInput, `Give a Unix time in seconds, or "+3600" for an hour later.`, "the time cannot be %s", text.Quote(s, 40))
	}
	if isRelative {
		return 0, n.Uint64(), nil
	}
	return n.Uint64(), 0, nil
}
