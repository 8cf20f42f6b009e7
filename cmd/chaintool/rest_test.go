package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool"
)

func TestCacheLifetimesAreTrue(t *testing.T) {
	t.Parallel()
	s := newSetting(t)
	url := s.user(t).serve()
	lifetime := func(query string) (seconds int) {
		t.Helper()
		status, header, body := request(t, "GET", url+"/v1/"+s.expand(query), "")
		if status != http.StatusOK {
			t.Fatalf("%s gave %d %s", query, status, body)
		}
		if control := header.Get("Cache-Control"); control != "no-store" {
			if _, err := fmt.Sscanf(control, "public, max-age=%d", &seconds); err != nil {
				t.Fatalf("%s has the lifetime %q", query, control)
			}
			if status, _, _ := request(t, "GET", url+"/v1/"+s.expand(query), "", "If-None-Match", header.Get("ETag")); status != http.StatusNotModified {
				t.Errorf("%s with its ETag gave %d", query, status)
			}
		}
		return seconds
	}
	for _, query := range []string{
		"simulate?from=$alice&to=$USD6&fn=transfer&args=$bob&args=1",
		"prepare_tx?from=$alice&address=$USD6&fn=transfer&args=$bob&args=1",
		"read_contract?address=$USD6&fn=balanceOf&args=$bob",
		"decode_tx?hash=$busy_last",
	} {
		if seconds := lifetime(query); seconds != 0 {
			t.Errorf("%s lasts %d s", query, seconds)
		}
	}
	if seconds := lifetime("resolve_abi?address=$USD6"); seconds > 60 {
		t.Errorf("the ABI of a proxy lasts %d s", seconds)
	}
	s.Call(t, nil, "anvil_mine", "0x50") // anvil calls a block finalised 64 blocks later
	if seconds := lifetime("decode_tx?hash=$v2_swap"); seconds < 3600 {
		t.Errorf("a finalised transaction lasts %d s", seconds)
	}
}

// TestNoInputNamesAURLOrAFile puts a URL of ours, and then a file of ours, in each text field of each example.
func TestNoInputNamesAURLOrAFile(t *testing.T) {
	t.Parallel()
	bait := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the server fetched %s", r.URL) }))
	defer bait.Close()
	const content = "c0ffeec0ffeec0ffee"
	file := filepath.Join(t.TempDir(), "code.hex")
	if err := os.WriteFile(file, []byte("0x"+content), 0o600); err != nil {
		t.Fatal(err)
	}
	url := newSetting(t).user(t).serve()
	for _, a := range chaintool.Catalogue().Actions() {
		for field, schema := range a.Schema().Properties {
			if schema.Type != "string" {
				continue
			}
			for _, value := range []string{bait.URL + "/" + a.Name + "/" + field, "@" + file} {
				input := decode[map[string]any](t, []byte(a.Example))
				delete(input, "chain")
				delete(input, "wait")
				input[field] = value
				body, _ := json.Marshal(input)
				status, _, answer := request(t, "POST", url+"/v1/"+a.Name, string(body))
				if status == http.StatusInternalServerError || strings.Contains(string(answer), content) {
					t.Errorf("%s %s gave %d %s", a.Name, body, status, answer)
				}
			}
		}
	}
}
