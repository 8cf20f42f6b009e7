package server

import (
	"context"
	"encoding/json"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/mcp"
	"github.com/chaintool-go/chaintool/face/rest"
	"github.com/chaintool-go/chaintool/fault"
)

// door is a part of the kit, with the faces that serve it.
type door struct {
	kit  *action.Kit
	rest http.Handler
	mcp  *mcp.Handler
}

func (d *door) has(name string) bool {
	if d == nil {
		return false
	}
	_, err := d.kit.Find(name)
	return err == nil
}

// client is who a request comes from.
type client struct {
	// caller owns what is stored. It is empty for the machine's own user.
	caller string
	// name is what limits count by: a key's name or a network address. It is empty, and has no
	// rate limit, for the machine's own user.
	name string
}

type clientKey struct{}

func withClient(ctx context.Context, c client) context.Context {
	if c == (client{}) {
		return ctx
	}
	return context.WithValue(action.WithCaller(ctx, c.caller), clientKey{}, c)
}

func clientOf(ctx context.Context) client {
	c, _ := ctx.Value(clientKey{}).(client)
	return c
}

func signs(a *action.Action) bool { return a.Effect == action.Signs }

func neitherSignsNorStores(a *action.Action) bool { return !signs(a) && a.Effect != action.Stores }

func servesSigningPage(a *action.Action) bool {
	return a.Name == "review_handoff" || a.Name == "review_signature" || a.Name == "report_handoff" || a.Name == "tx_status"
}

func checkExposure(kit *action.Kit, origins *originPolicy, opts Options) error {
	if len(opts.Keys) > 0 || opts.Public {
		return nil
	}
	if reason := origins.exposure(); reason != "" {
		return fault.New(fault.InvalidConfig,
			"Set CHAINTOOL_API_KEYS or --api-keys-file, or pass --public to let anyone use the actions that neither sign nor store.",
			"the server %s, and has no API keys", reason)
	}
	if slices.ContainsFunc(kit.Actions(), signs) {
		return fault.New(fault.InvalidConfig, "Set CHAINTOOL_API_KEYS or --api-keys-file, or leave out --wallet.",
			"a server with a wallet needs an API key, since any program on this machine could call it")
	}
	return nil
}

func (s *Server) openDoors(kit *action.Kit) {
	newDoor := func(kit *action.Kit, keyed bool) *door {
		d := &door{
			kit:  kit,
			rest: rest.NewHandler(kit, rest.Options{Version: s.opts.Version, Keyed: keyed}),
			mcp:  mcp.NewHandler(kit, mcp.Options{Version: s.opts.Version}),
		}
		d.mcp.Sessionless = s.opts.Sessionless
		return d
	}
	keyed := len(s.opts.Keys) > 0
	if keyed || !s.opts.Public {
		s.full = newDoor(kit, keyed)
	}
	page := kit.Only(servesSigningPage)
	switch {
	case s.opts.Public:
		s.open, s.link = newDoor(kit.Only(neitherSignsNorStores), false), newDoor(page, false)
		s.opts.Web.Unfurl = s.unfurl(s.open.kit)
	case keyed:
		s.link = newDoor(page.With(s.demandLink), true)
	default:
		s.opts.Web.Unfurl = s.unfurl(kit)
	}
}

// identify says who is calling, and which actions they may reach.
func (s *Server) identify(r *http.Request) (*door, client, error) {
	if presented := presentedKey(r); presented != "" && len(s.opts.Keys) > 0 {
		key, err := matchKey(s.opts.Keys, presented)
		return s.full, client{caller: key.Name, name: "key " + key.Name}, err
	}
	name := strings.TrimPrefix(r.URL.Path, rest.Prefix)
	switch {
	case s.link == nil:
		return s.full, client{}, nil
	case s.link.has(name):
		return s.link, s.visitor(r), nil
	case s.open != nil && !s.full.has(name), s.open.has(name):
		return s.open, s.visitor(r), nil
	}
	return nil, client{}, errNoKey()
}

// visitor is a client without a key. An IPv6 host owns a whole /64, so that counts as one.
func (s *Server) visitor(r *http.Request) client {
	if s.link == nil {
		return client{}
	}
	remote, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := remote.Addr().Unmap()
	name := address.String()
	if network, err := address.Prefix(64); err == nil && address.Is6() {
		name = network.String()
	}
	return client{caller: action.Anonymous, name: "address " + name}
}

// demandLink takes a hand-off link that this deployment made in place of a key.
func (s *Server) demandLink(next action.Handler) action.Handler {
	return func(ctx context.Context, a *action.Action, input json.RawMessage) (any, error) {
		var in struct{ Handoff string }
		if json.Unmarshal(input, &in) != nil || in.Handoff == "" {
			return nil, errNoKey()
		}
		if s.opts.Issued == nil || !s.opts.Issued(ctx, in.Handoff) {
			return nil, fault.New(fault.Unauthorized, "Ask for a new link, or review this one on your own machine with: chaintool open URL.",
				"this server did not make that link, or the link has been changed")
		}
		return next(ctx, a, input)
	}
}
