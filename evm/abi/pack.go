package abi

import (
	"math/big"
	"reflect"
	"strconv"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/math"

	"github.com/chaintool-go/chaintool/fault"
)

// Pack returns the selector followed by the encoded values. A constructor has no selector.
func (e Entry) Pack(values ...any) ([]byte, error) {
	data, err := Pack(e.Inputs, values)
	if err != nil || e.Kind == Constructor {
		return data, err
	}
	selector := e.Selector()
	return append(selector[:], data...), nil
}

// Pack encodes values. Besides the plain values it takes Go's integers, byte arrays such as
// common.Hash, and slices of any of these.
func Pack(params []Param, values []any) ([]byte, error) {
	list, err := shapeOfList(params, 0)
	if err != nil {
		return nil, err
	}
	if len(values) != len(params) {
		return nil, fault.New(fault.InvalidInput, "Give one value for each type.", "%d values for (%s)", len(values), Types(params))
	}
	var top level
	for i, field := range list.fields {
		if err := top.add(field, values[i]); err != nil {
			return nil, fault.Within(label(field.Param, i), err)
		}
	}
	return top.pack()
}

func (s *shape) toWord(value any) (w [word]byte, err error) {
	switch s.class {
	case classUint, classInt:
		if n, ok := asInteger(value); ok {
			if err := s.checkRange(n); err != nil {
				return w, err
			}
			if n.Sign() < 0 {
				n = math.U256(new(big.Int).Set(n))
			}
			n.FillBytes(w[:])
			return w, nil
		}
	case classAddress:
		if v, ok := value.(common.Address); ok {
			return common.BytesToHash(v[:]), nil
		}
	case classBool:
		if v, ok := value.(bool); ok {
			if v {
				w[word-1] = 1
			}
			return w, nil
		}
	default:
		if v, ok := asBytes(value); ok && len(v) == s.size {
			copy(w[:], v)
			return w, nil
		}
	}
	return w, s.mismatch(value)
}

func asInteger(value any) (*big.Int, bool) {
	if n, ok := value.(*big.Int); ok {
		return n, n != nil
	}
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return big.NewInt(v.Int()), true
	case v.CanUint():
		return new(big.Int).SetUint64(v.Uint()), true
	default:
		return nil, false
	}
}

func asBytes(value any) ([]byte, bool) {
	if data, ok := value.([]byte); ok {
		return data, true
	}
	v := reflect.ValueOf(value)
	if (v.Kind() != reflect.Slice && v.Kind() != reflect.Array) || v.Type().Elem() != reflect.TypeFor[byte]() {
		return nil, false
	}
	data := make([]byte, v.Len())
	reflect.Copy(reflect.ValueOf(data), v)
	return data, true
}

func (s *shape) mismatch(value any) error {
	return fault.New(fault.InvalidInput, "Give a value of the declared type and length.", "a Go %T does not fit %s", value, s.Canonical())
}

// inRange reports whether the number type holds n.
func (s *shape) inRange(n *big.Int) bool {
	switch {
	case s.class == classUint:
		return n.Sign() >= 0 && n.BitLen() <= s.size
	case n.Sign() < 0:
		return new(big.Int).Not(n).BitLen() < s.size
	default:
		return n.BitLen() < s.size
	}
}

func (s *shape) limits() (low, high *big.Int) {
	one := big.NewInt(1)
	if s.class == classUint {
		high = new(big.Int).Lsh(one, uint(s.size))
		return new(big.Int), high.Sub(high, one)
	}
	half := new(big.Int).Lsh(one, uint(s.size-1))
	return new(big.Int).Neg(half), half.Sub(half, one)
}

func (s *shape) checkRange(n *big.Int) error {
	if s.inRange(n) {
		return nil
	}
	low, high := s.limits()
	scale := Unit{Decimals: s.scale}
	return fault.New(fault.InvalidInput, "Give a number within that range.", "%s is out of range for %s (%s to %s)",
		FormatAmount(n, scale), s.Type, FormatAmount(low, scale), FormatAmount(high, scale))
}

// label names the i-th parameter in errors and conversions.
func label(p Param, i int) string {
	if p.Name != "" {
		return p.Name
	}
	return "args[" + strconv.Itoa(i) + "]"
}
