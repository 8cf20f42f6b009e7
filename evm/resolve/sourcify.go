package resolve

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/ethereum/go-ethereum/common"
)

const sourcifyURL = "https://sourcify.dev/server"

func newSourcify(opts Options) *source {
	s := &source{
		service: newService(SourceSourcify, opts),
		base:    func(chainID uint64) string { return baseURL(opts.SourcifyURL, sourcifyURL, opts.Offline, chainID) },
	}
	s.find = func(ctx context.Context, base string, chainID uint64, address common.Address) (*document, error) {
		var reply sourcifyReply
		status, err := s.get(ctx, base, fmt.Sprintf("v2/contract/%d/%s", chainID, address),
			url.Values{"fields": {"abi,compilation,userdoc,devdoc,storageLayout"}}, &reply)
		if err != nil {
			return nil, err
		}
		return reply.document(status)
	}
	return s
}

type sourcifyReply struct {
	Match         json.RawMessage
	CustomCode    string
	ABI           json.RawMessage
	Compilation   struct{ Name, Compiler, CompilerVersion string }
	Userdoc       json.RawMessage
	Devdoc        json.RawMessage
	StorageLayout json.RawMessage
}

func (r sourcifyReply) document(status int) (*document, error) {
	switch {
	case r.CustomCode == "unsupported_chain":
		return nil, errNoChain
	case string(r.Match) == "null" && status != http.StatusBadRequest:
		return nil, nil
	case status != http.StatusOK || r.Match == nil:
		// A 404 without "match": null is a wrong route, not a miss.
		return nil, unexpected(status)
	case isNull(r.ABI):
		return nil, nil // verified, but from a language with no ABI
	}
	doc, err := newDocument(SourceSourcify, r.ABI, r.Compilation.Name, r.Compilation.Compiler+" "+r.Compilation.CompilerVersion)
	if err != nil {
		return nil, errGarbled
	}
	doc.annotate(r.Userdoc, r.Devdoc, r.StorageLayout)
	return doc, nil
}
