package main

import (
	"bytes"
	"encoding/json"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// literals finds ABI entries in JSON and JavaScript text, wherever they stand: as objects, and
// as human-readable strings.
type literals struct {
	seen    map[string]bool
	entries abi.ABI
}

func newLiterals() *literals { return &literals{seen: map[string]bool{}} }

func (l *literals) read(content []byte) {
	var object []byte
	for i := 0; i < len(content); i++ {
		switch c := content[i]; c {
		case '{':
			var length int
			if object, length = objectAsJSON(object[:0], content[i:]); length > 0 {
				i += length - 1
				l.addObject(object)
			}
		case '"', '\'', '`':
			rest := content[i+1:]
			if bytes.HasPrefix(rest, []byte("function ")) || bytes.HasPrefix(rest, []byte("event ")) || bytes.HasPrefix(rest, []byte("error ")) {
				signature, _, _ := bytes.Cut(rest, []byte{c})
				if e, err := abi.ParseSignature(string(signature)); err == nil && l.isNew(signature) {
					l.entries = append(l.entries, e)
				}
			}
		}
	}
}

func (l *literals) isNew(text []byte) bool {
	if l.seen[string(text)] {
		return false
	}
	l.seen[string(text)] = true
	return true
}

func (l *literals) addObject(object []byte) {
	var e abi.Entry
	if bytes.Contains(object, []byte(`"inputs":`)) && l.isNew(object) && json.Unmarshal(object, &e) == nil {
		l.entries = append(l.entries, e)
	}
}

// objectAsJSON appends the object literal at the start of source to out as JSON, and returns its
// length in source. That is 0 if it has a key or a value that no ABI entry has.
func objectAsJSON(out, source []byte) (_ []byte, length int) {
	depth, word := 0, 0
	for i := 0; i < len(source); i++ {
		switch c := source[i]; c {
		case ' ', '\t', '\r', '\n':
		case '{', '[':
			out, depth = append(out, c), depth+1
		case '}', ']':
			out = append(bytes.TrimSuffix(out, []byte(",")), c)
			if depth--; depth == 0 {
				return out, i + 1
			}
		case ',':
			out = append(out, c)
		case ':':
			if !isEntryKey(string(bytes.Trim(out[word:], `"`))) {
				return out, 0
			}
			out = append(out, c)
		case '"', '\'', '`':
			end := bytes.IndexByte(source[i+1:], c)
			if end < 0 {
				return out, 0
			}
			word = len(out)
			out = append(append(append(out, '"'), source[i+1:i+1+end]...), '"')
			i += end + 1
		default:
			end := bytes.IndexAny(source[i:], " \t\r\n,:]}")
			if end < 0 {
				return out, 0
			}
			word = len(out)
			switch bare := string(source[i : i+end]); {
			case bare == "true" || bare == "!0":
				out = append(out, "true"...)
			case bare == "false" || bare == "!1":
				out = append(out, "false"...)
			case isEntryKey(bare) || '0' <= c && c <= '9':
				out = append(out, `"`+bare+`"`...)
			default:
				return out, 0
			}
			i += end - 1
		}
	}
	return out, 0
}

func isEntryKey(key string) bool {
	switch key {
	case "type", "name", "inputs", "outputs", "stateMutability", "anonymous", "constant", "payable",
		"components", "indexed", "internalType", "gas", "signature", "unit":
		return true
	default:
		return false
	}
}
