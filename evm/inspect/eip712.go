package inspect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Limits on typed data, far above any real message.
const (
	MaxTypedDataBytes = 512 << 10
	maxTypes          = 64
	maxFields         = 128
	maxNesting        = 32
)

const domainType = "EIP712Domain"

type field struct{ name, typ string }

// schema holds the struct types of a message, and reads values by them.
type schema struct {
	types  map[string][]field
	hashes map[string][]byte
	// unsigned lists the paths of values that no type declares.
	unsigned []string
}

func badTypedData(format string, args ...any) error {
	return fault.New(fault.InvalidInput,
		"Pass the JSON given to eth_signTypedData_v4, unchanged: types, primaryType, domain and message. If it is unchanged, do not sign it: wallets may read it in different ways.",
		"typedData: "+format, args...)
}

// decodeObject reads JSON into maps, whose keys match exactly, as a wallet's do; a struct's match in any case.
func decodeObject(data []byte) (map[string]any, error) {
	if len(data) > MaxTypedDataBytes {
		return nil, fault.New(fault.LimitExceeded, "No real message is this long; do not sign it.", "typedData has %d bytes, and the limit is %d", len(data), MaxTypedDataBytes)
	}
	decoder := json.NewDecoder(text.Reader(bytes.NewReader(data)))
	decoder.UseNumber()
	var object map[string]any
	if err := decoder.Decode(&object); err != nil || decoder.More() {
		return nil, badTypedData("not one JSON object")
	}
	return object, nil
}

