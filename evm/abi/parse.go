package abi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	// maxTotalParams bounds what the structs of a human-readable ABI expand to.
	maxTotalParams = 200_000
	// maxWrapping bounds how deep in an artifact the ABI is looked for.
	maxWrapping = 4

	abiAdvice = "Give a JSON ABI, a Foundry or Hardhat artifact, or one signature on each line."
)

// Parse reads a JSON ABI of any compiler version, one inside an artifact or compiler metadata,
// or human-readable declarations, as lines or as a JSON array of strings.
func Parse(data []byte) (ABI, error) {
	data = bytes.TrimSpace(data)
	switch {
	case len(data) == 0:
		return nil, fault.New(fault.InvalidInput, abiAdvice, "the ABI is empty")
	case strings.IndexByte(`[{"`, data[0]) < 0:
		return parseDeclarations(string(data))
	default:
		return parseJSON(data, 0)
	}
}

func parseJSON(data []byte, depth int) (ABI, error) {
	if depth > maxWrapping || len(data) == 0 {
		return nil, noABI()
	}
	switch data[0] {
	case '[':
		return parseArray(data)
	case '"':
		var inner string
		if err := json.Unmarshal(data, &inner); err != nil {
			return nil, badJSON(data, err)
		}
		return parseJSON([]byte(strings.TrimSpace(inner)), depth+1)
	case '{':
		var artifact struct{ ABI, Output, CompilerOutput, Result, Inputs json.RawMessage }
		if err := json.Unmarshal(data, &artifact); err != nil {
			return nil, badJSON(data, err)
		}
		for _, inner := range []json.RawMessage{artifact.ABI, artifact.Output, artifact.CompilerOutput, artifact.Result} {
			if inner != nil {
				return parseJSON(inner, depth+1)
			}
		}
		if artifact.Inputs != nil {
			return parseArray(fmt.Appendf(nil, "[%s]", data))
		}
	}
	return nil, noABI()
}

func parseArray(data []byte) (ABI, error) {
	if bytes.HasPrefix(bytes.TrimSpace(data[1:]), []byte(`"`)) {
		var lines []string
		if err := json.Unmarshal(data, &lines); err != nil {
			return nil, badJSON(data, err)
		}
		return parseDeclarations(strings.Join(lines, "\n"))
	}
	var items []jsonEntry
	if err := json.Unmarshal(data, &items); err != nil {
		return nil, badJSON(data, err)
	}
	entries := make(ABI, len(items))
	for i, item := range items {
		var err error
		if entries[i], err = item.entry(); err != nil {
			return nil, fault.Within(fmt.Sprintf("ABI entry %d", i), err)
		}
	}
	return entries, nil
}

func parseDeclarations(source string) (ABI, error) {
	p := parser{scanner: scan(source), structs: findStructs(source)}
	entries := ABI{}
	for p.token != "" {
		if p.accept(";") || p.accept(",") {
			continue
		}
		if p.accept("struct") {
			for p.token != "" && !p.accept("}") {
				p.next()
			}
			continue
		}
		start := len(source) - len(p.rest)
		e, err := p.entry()
		if err != nil {
			return nil, fault.Within(fmt.Sprintf("ABI line %d", 1+strings.Count(source[:start], "\n")), err)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// findStructs looks ahead, since a struct may be declared after its use.
func findStructs(source string) map[string]scanner {
	structs := map[string]scanner{}
	for s := scan(source); s.token != ""; {
		if s.next() == "struct" {
			if name := s.next(); s.accept("{") {
				structs[name] = s
			}
		}
	}
	return structs
}

func badJSON(data []byte, err error) error {
	return fault.Wrap(err, fault.InvalidInput, abiAdvice, "the ABI is not valid JSON of that form: %s", text.JSONProblem(data, err))
}

func noABI() error {
	return fault.New(fault.InvalidInput, abiAdvice, `the JSON holds no ABI: it is neither an array nor an object with "abi"`)
}
