package names

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/fault"
)

// Whoever owns a name chooses its gateway URLs. So requests go only over HTTPS and only to public
// addresses, and nothing that a gateway sends, nor its URL, appears in an error.
const (
	gatewayTimeout  = 10 * time.Second
	maxGatewayBytes = 2 << 20
	maxRedirects    = 3

	gatewayAdvice = "Try again later, or ask the user for the address itself. This does not mean that the name has none."
)

var (
	errNotPublic = errors.New("is not at a public address, so it was not asked")
	errNotHTTPS  = errors.New("does not use HTTPS, so it was not asked")
)

// statusError is a gateway's HTTP status, other than success.
type statusError int64

func (s statusError) Error() string { return fmt.Sprintf("answered with HTTP status %d", int64(s)) }

func (s statusError) meaning() error {
	if s == http.StatusNotFound {
		return errNoRecord
	}
	return gatewayFailure(s.Error())
}

func gatewayFailure(what string) *fault.Error {
	return fault.New(fault.SourceUnavailable, gatewayAdvice, "the name's gateway %s", what)
}

// newGatewayClient checks each address as it is dialled, after DNS, so that neither a redirect
// nor a changing DNS answer gets around allowed. It uses no proxy, which would dial in its place.
func newGatewayClient(allowed func(netip.Addr) bool) *http.Client {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(address); err != nil || !allowed(target.Addr()) {
			return errNotPublic
		}
		return nil
	}}
	return &http.Client{
		Timeout: gatewayTimeout,
		Transport: &http.Transport{
			DialContext: dialer.DialContext, ForceAttemptHTTP2: true,
			MaxIdleConns: 16, IdleConnTimeout: 30 * time.Second, MaxResponseHeaderBytes: 64 << 10,
		},
		CheckRedirect: func(request *http.Request, via []*http.Request) error {
			if request.URL.Scheme != "https" {
				return errNotHTTPS
			}
			if len(via) > maxRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

// isPublic reports whether ip is an ordinary address of the internet.
func isPublic(ip netip.Addr) bool {
	ip = ip.Unmap()
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(ip) }
	if within("64:ff9b::/96") { // NAT64 carries an IPv4 address
		return isPublic(netip.AddrFrom4([4]byte(ip.AsSlice()[12:])))
	}
	if !ip.IsGlobalUnicast() || ip.IsPrivate() || ip.Is6() && !within("2000::/3") {
		return false
	}
	// IANA's special-purpose ranges, the tunnels that carry IPv4 addresses, and Azure's host address.
	return !slices.ContainsFunc([]string{
		"0.0.0.0/8", "100.64.0.0/10", "168.63.129.16/32", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15",
		"198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
	}, within)
}

func askGateway(ctx context.Context, client *http.Client, template string, sender common.Address, data []byte) ([]byte, error) {
	senderHex, dataHex := hexutil.Encode(sender[:]), hexutil.Encode(data)
	if len(template)+strings.Count(template, "{data}")*len(dataHex) > maxGatewayBytes {
		return nil, gatewayFailure("has a URL that is too long")
	}
	method, body := http.MethodGet, ""
	if !strings.Contains(template, "{data}") {
		method, body = http.MethodPost, fmt.Sprintf(`{"data":%q,"sender":%q}`, dataHex, senderHex)
	}
	url := strings.NewReplacer("{sender}", senderHex, "{data}", dataHex).Replace(template)
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil || request.URL.Scheme != "https" {
		return nil, gatewayFailure(errNotHTTPS.Error())
	}
	if method == http.MethodPost {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := client.Do(request)
	if err != nil {
		for _, refusal := range []error{errNotPublic, errNotHTTPS} {
			if errors.Is(err, refusal) {
				return nil, gatewayFailure(refusal.Error())
			}
		}
		return nil, gatewayFailure("cannot be reached")
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, statusError(response.StatusCode)
	}
	return readGatewayReply(response.Body)
}

func readGatewayReply(body io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(body, maxGatewayBytes+1))
	if err != nil {
		return nil, gatewayFailure("broke off its reply")
	}
	if len(content) > maxGatewayBytes {
		return nil, gatewayFailure(fmt.Sprintf("sent more than %d bytes", maxGatewayBytes))
	}
	var reply struct{ Data *hexutil.Bytes }
	if json.Unmarshal(content, &reply) == nil && reply.Data != nil {
		return *reply.Data, nil
	}
	// Some gateways send bare hex, and other clients accept it.
	if data, err := hexutil.Decode(strings.TrimSpace(string(content))); err == nil {
		return data, nil
	}
	return nil, gatewayFailure("sent a reply that holds no data")
}
