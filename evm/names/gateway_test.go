package names

import (
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/faulttest"
)

// The addresses here are only classified, never dialled.
func TestIsPublic(t *testing.T) {
	for want, list := range map[bool]string{
		true: "1.1.1.1 172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:1.1.1.1 64:ff9b::101:101",
		false: `0.0.0.0 0.1.2.3 127.0.0.1 127.9.9.9 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 192.0.0.192 198.18.0.1
			224.0.0.1 255.255.255.255 240.0.0.1 :: ::1 fe80::1 fe80::1%eth0 fd00:ec2::254 fec0::1 ff02::1 ::ffff:127.0.0.1 ::127.0.0.1
			64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1`,
	} {
		for address := range strings.FieldsSeq(list) {
			if isPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("isPublic(%s) is not %v", address, want)
			}
		}
	}
}

func TestGatewayGuards(t *testing.T) {
	g, other := newGateway(t), newGateway(t)
	ask := func(client *http.Client, url string) error {
		_, err := askGateway(t.Context(), client, url, alice, dnsEncode("pay.example.eth"))
		return err
	}
	if err := ask(g.client(), g.URL+"/redirect?to=/post"); err != nil {
		t.Errorf("a harmless redirect: %v", err)
	}
	faulttest.Want(t, ask(g.client(), g.URL+"/huge"), fault.SourceUnavailable, "more than")
	faulttest.Want(t, ask(g.client(), g.URL+"/redirect?to="+other.plain.URL+"/post"), fault.SourceUnavailable, "HTTPS")
	faulttest.Want(t, ask(newGatewayClient(isPublic), strings.Replace(other.URL, "127.0.0.1", "localhost", 1)), fault.SourceUnavailable, "public address")

	// Only the first connection is allowed, so the redirect's is judged on its own.
	var dials atomic.Int32
	once := newGatewayClient(func(netip.Addr) bool { return dials.Add(1) == 1 })
	once.Transport.(*http.Transport).TLSClientConfig = g.client().Transport.(*http.Transport).TLSClientConfig
	faulttest.Want(t, ask(once, g.URL+"/redirect?to="+other.URL+"/post"), fault.SourceUnavailable, "public address")
	if other.hits.Load() != 0 {
		t.Error("a refused server was asked")
	}

	impatient := g.client()
	impatient.Timeout = 50 * time.Millisecond
	faulttest.Want(t, ask(impatient, g.URL+"/silent/{data}"), fault.SourceUnavailable, "cannot be reached")
}
