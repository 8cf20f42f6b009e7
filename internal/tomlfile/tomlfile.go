// Package tomlfile reads the TOML files that users write, strictly: a misspelt key is an error.
package tomlfile

import (
	"bytes"
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const maxBytes = 1 << 20

// Read fills into from the file at path. manual names the page that lists the keys.
// Errors give the line and never quote it, since it may hold a secret.
func Read(path, manual string, into any) error {
	data, err := text.ReadFile(path, maxBytes)
	if err != nil {
		return fault.Wrap(err, fault.InvalidConfig, fault.From(err).Next, "%s", fault.From(err).Message)
	}
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(into)
	var (
		unknown   *toml.StrictMissingError
		malformed *toml.DecodeError
	)
	switch {
	case err == nil:
		var tree any
		_ = toml.Unmarshal(data, &tree) // it has just been parsed
		if key := repeatedKey(tree); key != "" {
			return fault.New(fault.InvalidConfig, "Keep one, in lower case.", "%s has the key %s twice, in different cases", path, text.Quote(key, 80))
		}
		return nil
	case errors.As(err, &unknown):
		line, _ := unknown.Errors[0].Position()
		return fault.Wrap(err, fault.InvalidConfig, "Correct or remove it; "+manual+" lists the keys.",
			"%s, line %d: unknown key %s", path, line, text.Quote(strings.Join(unknown.Errors[0].Key(), "."), 80))
	case errors.As(err, &malformed):
		line, column := malformed.Position()
		return fault.Wrap(err, fault.InvalidConfig, `Correct the line: text goes in straight quotes, as in key = "value". See `+manual+".",
			"%s, line %d, column %d: %s", path, line, column, strings.TrimPrefix(malformed.Error(), "toml: "))
	default:
		return fault.Wrap(err, fault.InvalidConfig, "Correct the file; see "+manual+".", "%s: %v", path, err)
	}
}

// repeatedKey finds keys that differ only in case, which the decoder would take for one.
func repeatedKey(node any) string {
	children, _ := node.([]any)
	table, _ := node.(map[string]any)
	seen := map[string]bool{}
	for key, child := range table {
		if key = strings.ToLower(key); seen[key] {
			return key
		}
		seen[key], children = true, append(children, child)
	}
	for _, child := range children {
		if key := repeatedKey(child); key != "" {
			return key
		}
	}
	return ""
}
