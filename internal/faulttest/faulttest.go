// Package faulttest checks errors in tests.
package faulttest

import (
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/fault"
)

// Want fails the test unless err has the code, and each of the parts in its text.
func Want(t *testing.T, err error, code fault.Code, parts ...string) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Fatalf("got %v, want %s", err, code)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%v\nlacks %q", err, part)
		}
	}
}
