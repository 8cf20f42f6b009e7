package resolve

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/ethereum/go-ethereum/common"
)

const (
	blockscoutURL = "https://api.blockscout.com"
	// blockscoutRate is a free key's calls a second.
	blockscoutRate = 5
)

func newBlockscout(opts Options) *source {
	s := &source{service: newService(SourceBlockscout, opts), base: func(chainID uint64) string {
		hosted := fmt.Sprintf("%s/%d", blockscoutURL, chainID)
		return baseURL(opts.Blockscout[chainID], hosted, opts.Offline || opts.BlockscoutKey == "", chainID)
	}}
	if opts.BlockscoutKey != "" {
		s.pace = pacer(opts.Store, SourceBlockscout, opts.BlockscoutKey, blockscoutRate)
	}
	s.find = func(ctx context.Context, base string, _ uint64, address common.Address) (*document, error) {
		// An instance is given by its front page or by its API's root.
		base = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(base, "/"), "/api/v2"), "/api")
		query := url.Values{}
		if strings.HasPrefix(base, blockscoutURL+"/") && opts.BlockscoutKey != "" {
			query.Set("apikey", opts.BlockscoutKey) // an instance may be anyone's
		}
		var reply blockscoutReply
		status, err := s.get(ctx, base, "api/v2/smart-contracts/"+address.Hex(), query, &reply)
		if err != nil {
			return nil, err
		}
		return reply.document(status)
	}
	return s
}

type blockscoutReply struct {
	// Error is the hosted gateway's, and Message an instance's.
	Error, Message  string
	ABI             json.RawMessage
	Name            string
	CompilerVersion string `json:"compiler_version"`
	Verified        bool   `json:"is_verified"`
	Changed         bool   `json:"is_changed_bytecode"`
}

func (r blockscoutReply) document(status int) (*document, error) {
	switch {
	case strings.Contains(strings.ToLower(r.Error), "network not supported"):
		return nil, errNoChain
	case status == http.StatusNotFound && strings.EqualFold(r.Error+r.Message, "not found"):
		return nil, nil
	case status != http.StatusOK || r.Error != "":
		return nil, unexpected(status)
	case isNull(r.ABI):
		return nil, nil
	}
	doc, err := newDocument(SourceBlockscout, r.ABI, r.Name, r.CompilerVersion)
	if err != nil {
		return nil, errGarbled
	}
	doc.Borrowed, doc.Outdated = !r.Verified, r.Changed
	return doc, nil
}