var typeName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_$][\w$:.]{0,63}$`) })

func readSchema(raw any, domain map[string]any) (*schema, error) {
	types, ok := raw.(map[string]any)
	if !ok || len(types) > maxTypes {
		return nil, badTypedData("types must be an object of at most %d types", maxTypes)
	}
	s := &schema{types: map[string][]field{}, hashes: map[string][]byte{}}
	for _, name := range slices.Sorted(maps.Keys(types)) {
		list, ok := types[name].([]any)
		if _, atomic := atomicType(name); !ok || atomic || len(list) > maxFields || !typeName().MatchString(name) {
			return nil, badTypedData("the type %s must be a struct's name, with a list of at most %d fields", text.Quote(name, 64), maxFields)
		}
		fields := []field{}
		for _, item := range list {
			object, _ := item.(map[string]any)
			f := field{}
			f.name, _ = object["name"].(string)
			f.typ, _ = object["type"].(string)
			base, _, _ := strings.Cut(f.typ, "[")
			_, atomic := atomicType(base)
			// A comma in a name could make one type hash like another.
			switch repeated := slices.ContainsFunc(fields, func(g field) bool { return g.name == f.name }); {
			case f.name == "" || len(f.name) > 128 || strings.ContainsAny(f.name, "(),") || repeated:
				return nil, badTypedData("%s has a field whose name, %s, is missing, malformed or repeated", name, text.Quote(f.name, 64))
			case !atomic && types[base] == nil || len(f.typ) > 128 || strings.Trim(f.typ[len(base):], "[]0123456789") != "":
				return nil, badTypedData("%s uses the type %s, which is not declared", name, text.Quote(f.typ, 64))
			}
			fields = append(fields, f)
		}
		s.types[name] = fields
	}
	// Libraries leave the domain's type out, and derive it from the fields that are there.
	if _, declared := s.types[domainType]; !declared {
		s.types[domainType] = slices.DeleteFunc([]field{
			{"name", "string"}, {"version", "string"}, {"chainId", "uint256"}, {"verifyingContract", "address"}, {"salt", "bytes32"},
		}, func(f field) bool { return domain[f.name] == nil })
	}
	return s, nil
}

func atomicType(name string) (abi.Param, bool) {
	params, err := abi.ParseTypes(name)
	if err != nil || len(params) != 1 || params[0].Type != name || strings.ContainsAny(name, "[(") || name == "function" || strings.Contains(name, "fixed") {
		return abi.Param{}, false
	}
	return params[0], true
}

// encodeType is EIP-712's: the type, and then those that it uses, by name.
func (s *schema) encodeType(primary string) string {
	used := []string{primary}
	for i := 0; i < len(used); i++ {
		for _, f := range s.types[used[i]] {
			if base, _, _ := strings.Cut(f.typ, "["); s.types[base] != nil && !slices.Contains(used, base) {
				used = append(used, base)
			}
		}
	}
	slices.Sort(used[1:])
	var b strings.Builder
	for _, name := range used {
		b.WriteString(s.declaration(name))
	}
	return b.String()
}

func (s *schema) declaration(name string) string {
	var fields []string
	for _, f := range s.types[name] {
		fields = append(fields, f.typ+" "+f.name)
	}
	return name + "(" + strings.Join(fields, ",") + ")"
}

// item is one value of a message: as Go holds it, as a reply shows it, and as it is hashed.
type item struct {
	plain, shown any
	encoded      []byte
}

func (s *schema) read(path, typ string, raw any, depth int) (item, error) {
	switch {
	case depth > maxNesting:
		return item{}, badTypedData("values nest more than %d deep", maxNesting)
	case raw == nil:
		return item{}, badTypedData("%s is declared but missing", text.Quote(path, 120))
	case strings.HasSuffix(typ, "]") && strings.Contains(typ, "["):
		return s.readArray(path, typ, raw, depth)
	case s.types[typ] != nil:
		return s.readStruct(path, typ, raw, depth)
	}
	param, known := atomicType(typ)
	plain, ok := readAtom(typ, raw)
	if !known || !ok {
		return item{}, badTypedData("%s is not a valid %s", text.Quote(path, 120), typ)
	}
	it := item{plain: plain}
	var err error
	switch typ {
	case "string":
		it.encoded = crypto.Keccak256([]byte(plain.(string)))
	case "bytes":
		it.encoded = crypto.Keccak256(plain.([]byte))
	default:
		if it.encoded, err = abi.Pack([]abi.Param{param}, []any{plain}); err != nil {
			return item{}, badTypedData("%s does not fit in a %s", text.Quote(path, 120), typ)
		}
	}
	it.shown = abi.Values([]abi.Param{param}, []any{plain})[0].Value
	return it, nil
}

func (s *schema) readArray(path, typ string, raw any, depth int) (item, error) {
	elem, length, _ := strings.CutLast(strings.TrimSuffix(typ, "]"), "[")
	list, ok := raw.([]any)
	if !ok || length != "" && length != strconv.Itoa(len(list)) {
		return item{}, badTypedData("%s is not a valid %s", text.Quote(path, 120), typ)
	}
	plain, shown, encoded := []any{}, []any{}, []byte{}
	for i, element := range list {
		it, err := s.read(fmt.Sprintf("%s[%d]", path, i), elem, element, depth+1)
		if err != nil {
			return item{}, err
		}
		plain, shown, encoded = append(plain, it.plain), append(shown, it.shown), append(encoded, it.encoded...)
	}
	return item{plain, shown, crypto.Keccak256(encoded)}, nil
}

func (s *schema) readStruct(path, typ string, raw any, depth int) (item, error) {
	object, ok := raw.(map[string]any)
	if !ok {
		return item{}, badTypedData("%s must be an object of type %s", text.Quote(path, 120), typ)
	}
	if s.hashes[typ] == nil {
		s.hashes[typ] = crypto.Keccak256([]byte(s.encodeType(typ)))
	}
	plain, shown, encoded := record{}, abi.Record{}, slices.Clone(s.hashes[typ])
	for _, f := range s.types[typ] {
		it, err := s.read(path+"."+f.name, f.typ, object[f.name], depth+1)
		if err != nil {
			return item{}, err
		}
		plain[f.name], encoded = it.plain, append(encoded, it.encoded...)
		shown = append(shown, abi.Field{Name: text.Clean(f.name, 64), Value: it.shown})
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if _, declared := plain[name]; !declared && len(s.unsigned) < 16 {
			s.unsigned = append(s.unsigned, text.Clean(path+"."+name, 80))
		}
	}
	return item{plain, shown, crypto.Keccak256(encoded)}, nil
}

// readAtom is strict where wallets are lenient in ways that mislead: some take the text "false"
// as true, and a decimal number as an address.
func readAtom(typ string, raw any) (any, bool) {
	s, isText := raw.(string)
	switch {
	case typ == "bool":
		b, ok := raw.(bool)
		return b, ok
	case typ == "string":
		return s, isText
	case typ == "address":
		return common.HexToAddress(s), strings.HasPrefix(s, "0x") && common.IsHexAddress(s)
	case typ == "bytes" && raw == "": // empty, whether it is read as hex or as text
		return []byte{}, true
	case strings.HasPrefix(typ, "bytes"):
		data, err := hexutil.Decode(s)
		return data, err == nil && (typ == "bytes" || typ == "bytes"+strconv.Itoa(len(data)))
	}
	if n, isNumber := raw.(json.Number); isNumber {
		s = n.String()
	}
	if len(s) > 100 {
		return nil, false
	}
	if digits, isHex := strings.CutPrefix(s, "0x"); isHex && !strings.ContainsAny(digits, "+-") {
		return new(big.Int).SetString(digits, 16)
	}
	return new(big.Int).SetString(s, 10)
}
