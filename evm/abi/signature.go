package abi

import (
	"encoding/hex"
	"strings"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// maxParams bounds the parameters and tuple fields of one declaration.
const maxParams = 2048

// ParseSignature reads one declaration as Solidity, ethers, viem or cast write it. With no
// keyword it is a function, whose mutability is unknown unless stated.
func ParseSignature(signature string) (Entry, error) {
	p := parser{scanner: scan(signature), single: true}
	e, err := p.entry()
	if err == nil && p.token != "" {
		err = p.expected("the end")
	}
	if err != nil {
		return Entry{}, fault.Within("signature "+text.Quote(signature, 80), err)
	}
	return e, nil
}

// ParseTypes reads a parameter list without its parentheses: "address,(uint256,bytes)[]".
func ParseTypes(types string) ([]Param, error) {
	p := parser{scanner: scan(types)}
	params, err := p.params("", 0)
	if err == nil {
		_, err = shapeOfList(params, 0)
	}
	if err != nil {
		return nil, err
	}
	return params, nil
}

type parser struct {
	scanner
	// single says that the text is one declaration, so a line break does not end it.
	single bool
	// structs holds, for each struct, a scanner at its first field.
	structs map[string]scanner
	// count is the number of parameters in this declaration, and total that in all.
	count, total int
}

func (p *parser) entry() (Entry, error) {
	p.count = 0
	e := Entry{Kind: Function}
	declared := true
	switch kind := Kind(p.token); {
	case kind == Constructor || kind == Fallback || kind == Receive:
		e.Kind = Kind(p.next())
	case (kind == Function || kind == Event || kind == Error) && p.peek() != "(":
		e.Kind = Kind(p.next())
	default:
		declared = false
	}
	if e.Kind == Function || e.Kind == Event || e.Kind == Error {
		if err := p.name(&e); err != nil {
			return e, err
		}
	}
	var err error
	if e.Inputs, err = p.list(0); err != nil {
		return e, err
	}
	if !declared && (e.TopicCount() > 1 || len(e.ID) == word) {
		e.Kind = Event
	}
	if e.ID != nil && (e.Kind == Event) != (len(e.ID) == word) {
		return e, fault.New(fault.InvalidInput, signatureAdvice, "a selector has 4 bytes and a topic 32")
	}
	if declared && e.Kind != Event && e.Kind != Error {
		e.StateMutability = NonPayable
	}
	if err := p.modifiers(&e, declared); err != nil {
		return e, err
	}
	if p.accept("{") {
		p.accept("}")
	}
	p.accept(";")
	return e, e.check()
}

func (p *parser) name(e *Entry) error {
	if isIdentifier(p.token) {
		e.Name = p.next()
		return nil
	}
	digits, prefixed := strings.CutPrefix(p.token, "0x")
	id, err := hex.DecodeString(digits)
	if !prefixed || err != nil || (len(id) != 4 && len(id) != word) {
		return p.expected("a name or a selector")
	}
	e.ID = id
	p.next()
	return nil
}

// modifiers reads what follows the inputs.
func (p *parser) modifiers(e *Entry, declared bool) (err error) {
	if e.Kind == Event || e.Kind == Error {
		e.Anonymous = e.Kind == Event && p.accept("anonymous")
		return nil
	}
	for err == nil {
		switch p.token {
		case View, Pure, Payable, NonPayable:
			e.StateMutability = p.next()
		case "constant":
			p.next()
			e.StateMutability = View
		case "external", "public", "virtual":
			p.next()
		case "internal", "private":
			return fault.New(fault.InvalidInput, "Choose a public or external function.", "%s functions cannot be called from outside", p.token)
		case "override":
			p.next()
			p.skipGroup()
		case "returns", "(", ":":
			if e.Outputs != nil {
				return p.expected("the end")
			}
			if p.token != "(" {
				p.next()
			}
			e.Outputs, err = p.list(0)
		default:
			// A contract's own modifier, as in pasted source. One with arguments might be a
			// misspelt "returns", so it is not skipped.
			if !declared || e.Outputs != nil || !isIdentifier(p.token) || p.peek() == "(" || (p.startsLine && !p.single) {
				return nil
			}
			p.next()
		}
	}
	return err
}

func (p *parser) skipGroup() {
	if p.accept("(") {
		for p.token != "" && !p.accept(")") {
			p.next()
		}
	}
}

// list reads parameters in parentheses. The result is not nil.
func (p *parser) list(depth int) ([]Param, error) {
	if !p.accept("(") {
		return nil, p.expected(`"("`)
	}
	return p.params(")", depth)
}

func (p *parser) params(end string, depth int) ([]Param, error) {
	params := []Param{}
	for !p.accept(end) {
		if len(params) > 0 && !p.accept(",") {
			return nil, p.expected(`"," or ")"`)
		}
		param, err := p.param(depth + 1)
		if err != nil {
			return nil, err
		}
		params = append(params, param)
	}
	return params, nil
}

func (p *parser) param(depth int) (Param, error) {
	if depth > maxDepth {
		return Param{}, tooDeep()
	}
	p.count++
	if p.total++; p.count > maxParams || p.total > maxTotalParams {
		return Param{}, tooManyParams()
	}
	param, err := p.baseType(depth)
	if err != nil {
		return param, err
	}
	for p.accept("[") {
		if depth++; depth > maxDepth {
			return param, tooDeep()
		}
		length := ""
		if positive(p.token) > 0 {
			length = p.next()
		}
		if !p.accept("]") {
			return param, p.expected(`a length above 0 or "]"`)
		}
		param.Type += "[" + length + "]"
	}
	for p.token == "memory" || p.token == "calldata" || p.token == "indexed" {
		param.Indexed = p.next() == "indexed" || param.Indexed
	}
	if isIdentifier(p.token) {
		// In "f(address uint256)" a comma is missing, and the selector would be another function's.
		if p.token != "function" && (&shape{Type: fullName(p.token)}).setElementary() {
			return param, p.expected(`"," or a name that is not a type`)
		}
		param.Name = p.next()
	}
	return param, nil
}

func (p *parser) baseType(depth int) (Param, error) {
	if p.accept("tuple") || p.token == "(" {
		components, err := p.list(depth)
		return Param{Type: "tuple", Components: components}, err
	}
	if !isIdentifier(p.token) {
		return Param{}, p.expected("a type")
	}
	name := p.next()
	if body, ok := p.structs[name]; ok {
		components, err := p.structFields(body, depth)
		return Param{Type: "tuple", Components: components, InternalType: "struct " + name}, err
	}
	if name == "address" {
		p.accept("payable")
	}
	if p.token == "." {
		return Param{}, unknownType(name + "." + p.peek())
	}
	return Param{Type: fullName(name)}, nil
}

func (p *parser) structFields(body scanner, depth int) ([]Param, error) {
	resume := p.scanner
	defer func() { p.scanner = resume }()
	p.scanner = body
	var fields []Param
	for !p.accept("}") {
		field, err := p.param(depth + 1)
		if err != nil {
			return nil, err
		}
		if !p.accept(";") && p.token != "}" {
			return nil, p.expected(`";"`)
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// fullName expands Solidity's aliases of types.
func fullName(name string) string {
	switch name {
	case "uint", "int":
		return name + "256"
	case "byte":
		return "bytes1"
	default:
		return name
	}
}

func (e Entry) check() error {
	if e.Kind == Event && e.TopicCount() > 4 {
		return fault.New(fault.InvalidInput, "Check which parameters are indexed.", "a log has at most 4 topics")
	}
	if _, err := shapeOfList(e.Inputs, 0); err != nil {
		return err
	}
	_, err := shapeOfList(e.Outputs, 0)
	return err
}

func tooManyParams() error {
	return fault.New(fault.LimitExceeded, "Give only the declarations that you need.",
		"more than %d parameters in one declaration, or %d in all", maxParams, maxTotalParams)
}
