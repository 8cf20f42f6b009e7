package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/chaintool-go/chaintool/action"
)

// unfurl describes a contract for the previews of links to its page, within the visitor's limits.
func (s *Server) unfurl(kit *action.Kit) func(ctx context.Context, chain, address string) (title, description string) {
	type contract struct {
		Name  string
		Token struct {
			Symbol string
			Listed bool
		}
		Provenance struct{ Confidence string }
	}
	return func(ctx context.Context, chain, address string) (string, string) {
		if s.takeToken(ctx, http.Header{}, clientOf(ctx)) != nil {
			return "", ""
		}
		c, err := kit.Run[contract](ctx, "resolve_abi", map[string]string{"chain": chain, "address": address})
		if err != nil {
			return "", ""
		}
		name := cmp.Or(c.Token.Symbol, c.Name, "Contract")
		if c.Token.Symbol != "" && !c.Token.Listed {
			name = "Unlisted token " + name // it names itself, perhaps after another
		}
		source := "not verified"
		if c.Provenance.Confidence == "verified" {
			source = "verified"
		}
		return fmt.Sprintf("%s on %s", name, chain), fmt.Sprintf("Read %s, or prepare a call to it. Its source is %s.", address, source)
	}
}
