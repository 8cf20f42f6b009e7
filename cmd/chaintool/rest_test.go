package main

import (
	"fmt"
	"net/http"
	"testing"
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
