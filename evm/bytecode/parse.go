package bytecode

import (
	"encoding/hex"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const giveCode = "Give runtime code as hex, or a compiler's JSON artifact that holds it."

// linkPlaceholder matches what solc leaves in place of a library's address.
var linkPlaceholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`__.{36}__`) })

// Parse reads code from hex, with or without 0x, quotes and white space, or from a Hardhat,
// Truffle, Foundry, Ape, Vyper or solc artifact. Unlinked library addresses become zeros.
func Parse(source string) ([]byte, error) {
	source = strings.TrimSpace(source)
	if strings.HasPrefix(source, "{") {
		var err error
		if source, err = artifactCode(source); err != nil {
			return nil, err
		}
	}
	if strings.Contains(source, "__") {
		source = linkPlaceholder().ReplaceAllLiteralString(source, strings.Repeat("0", 40))
	}
	source = strings.Trim(source, `"'`)
	if strings.HasPrefix(source, "0x") || strings.HasPrefix(source, "0X") {
		source = source[2:]
	}
	if code, err := hex.DecodeString(source); err == nil {
		return code, nil
	}
	digits := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, source)
	if rest := strings.TrimLeft(digits, "0123456789abcdefABCDEF"); rest != "" {
		return nil, fault.New(fault.InvalidInput, giveCode,
			"the code is not hex after %d digits, at %s", len(digits)-len(rest), text.Quote(rest, 16))
	}
	code, err := hex.DecodeString(digits)
	if err != nil {
		return nil, fault.Wrap(err, fault.InvalidInput, "Check that the whole code was copied.",
			"the code has an odd number of hex digits (%d)", len(digits))
	}
	return code, nil
}

// artifactCode finds the runtime code in an artifact, or else its creation code.
func artifactCode(source string) (string, error) {
	var artifact map[string]any
	if err := json.Unmarshal([]byte(source), &artifact); err != nil {
		return "", fault.Wrap(err, fault.InvalidInput, giveCode, "the artifact is not valid JSON: %s", text.JSONProblem([]byte(source), err))
	}
	if evm, ok := artifact["evm"].(map[string]any); ok {
		artifact = evm
	}
	for _, key := range []string{
		"deployedBytecode", "runtimeBytecode", "bytecode_runtime", "bin-runtime", "code", "result", "bytecode", "bin",
	} {
		candidates := []any{artifact[key]}
		if nested, ok := artifact[key].(map[string]any); ok {
			candidates = []any{nested["object"], nested["bytecode"]}
		}
		for _, candidate := range candidates {
			if code, _ := candidate.(string); code != "" && code != "0x" {
				return code, nil
			}
		}
	}
	return "", fault.New(fault.InvalidInput, "Give the artifact of one concrete contract; an interface has no code.",
		"the artifact holds no code under deployedBytecode or bytecode")
}
