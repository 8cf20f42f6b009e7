// Package glossary explains input fields to people. Schemas leave the usual ones undescribed, to
// save a model's tokens.
package glossary

import "github.com/chaintool-go/chaintool/action"

// Meaning returns a field's description, or else what a field of that name usually means.
func Meaning(a *action.Action, field string) string {
	if description := a.Schema().Properties[field].Description; description != "" {
		return description
	}
	switch field {
	case "chain":
		return "name or id, such as base or 8453"
	case "address":
		return "hex address or ENS name"
	case "from":
		return "the sender, if not the default account"
	case "fn":
		return "function name, selector or signature"
	case "hash":
		return "transaction hash"
	case "block":
		return "number, hash or tag"
	case "value":
		return `coin to send, such as "0.1 ether"`
	case "calldata":
		return "hex, in place of fn and args"
	case "before":
		return "calls to run first: {to, fn, args or calldata, value}"
	case "gas":
		return "gas limit"
	}
	return ""
}
