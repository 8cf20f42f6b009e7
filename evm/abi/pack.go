package abi

import (
	"math/big"
	"reflect"
	"strconv"

	gethabi "github.com/ethereum/go-ethereum/accounts/abi"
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
	arguments := make(gethabi.Arguments, len(params))
	native := make([]any, len(params))
	for i, field := range list.fields {
		arguments[i].Type = field.gethType()
		value, err := field.gethValue(&arguments[i].Type, values[i])
		if err != nil {
			return nil, fault.Within(label(field.Param, i), err)
		}
		native[i] = value.Interface()
	}
	data, err := arguments.Pack(native...)
	if err != nil {
		return nil, fault.From(err)
	}
	return data, nil
}

// gethType returns a type that encodes alike. Ranges are checked here, so every one-word type
// becomes bytes32, and fields are named by position: go-ethereum refuses unnamed ones.
func (s *shape) gethType() gethabi.Type {
	switch s.class {
	case classBytes, classString:
		return gethabi.Type{T: gethabi.BytesTy}
	case classSlice:
		return gethabi.Type{T: gethabi.SliceTy, Elem: new(s.elem.gethType())}
	case classArray:
		return gethabi.Type{T: gethabi.ArrayTy, Elem: new(s.elem.gethType()), Size: s.size}
	case classTuple:
		t := gethabi.Type{T: gethabi.TupleTy}
		fields := make([]reflect.StructField, len(s.fields))
		for i, field := range s.fields {
			elem := field.gethType()
			fields[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: elem.GetType()}
			t.TupleElems, t.TupleRawNames = append(t.TupleElems, &elem), append(t.TupleRawNames, fields[i].Name)
		}
		t.TupleType = reflect.StructOf(fields)
		return t
	default:
		return gethabi.Type{T: gethabi.FixedBytesTy, Size: word}
	}
}

func (s *shape) gethValue(t *gethabi.Type, value any) (reflect.Value, error) {
	switch s.class {
	case classSlice, classArray, classTuple:
		return s.gethItems(t, value)
	case classString:
		if v, ok := value.(string); ok {
			return reflect.ValueOf([]byte(v)), nil
		}
	case classBytes:
		if v, ok := asBytes(value); ok {
			return reflect.ValueOf(v), nil
		}
	default:
		w, err := s.toWord(value)
		return reflect.ValueOf(w), err
	}
	return reflect.Value{}, s.mismatch(value)
}

func (s *shape) gethItems(t *gethabi.Type, value any) (reflect.Value, error) {
	items := reflect.ValueOf(value)
	if items.Kind() != reflect.Slice || (s.class != classSlice && items.Len() != s.size) {
		return reflect.Value{}, s.mismatch(value)
	}
	// Items come first, so that nothing is allocated for a huge type that the value does not fill.
	converted := make([]reflect.Value, items.Len())
	for i := range converted {
		elem := t.Elem
		if s.class == classTuple {
			elem = t.TupleElems[i]
		}
		var err error
		if converted[i], err = s.child(i).gethValue(elem, items.Index(i).Interface()); err != nil {
			return reflect.Value{}, err
		}
	}
	out := reflect.New(t.GetType()).Elem()
	if s.class == classSlice {
		return reflect.Append(out, converted...), nil
	}
	for i, item := range converted {
		if s.class == classTuple {
			out.Field(i).Set(item)
		} else {
			out.Index(i).Set(item)
		}
	}
	return out, nil
}

func (s *shape) toWord(value any) (w [word]byte, err error) {
	switch s.class {
	case classUint, classInt:
		if n, ok := asInteger(value); ok {
			if err := s.checkRange(n); err != nil {
				return w, err
			}
			return [word]byte(math.U256Bytes(new(big.Int).Set(n))), nil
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
