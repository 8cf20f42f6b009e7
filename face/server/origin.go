package server

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// originPolicy keeps web pages from using the server through their visitors' browsers, whether by
// a request across sites or by a name that they have pointed at it.
type originPolicy struct {
	listen   string
	loopback bool
	hosts    []string
	origins  []string
}

func newOriginPolicy(listen net.Addr, opts Options) (*originPolicy, error) {
	p := &originPolicy{listen: listen.String(), loopback: isLoopback(hostName(listen.String()))}
	for _, host := range opts.Hosts {
		if host == "" || strings.ContainsAny(host, "/*") {
			return nil, fault.New(fault.InvalidConfig, "Write it as api.example.com.", "%s is not a host name", text.Quote(host, 100))
		}
		p.hosts = append(p.hosts, hostName(host))
	}
	origins := opts.Origins
	if opts.PublicURL != "" {
		origins = append([]string{opts.PublicURL}, origins...)
	}
	for i, origin := range origins {
		if origin == "*" {
			p.origins = append(p.origins, origin)
			continue
		}
		u, ok := text.WebURL(strings.ToLower(origin))
		if !ok {
			return nil, fault.New(fault.InvalidConfig, "Write it as https://example.com.", "%s is not an http or https URL", text.Quote(origin, 100))
		}
		// Browsers leave out the scheme's own port.
		defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
		p.origins = append(p.origins, u.Scheme+"://"+strings.TrimSuffix(u.Host, defaultPort))
		if i == 0 && opts.PublicURL != "" {
			p.hosts = append(p.hosts, hostName(u.Host))
		}
	}
	return p, nil
}

// exposure says how strangers can reach the server, or is empty if they cannot.
func (p *originPolicy) exposure() string {
	if !p.loopback {
		return "listens on " + p.listen + ", which other machines can reach"
	}
	if i := slices.IndexFunc(p.hosts, func(host string) bool { return !isLoopback(host) }); i >= 0 {
		return "answers to " + p.hosts[i] + ", which is not a loopback name"
	}
	if slices.Contains(p.origins, "*") {
		return "takes calls from every web page"
	}
	return ""
}

// check refuses a foreign Host or Origin, and grants CORS to an allowed one. Links from other
// sites may lead to pages, but not to the API.
func (p *originPolicy) check(w http.ResponseWriter, r *http.Request, api bool) error {
	if !p.knowsHost(hostName(r.Host)) {
		return fault.New(fault.Forbidden, "Use the server's own address, or have it started with --public-url or --allow-host.",
			"the server does not answer to the host %s", text.Quote(r.Host, 100))
	}
	header := w.Header()
	if len(p.origins) > 0 {
		header.Add("Vary", "Origin")
	}
	switch origin := r.Header.Get("Origin"); {
	case origin == "":
		if site := r.Header.Get("Sec-Fetch-Site"); api && (site == "cross-site" || site == "same-site") {
			return fault.New(fault.Forbidden, "Open the address directly, or call it with fetch from an allowed origin.",
				"another site's page caused this request")
		}
	case origin == "http://"+r.Host, origin == "https://"+r.Host:
	case slices.Contains(p.origins, origin), slices.Contains(p.origins, "*"):
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Expose-Headers", "ETag, Retry-After, Mcp-Session-Id")
		if r.Method == http.MethodOptions {
			header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
			header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
			header.Set("Access-Control-Max-Age", "600")
		}
	default:
		return fault.New(fault.Forbidden, "Have the server started with --allow-origin for that site.",
			"the server takes no requests from the origin %s", text.Quote(origin, 100))
	}
	return nil
}

// knowsHost accepts any numeric address on an outward listener: only a name can be rebound.
func (p *originPolicy) knowsHost(host string) bool {
	if isLoopback(host) || slices.Contains(p.hosts, host) {
		return true
	}
	_, err := netip.ParseAddr(host)
	return err == nil && !p.loopback
}

func hostName(hostPort string) string {
	return strings.ToLower((&url.URL{Host: hostPort}).Hostname())
}

func isLoopback(host string) bool {
	if host == "localhost" {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}
