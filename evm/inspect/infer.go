package inspect

import (
	"bytes"
	"math/big"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/resolve"
)

// maxInferredWords bounds the words that are typed one by one; the rest are shown as raw bytes.
const maxInferredWords = 64

// infer guesses the types of calldata from its layout alone. A guess stands only if it encodes
// back to the same bytes; failing that, each word is typed on its own.
func infer(calldata []byte) explain.Match {
	data := calldata[4:]
	whole := data[:len(data)/32*32]
	m := explain.Match{Kind: abi.Function, ID: calldata[:4], Confidence: resolve.Inferred}
	for _, params := range [][]abi.Param{inferTuple(whole, 0), wordTypes(whole), nil} {
		values, extra, err := explain.Fit(params, data)
		if m.Inputs, m.Values, m.Extra = params, values, extra; err == nil && (len(extra) < 32 || !slices.ContainsFunc(params, isComposite)) && len(params) > 0 {
			break
		}
	}
	return m
}

func isComposite(p abi.Param) bool {
	_, isArray := p.Elem()
	return isArray || p.Type == "tuple" || p.Type == "bytes" || p.Type == "string"
}

// small returns the word at a byte position if it is at most limit, and else -1.
func small(data []byte, at, limit int) int {
	if at+32 > len(data) {
		return -1
	}
	if n := new(big.Int).SetBytes(data[at : at+32]); n.IsInt64() && n.Int64() <= int64(limit) {
		return int(n.Int64())
	}
	return -1
}

// inferTuple takes as offsets the words that point, in rising order, past the head. The first
// says where the head ends.
func inferTuple(data []byte, depth int) []abi.Param {
	var params []abi.Param
	var dynamic, offsets []int
	head := len(data)
	for at := 0; at < head && len(params) < maxInferredWords; at += 32 {
		offset := small(data, at, len(data)-32)
		if offset > at && offset%32 == 0 && depth < 4 && (len(offsets) == 0 || offset > offsets[len(offsets)-1]) {
			head = min(head, offset)
			dynamic, offsets = append(dynamic, len(params)), append(offsets, offset)
		}
		params = append(params, wordType(data[at:at+32]))
	}
	offsets = append(offsets, len(data))
	for i, index := range dynamic {
		params[index] = inferDynamic(data[offsets[i]:offsets[i+1]], depth+1)
	}
	return params
}

func inferDynamic(data []byte, depth int) abi.Param {
	length, body := small(data, 0, len(data)), data[32:]
	switch {
	case length < 0:
	case (length+31)/32*32 == len(body) && len(bytes.TrimRight(body[length:], "\x00")) == 0 && (length != 1 || body[0] != 0):
		if isText(body[:length]) {
			return abi.Param{Type: "string"}
		}
		return abi.Param{Type: "bytes"}
	case length*32 == len(body):
		elem := wordType(body[:32])
		for word := range slices.Chunk(body, 32) {
			if wordType(word).Type != elem.Type {
				elem.Type = "uint256"
			}
		}
		return abi.Param{Type: elem.Type + "[]"}
	case length > 0 && small(body, 0, len(body)-32) == length*32 && depth < 4:
		end := len(body)
		if length > 1 {
			end = small(body, 32, len(body))
		}
		if end > length*32 && end%32 == 0 {
			elem := inferDynamic(body[length*32:end], depth+1)
			elem.Type += "[]"
			return elem
		}
	}
	return abi.Param{Type: "tuple", Components: inferTuple(data, depth)}
}

func isText(data []byte) bool {
	return len(data) > 0 && utf8.Valid(data) && !bytes.ContainsFunc(data, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' })
}

func wordTypes(data []byte) []abi.Param {
	var params []abi.Param
	for word := range slices.Chunk(data[:min(len(data), 32*maxInferredWords)], 32) {
		params = append(params, wordType(word))
	}
	return params
}

// wordType goes by size: amounts stay far below an address's 160 bits, and hashes fill the word.
func wordType(word []byte) abi.Param {
	ones := slices.IndexFunc(word, func(b byte) bool { return b != 0xff })
	switch size := len(bytes.TrimLeft(word, "\x00")); {
	case ones < 0 || size <= 14:
		return abi.Param{Type: "uint256"}
	case ones >= 16:
		return abi.Param{Type: "int256"}
	case size <= 20:
		return abi.Param{Type: "address"}
	default:
		return abi.Param{Type: "bytes32"}
	}
}
