// Package webapi makes one request to a web service that takes a secret.
package webapi

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	patience = 20 * time.Second
	maxReply = 8 << 20
)

// Service is a web API and where it is.
type Service struct {
	// Name is how errors call it, and Setting the variable that gives URL.
	Name, Setting string
	// URL is the user's own, and takes the place of Default.
	URL, Default string
	Offline      bool
}

// Endpoint returns the URL of a route.
func (s Service) Endpoint(route string) (*url.URL, error) {
	if s.Offline && s.URL == "" {
		return nil, fault.New(fault.Unsupported, "Run without --offline, or give its URL in "+s.Setting+".", "%s is not asked when offline", s.Name)
	}
	u, ok := text.WebURL(strings.TrimSuffix(cmp.Or(s.URL, s.Default), "/") + route)
	if !ok {
		return nil, fault.New(fault.InvalidConfig, "Give one like "+s.Default+".", "%s is not an http or https URL", s.Setting)
	}
	return u, nil
}

// Do returns the status and body of the reply. It follows no redirect, which would carry the secret
// along, and its errors quote no URL, which may hold one.
func (s Service) Do(ctx context.Context, method string, u *url.URL, header http.Header, body io.Reader) (status int, reply []byte, err error) {
	client := http.Client{Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	req, err := http.NewRequestWithContext(ctx, method, u.String(), body)
	if err != nil {
		return 0, nil, s.unreachable(ctx, err)
	}
	req.Header = header
	resp, err := client.Do(req)
	if err != nil {
		return 0, nil, s.unreachable(ctx, err)
	}
	defer resp.Body.Close()
	if reply, err = io.ReadAll(io.LimitReader(resp.Body, maxReply)); err != nil {
		return 0, nil, s.unreachable(ctx, err)
	}
	return resp.StatusCode, reply, nil
}

func (s Service) unreachable(ctx context.Context, cause error) error {
	return cmp.Or[error](ctx.Err(), fault.Wrap(cause, fault.SourceUnavailable, "Check the connection and try again.", "%s cannot be reached", s.Name))
}

// Garbled is the error for a reply that is not what the service documents.
func (s Service) Garbled() error {
	return fault.New(fault.SourceUnavailable, "Try again later, and check "+s.Setting+" if it is set.", "the reply of %s was not understood", s.Name)
}
