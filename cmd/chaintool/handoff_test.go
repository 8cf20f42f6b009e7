package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chaintool-go/chaintool"
)

const transfer = `{"from":"$alice","address":"$USD6","fn":"transfer","args":["$bob","1.5 USD6"]}`

type prepared struct {
	UnsignedTx json.RawMessage
	Handoff    struct{ URL string }
}

// sign does what the signing page does with a link: it reviews it, has the wallet send it, and reports the hash.
func (s setting) sign(t *testing.T, link string) (hash string) {
	t.Helper()
	base, _, _ := strings.Cut(link, "/sign#")
	if status, _, page := request(t, "GET", link, ""); status != http.StatusOK || !bytes.Contains(page, []byte("<html")) {
		t.Fatalf("the page gave %d %s", status, page)
	}
	status, _, review := request(t, "POST", base+"/v1/review_handoff", fmt.Sprintf(`{"handoff":%q}`, link), "Origin", base)
	if status != http.StatusOK {
		t.Fatalf("the review gave %d %s", status, review)
	}
	hash = s.Send(t, decode[prepared](t, review).UnsignedTx).TransactionHash.Hex()
	if status, _, body := request(t, "POST", base+"/v1/report_handoff", fmt.Sprintf(`{"handoff":%q,"hash":%q}`, link, hash)); status != http.StatusOK {
		t.Fatalf("the report gave %d %s", status, body)
	}
	return hash
}

func TestMCPServesItsOwnSigningPage(t *testing.T) {
	t.Parallel()
	s := newSetting(t)
	var links []string
	var callTool func(name, input string) string
	for range 2 {
		session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: s.user(t).command("mcp")}, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		callTool = func(name, input string) string {
			result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(input)})
			if err != nil || result.IsError {
				t.Fatalf("%s gave %v, %v", name, result, err)
			}
			return result.Content[0].(*sdk.TextContent).Text
		}
		links = append(links, decode[prepared](t, []byte(callTool("prepare_tx", s.expand(transfer)))).Handoff.URL)
	}
	first, _, _ := strings.Cut(links[0], "/sign#")
	if strings.HasPrefix(links[1], first+"/") {
		t.Errorf("two processes share %s", first)
	}
	if status, _, body := request(t, "POST", first+"/v1/recall_history", "{}"); status != http.StatusNotFound {
		t.Errorf("the page's server gave the history: %d %s", status, body)
	}
	s.sign(t, links[1])
	if status := callTool("tx_status", fmt.Sprintf(`{"handoff":%q,"wait":30}`, links[1])); !strings.Contains(status, `"status":"mined"`) {
		t.Errorf("the status is %s", status)
	}
}

func TestOpenServesALinkUntilItIsSigned(t *testing.T) {
	t.Parallel()
	s := newSetting(t)
	u := s.user(t)
	out, _ := u.run("prepare_tx", s.expand(transfer))
	token, ok := strings.CutPrefix(decode[prepared](t, out).Handoff.URL, "http://"+chaintool.DefaultListen+"/sign#")
	if !ok || !bytes.Contains(out, []byte("chaintool open")) {
		t.Fatalf("a one-shot command gave %s", out)
	}
	// The link is moved to a port that a server of ours holds, so that open must find another.
	cmd := u.command("open", u.serve()+"/sign#"+token, "--no-browser", "--json")
	var status bytes.Buffer
	cmd.Stdout = &status
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	said := bufio.NewReader(stderr)
	line, _ := said.ReadString('\n')
	link, ok := strings.CutPrefix(strings.TrimSpace(line), "Review and sign at ")
	if !ok {
		t.Fatalf("open said %q, %v, %s", line, cmd.Wait(), &status)
	}
	hash := s.sign(t, link)

	// A slow wallet lets the page ask only after open has seen the transaction mined.
	for !strings.HasPrefix(line, "The page stays up") {
		var err error
		if line, err = said.ReadString('\n'); err != nil {
			t.Fatalf("open did not wait for the page: %v, %s", cmd.Wait(), &status)
		}
	}
	base, _, _ := strings.Cut(link, "/sign#")
	if _, _, body := request(t, "POST", base+"/v1/tx_status", fmt.Sprintf(`{"handoff":%q,"hash":%q}`, link, hash)); !bytes.Contains(body, []byte(`"status":"mined"`)) {
		t.Errorf("the page was told %s", body)
	}
	if err := cmd.Wait(); err != nil || !strings.Contains(status.String(), `"matchesPrepared":true`) {
		t.Errorf("open ended with %v and %s", err, &status)
	}
}

func TestLinkOfAKeyedServerNeedsNoKey(t *testing.T) {
	t.Parallel()
	const key = "0123456789abcdef0123"
	s := newSetting(t)
	operator := s.user(t)
	operator.env = append(operator.env, "CHAINTOOL_API_KEYS="+key)
	url := operator.serve()
	if status, _, body := request(t, "POST", url+"/v1/prepare_tx", s.expand(transfer)); status != http.StatusUnauthorized {
		t.Errorf("with no key, prepare_tx gave %d %s", status, body)
	}
	foreign, _ := s.user(t).run("prepare_tx", s.expand(transfer))
	review := fmt.Sprintf(`{"handoff":%q}`, decode[prepared](t, foreign).Handoff.URL)
	if status, _, body := request(t, "POST", url+"/v1/review_handoff", review); status != http.StatusUnauthorized {
		t.Errorf("a link from elsewhere gave %d %s", status, body)
	}
	_, _, own := request(t, "POST", url+"/v1/prepare_tx", s.expand(transfer), "Authorization", "Bearer "+key)
	link := decode[prepared](t, own).Handoff.URL
	if !strings.HasPrefix(link, url+"/sign#") {
		t.Fatalf("prepare_tx gave %s", own)
	}
	s.sign(t, link)
	if _, _, body := request(t, "POST", url+"/v1/tx_status", fmt.Sprintf(`{"handoff":%q,"wait":30}`, link)); !bytes.Contains(body, []byte(`"status":"mined"`)) {
		t.Errorf("the status is %s", body)
	}
}
