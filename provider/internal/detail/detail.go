// Package detail reads the input field that says how much a reply holds.
package detail

import (
	"strings"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Full reports whether level asks for everything, and not for the short reply.
func Full(level string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(level)) {
	case "", "short", "brief", "summary":
		return false, nil
	case "full":
		return true, nil
	default:
		return false, fault.New(fault.InvalidInput, `Give "full", or leave detail out.`, "detail cannot be %s", text.Quote(level, 40))
	}
}
