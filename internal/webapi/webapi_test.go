package webapi_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/webapi"
)

func TestOfflineAllowsOnlyTheUsersURL(t *testing.T) {
	service := webapi.Service{Default: "http://127.0.0.1", Offline: true}
	if _, err := service.Endpoint("/x"); !fault.Is(err, fault.Unsupported) {
		t.Error(err)
	}
	service.URL = "localhost/secret"
	if _, err := service.Endpoint("/x"); !fault.Is(err, fault.InvalidConfig) || strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
}

func TestSecretsStayPut(t *testing.T) {
	server := httptest.NewServer(http.RedirectHandler("/elsewhere", http.StatusFound))
	service := webapi.Service{URL: server.URL + "/secret"}
	u, _ := service.Endpoint("/x")
	if status, _, err := service.Do(t.Context(), http.MethodGet, u, http.Header{}, nil); status != http.StatusFound {
		t.Error(status, err)
	}
	server.Close()
	if _, _, err := service.Do(t.Context(), http.MethodGet, u, http.Header{}, nil); !fault.Is(err, fault.SourceUnavailable) || strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
}
