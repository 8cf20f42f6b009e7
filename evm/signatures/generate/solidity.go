package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// solidity reads the declarations in one package's sources without compiling them, so that every
// compiler version works and imports need not be there. A type that it gets wrong makes a
// signature that hashes to nothing, never a wrong name.
type solidity struct {
	token       *regexp.Regexp
	definitions map[string][]definition
	members     []member
}

type scope struct{ file, contract string }

// definition is a struct, or else another name for an elementary type.
type definition struct {
	scope
	fields     [][]string
	elementary string
}

// member is a declaration's tokens, up to its body or value.
type member struct {
	scope
	tokens []string
}

func newSolidity() *solidity {
	return &solidity{
		token:       regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w$.]+|=>|\S`),
		definitions: map[string][]definition{},
	}
}

func (s *solidity) read(file, source string) {
	tokens := slices.DeleteFunc(s.token.FindAllString(source, -1), func(t string) bool {
		return strings.HasPrefix(t, "//") || strings.HasPrefix(t, "/*")
	})
	s.readBlock(scope{file: file}, tokens, false)
}

func (s *solidity) readBlock(in scope, tokens []string, library bool) {
	for len(tokens) > 0 {
		end := slices.IndexFunc(tokens, func(t string) bool { return t == ";" || t == "{" })
		if end < 0 {
			return
		}
		head, body := tokens[:end], []string(nil)
		if tokens[end] == "{" {
			body, tokens = group(tokens[end:])
		} else {
			tokens = tokens[end+1:]
		}
		if len(head) > 0 && head[0] == "abstract" {
			head = head[1:]
		}
		if len(head) < 2 {
			continue
		}
		define := func(d definition) {
			d.scope = in
			s.definitions[head[1]] = append(s.definitions[head[1]], d)
		}
		switch head[0] {
		case "contract", "interface", "library":
			define(definition{elementary: "address"})
			s.readBlock(scope{in.file, head[1]}, body, head[0] == "library")
		case "struct":
			define(definition{fields: split(body, ";")})
		case "enum":
			define(definition{elementary: "uint8"})
		case "type":
			define(definition{elementary: head[len(head)-1]})
		case "event", "error":
			s.members = append(s.members, member{in, head})
		case "modifier", "constructor", "fallback", "receive", "using", "import", "pragma":
		default:
			if in.contract != "" && !library {
				s.members = append(s.members, member{in, head})
			}
		}
	}
}

// group returns the tokens inside the bracket that tokens start with, and those after it.
func group(tokens []string) (inside, rest []string) {
	depth := 0
	for i, t := range tokens {
		if depth += nesting(t); depth == 0 && i > 0 {
			return tokens[1:i], tokens[i+1:]
		}
	}
	return nil, nil
}

// split cuts tokens at each separator outside brackets.
func split(tokens []string, separator string) (parts [][]string) {
	depth, start := 0, 0
	for i, t := range tokens {
		if depth += nesting(t); depth == 0 && t == separator {
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	if start < len(tokens) {
		parts = append(parts, tokens[start:])
	}
	return parts
}

func nesting(token string) int {
	switch token {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	default:
		return 0
	}
}

func (s *solidity) entries() (entries abi.ABI) {
	for _, m := range s.members {
		read := s.getter
		if kind := abi.Kind(m.tokens[0]); kind == abi.Function || kind == abi.Event || kind == abi.Error {
			read = s.callable
		}
		if e, ok := read(m); ok {
			entries = append(entries, e)
		}
	}
	return entries
}

func (s *solidity) callable(m member) (e abi.Entry, ok bool) {
	// Before solc 0.4.22 a constructor was a function with the contract's name.
	if len(m.tokens) < 4 || m.tokens[2] != "(" || m.tokens[1] == m.contract {
		return e, false
	}
	e = abi.Entry{Kind: abi.Kind(m.tokens[0]), Name: m.tokens[1]}
	inputs, rest := group(m.tokens[2:])
	if e.Inputs, ok = s.params(m.scope, split(inputs, ","), 0); !ok || e.Kind != abi.Function {
		return e, ok && !slices.Contains(rest, "anonymous")
	}
	e.StateMutability = abi.NonPayable
	for i, t := range rest {
		switch t {
		case "internal", "private":
			return e, false
		case abi.Pure, abi.View, abi.Payable:
			e.StateMutability = t
		case "constant":
			e.StateMutability = abi.View
		case "returns":
			outputs, _ := group(rest[i+1:])
			e.Outputs, ok = s.params(m.scope, split(outputs, ","), 0)
			return e, ok
		}
	}
	return e, true
}

// getter returns the function that the compiler writes for a public variable.
func (s *solidity) getter(m member) (e abi.Entry, ok bool) {
	declared := split(m.tokens, "=")[0]
	if !slices.Contains(declared, "public") {
		return e, false
	}
	e = abi.Entry{Kind: abi.Function, Name: declared[len(declared)-1], StateMutability: abi.View}
	for len(declared) > 0 && declared[0] == "mapping" {
		inside, _ := group(declared[1:])
		sides := split(inside, "=>")
		if len(sides) != 2 {
			return e, false
		}
		key, ok := s.param(m.scope, sides[0], 0)
		if !ok {
			return e, false
		}
		e.Inputs, declared = append(e.Inputs, key), sides[1]
	}
	value, ok := s.param(m.scope, declared, 0)
	for elem, isArray := value.Elem(); isArray; elem, isArray = value.Elem() {
		e.Inputs, value = append(e.Inputs, abi.Param{Type: "uint256"}), elem
	}
	value.Name = ""
	e.Outputs = []abi.Param{value}
	if value.Type == "tuple" {
		e.Outputs = slices.DeleteFunc(value.Components, func(p abi.Param) bool { return strings.HasSuffix(p.Type, "]") })
	}
	if !ok {
		e.Outputs = nil
	}
	return e, true
}
