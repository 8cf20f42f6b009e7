package rest

import (
	"net/http"
	"slices"

	"github.com/chaintool-go/chaintool/face/internal/reply"
	"github.com/chaintool-go/chaintool/fault"
)

// statusClientClosed is nginx's status for a request that its client gave up.
const statusClientClosed = 499

var statuses = []struct {
	status int
	codes  []fault.Code
}{
	{http.StatusBadRequest, []fault.Code{fault.InvalidInput, fault.UnknownChain, fault.UnknownFunction, fault.Ambiguous}},
	{http.StatusUnauthorized, []fault.Code{fault.Unauthorized}},
	{http.StatusForbidden, []fault.Code{fault.Forbidden, fault.PolicyDenied}},
	{http.StatusNotFound, []fault.Code{fault.UnknownAction, fault.NoContract, fault.NotFound}},
	{http.StatusConflict, []fault.Code{fault.Conflict}},
	{http.StatusRequestEntityTooLarge, []fault.Code{fault.LimitExceeded}},
	{http.StatusUnprocessableEntity, []fault.Code{fault.Reverted, fault.Unsupported, fault.InvalidConfig}},
	{http.StatusTooManyRequests, []fault.Code{fault.RateLimited}},
	{statusClientClosed, []fault.Code{fault.Canceled}},
	{http.StatusInternalServerError, []fault.Code{fault.Internal}},
	{http.StatusBadGateway, []fault.Code{fault.NodeUnavailable, fault.SourceUnavailable}},
	{http.StatusServiceUnavailable, []fault.Code{fault.Overloaded}},
	{http.StatusGatewayTimeout, []fault.Code{fault.Timeout}},
}

func statusOf(code fault.Code) int {
	for _, row := range statuses {
		if slices.Contains(row.codes, code) {
			return row.status
		}
	}
	return http.StatusInternalServerError
}

// WriteError answers with err in its envelope, and the status that fits its code.
func WriteError(w http.ResponseWriter, err error) {
	WriteErrorStatus(w, statusOf(fault.From(err).Code), err)
}

// WriteErrorStatus is [WriteError] with a given status.
func WriteErrorStatus(w http.ResponseWriter, status int, err error) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	switch {
	case status == http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case (status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable) && header.Get("Retry-After") == "":
		header.Set("Retry-After", "1")
	}
	write(w, status, "application/json", reply.Failure(err))
}
