package explain

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	maxName      = 64
	maxLine      = 360
	maxLineItems = 6
	maxHexBytes  = 2 << 10
)

// Fit decodes data, and returns with the values the bytes that they do not account for.
func Fit(params []abi.Param, data []byte) (values []any, extra []byte, err error) {
	if values, err = abi.Unpack(params, data); err != nil {
		return nil, nil, err
	}
	// An encoding with gaps or shared offsets cannot be told from its padding, so all that
	// differs from the usual encoding counts as unexplained.
	usual, err := abi.Pack(params, values)
	if err != nil {
		return nil, nil, err
	}
	if bytes.HasPrefix(data, usual) {
		return values, data[len(usual):], nil
	}
	same := 0
	for same < min(len(data), len(usual)) && data[same] == usual[same] {
		same++
	}
	return values, data[same/32*32:], nil
}

// Shown prepares decoded values for a reply, within a bound.
func Shown(params []abi.Param, values []any) []abi.Value {
	return Bounded(abi.Values(params, values), maxValueBytes)
}

// Bounded cuts values to about maxBytes of JSON. A last value, of type "cut", says what is missing.
func Bounded(values []abi.Value, maxBytes int) []abi.Value {
	shown, cuts := abi.Bound(values, maxBytes)
	// Bound keeps every field of a tuple, and a stranger's ABI may declare thousands.
	for i, room := 0, 2*maxBytes; i < len(shown) && !flat(shown); i++ {
		if room -= text.JSONSize(shown[i]); room < 0 {
			shown, cuts = shown[:i:i], append(cuts, fmt.Sprintf("%d more values", len(shown)-i))
		}
	}
	for i := range shown {
		shown[i].Name = text.Clean(shown[i].Name, maxName)
	}
	if len(cuts) > 0 {
		shown = append(shown, abi.Value{Name: "…", Type: "cut", Value: text.Clean(strings.Join(cuts, "; "), 200)})
	}
	return shown
}

// flat reports whether values are few and hold no tuple or array, and so are small.
func flat(values []abi.Value) bool {
	return len(values) <= 16 && !slices.ContainsFunc(values, func(v abi.Value) bool {
		_, isText := v.Value.(string)
		_, isBool := v.Value.(bool)
		return !isText && !isBool
	})
}

// Name returns an entry's name, capped, or its selector or shortened topic where it has none.
func Name(entry abi.Entry) string {
	if entry.Name == "" {
		return abridge(entry.Label())
	}
	return text.Clean(entry.Name, maxName)
}

// Hex writes data in hex, cut after 2 KiB with a note of its size.
func Hex(data []byte) string {
	if len(data) <= maxHexBytes {
		return hexutil.Encode(data)
	}
	return fmt.Sprintf("%s… (%d bytes)", hexutil.Encode(data[:maxHexBytes]), len(data))
}

// Line writes values on one short line: addresses and bytes are abridged, and strings quoted.
func Line(values []abi.Value) string {
	var b strings.Builder
	for i, v := range values {
		if i > 0 {
			b.WriteString(", ")
		}
		if b.Len() > maxLine || v.Type == "cut" {
			b.WriteString("…")
			break
		}
		if v.Name != "" {
			b.WriteString(text.Clean(v.Name, 24) + ": ")
		}
		switch s, isText := v.Value.(string); {
		case v.Formatted != "":
			b.WriteString(v.Formatted)
		case isText && v.Type == "string":
			b.WriteString(text.Quote(s, 80))
		default:
			writeValue(&b, v.Value)
		}
	}
	return b.String()
}

func writeValue(b *strings.Builder, value any) {
	list := func(open, end string, n int, item func(i int) any) {
		b.WriteString(open)
		for i := range n {
			if i > 0 {
				b.WriteString(", ")
			}
			if b.Len() > maxLine || i == maxLineItems {
				fmt.Fprintf(b, "… %d more", n-i)
				break
			}
			writeValue(b, item(i))
		}
		b.WriteString(end)
	}
	switch v := value.(type) {
	case []any:
		list("[", "]", len(v), func(i int) any { return v[i] })
	case abi.Record:
		list("(", ")", len(v), func(i int) any { return v[i].Value })
	case string:
		switch {
		case strings.HasPrefix(v, "0x") && strings.Trim(v[2:], "0123456789abcdefABCDEF…") == "":
			b.WriteString(abridge(v))
		case v == maxUint256:
			b.WriteString("2^256-1")
		case v != "" && len(v) <= 80 && strings.Trim(v, "-.0123456789") == "":
			b.WriteString(v)
		default:
			b.WriteString(text.Quote(v, 80))
		}
	default:
		fmt.Fprint(b, v)
	}
}

const maxUint256 = "115792089237316195423570985008687907853269984665640564039457584007913129639935"

// abridge keeps the two ends of a long hex string.
func abridge(hex string) string {
	if hex = strings.TrimRight(hex, "…"); len(hex) <= 18 {
		return hex
	}
	return hex[:6] + "…" + hex[len(hex)-4:]
}
