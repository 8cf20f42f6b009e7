package main

import (
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// maxStructDepth ends the expansion of a struct that holds itself.
const maxStructDepth = 8

func (s *solidity) params(in scope, declarations [][]string, depth int) ([]abi.Param, bool) {
	var params []abi.Param
	for _, tokens := range declarations {
		p, ok := s.param(in, tokens, depth)
		if !ok {
			return nil, false
		}
		params = append(params, p)
	}
	return params, true
}

func (s *solidity) param(in scope, tokens []string, depth int) (p abi.Param, ok bool) {
	if len(tokens) == 0 || depth > maxStructDepth || tokens[0] == "function" {
		return p, false
	}
	if p, ok = s.typeNamed(in, tokens[0], depth); !ok {
		return p, false
	}
	for rest := tokens[1:]; len(rest) > 0; {
		switch rest[0] {
		case "[":
			var length []string
			length, rest = group(rest)
			p.Type += "[" + strings.Join(length, "") + "]"
			continue
		case "indexed":
			p.Indexed = true
		case "storage":
			return p, false
		case "memory", "calldata", "payable":
		default:
			p.Name = rest[0]
		}
		rest = rest[1:]
	}
	return p, true
}

func (s *solidity) typeNamed(in scope, name string, depth int) (abi.Param, bool) {
	if params, err := abi.ParseTypes(name); err == nil && len(params) == 1 {
		return params[0], true
	}
	if contract, member, found := strings.CutLast(name, "."); found {
		in.contract, name = contract, member
	}
	d, ok := s.nearest(in, name)
	switch {
	case !ok:
		// Interfaces and tokens from another package.
		isInterface := len(name) > 2 && name[0] == 'I' && 'A' <= name[1] && name[1] <= 'Z'
		return abi.Param{Type: "address"}, isInterface || strings.HasPrefix(name, "ERC") || strings.HasSuffix(name, "Interface")
	case d.elementary != "":
		return s.typeNamed(in, d.elementary, depth+1)
	default:
		fields, ok := s.params(d.scope, d.fields, depth+1)
		return abi.Param{Type: "tuple", Components: fields}, ok
	}
}

// nearest returns the definition of name in the same contract, its interface, the same file, or anywhere.
func (s *solidity) nearest(in scope, name string) (definition, bool) {
	candidates := s.definitions[name]
	for _, near := range []func(definition) bool{
		func(d definition) bool { return d.scope == in },
		func(d definition) bool { return d.contract == in.contract || d.contract == "I"+in.contract },
		func(d definition) bool { return d.file == in.file },
		func(definition) bool { return true },
	} {
		if i := slices.IndexFunc(candidates, near); i >= 0 {
			return candidates[i], true
		}
	}
	return definition{}, false
}
