// Package nildb speaks to the nodes of Nillion's SecretVault: NUC tokens, blindfold shares, and the
// routes for one standard collection.
//
// Nodes know nothing of each other, so a cluster is only a list of [Node] values. Start with [Dial].
package nildb

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/pause"
)

// MaxPage is the most records that a node returns at once.
const MaxPage = 1000

const (
	requestTimeout = 15 * time.Second
	maxReplyBytes  = 128 << 20
	// The pause between tries at a collection that is still being created doubles from one to the other.
	firstPause, lastPause = 50 * time.Millisecond, 2 * time.Second
	outageAdvice          = "Check vault.nillion.nodes, or wait for the node: the history is safe on this machine."
)

// Collection is a standard collection, which a node is told of when it turns out not to have it.
type Collection struct {
	ID   string `json:"_id"`
	Name string `json:"name"`
	// Schema is JSON Schema draft-07 for an array of records.
	Schema json.RawMessage `json:"schema"`
}

// Node is one nilDB node, as one builder sees it.
type Node struct {
	// DID identifies the node, whatever its URL.
	DID string

	url  *url.URL
	key  *ecdsa.PrivateKey
	http *http.Client
}

// Dial asks the node at base who it is. key is the builder's.
func Dial(ctx context.Context, base *url.URL, key *ecdsa.PrivateKey) (*Node, error) {
	// Following a redirect could give one node another's share.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	n := &Node{url: base, key: key, http: &http.Client{Timeout: requestTimeout, CheckRedirect: stay}}
	var about struct {
		PublicKey string `json:"public_key"`
	}
	if err := n.request(ctx, http.MethodGet, "/about", "", nil).decode(&about); err != nil {
		return nil, err
	}
	publicKey := common.FromHex(about.PublicKey)
	if _, err := crypto.DecompressPubkey(publicKey); err != nil {
		return nil, fault.New(fault.SourceUnavailable, outageAdvice, "%s is not a nilDB node: it has no public key", base.Host)
	}
	n.DID = DID(publicKey)
	return n, nil
}

// Create stores records, each with an _id. One that the node already has counts as stored.
func (n *Node) Create(ctx context.Context, c Collection, records any) error {
	reply := n.data(ctx, c, "/v1/data/standard", "data/create", map[string]any{"collection": c.ID, "data": records})
	if reply.status != http.StatusMultiStatus && reply.status != http.StatusBadRequest {
		return reply.decode(nil)
	}
	type refusal struct{ Error string }
	var body struct{ Data struct{ Errors []refusal } }
	notDuplicate := func(r refusal) bool { return !strings.Contains(r.Error, "E11000") }
	if json.Unmarshal(reply.body, &body) != nil || len(body.Data.Errors) == 0 || slices.ContainsFunc(body.Data.Errors, notDuplicate) {
		return reply.refusal()
	}
	return nil
}

// Find reads the newest records that match a MongoDB filter into out, and counts all that match.
func (n *Node) Find(ctx context.Context, c Collection, filter map[string]any, limit int, out any) (total int, err error) {
	body := struct {
		Data       any
		Pagination struct{ Total int }
	}{Data: out}
	query := map[string]any{"collection": c.ID, "filter": filter, "pagination": map[string]int{"limit": limit, "offset": 0}}
	err = n.data(ctx, c, "/v1/data/find", "data/read", query).decode(&body)
	return body.Pagination.Total, err
}

// Delete removes the records that match filter.
func (n *Node) Delete(ctx context.Context, c Collection, filter map[string]any) error {
	return n.data(ctx, c, "/v1/data/delete", "data/delete", map[string]any{"collection": c.ID, "filter": filter}).decode(nil)
}

// ByID is the filter for these records. Without $coerce it would match nothing.
func ByID(ids []string) map[string]any {
	return map[string]any{"_id": map[string]any{"$in": ids}, "$coerce": map[string]string{"_id.$in": "uuid"}}
}

// data posts to a data route, where 404 means that the builder or the collection is new to the node.
func (n *Node) data(ctx context.Context, c Collection, path, command string, body any) reply {
	first := n.post(ctx, path, command, body)
	if first.status != http.StatusNotFound {
		return first
	}
	builder := map[string]string{"did": DID(crypto.CompressPubkey(&n.key.PublicKey)), "name": "chaintool"}
	registered := n.request(ctx, http.MethodPost, "/v1/builders/register", "builders/create", builder)
	created := n.request(ctx, http.MethodPost, "/v1/collections", "collections/create", struct {
		Collection
		Type string `json:"type"`
	}{c, "standard"})

	// Either step is refused if it was done before, perhaps just now by another process.
	// So their failures matter only if the route still fails.
	second := n.post(ctx, path, command, body)
	switch {
	case second.status != http.StatusNotFound:
		return second
	case created.status == http.StatusNotFound:
		return reply{err: errors.Join(registered.decode(nil), created.refusal())}
	default:
		return reply{err: errors.Join(created.decode(nil), second.refusal())}
	}
}

// post waits for a collection that another request is creating: a node lists it before it can use it.
func (n *Node) post(ctx context.Context, path, command string, body any) reply {
	for wait := firstPause; ; wait *= 2 {
		r := n.request(ctx, http.MethodPost, path, command, body)
		if r.status != http.StatusBadRequest || r.kind() != "CollectionNotFoundError" || wait > lastPause || pause.For(ctx, wait) != nil {
			return r
		}
	}
}

type reply struct {
	host, path string
	status     int
	body       []byte
	err        error
}

func (n *Node) request(ctx context.Context, method, path, command string, body any) reply {
	r := reply{host: n.url.Host, path: path}
	if r.status, r.body, r.err = n.exchange(ctx, method, path, command, body); r.err != nil {
		r.err = fault.Wrap(r.err, fault.SourceUnavailable, outageAdvice, "the nilDB node %s did not answer", r.host)
	}
	return r
}

func (n *Node) exchange(ctx context.Context, method, path, command string, body any) (int, []byte, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return 0, nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, n.url.JoinPath(path).String(), &content)
	if err != nil {
		return 0, nil, err
	}
	if command != "" {
		token, err := Token(n.key, n.DID, "/nil/db/"+command)
		if err != nil {
			return 0, nil, err
		}
		request.Header.Set("Authorization", "Bearer "+token)
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := n.http.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	return response.StatusCode, data, err
}

// decode checks for success, and reads the body into out unless that is nil.
func (r reply) decode(out any) error {
	switch {
	case r.err != nil:
		return r.err
	case r.status != http.StatusOK && r.status != http.StatusCreated:
		return r.refusal()
	case out != nil && json.Unmarshal(r.body, out) != nil:
		return fault.New(fault.SourceUnavailable, outageAdvice, "the nilDB node %s sent a malformed reply to %s", r.host, r.path)
	}
	return nil
}

var errorKind = regexp.MustCompile(`^[A-Za-z]{1,40}Error$`)

// kind is the node's name for its error, if it gives one.
func (r reply) kind() string {
	var body struct{ Errors []string }
	if json.Unmarshal(r.body, &body) != nil || len(body.Errors) == 0 {
		return ""
	}
	return errorKind.FindString(body.Errors[0])
}

// refusal leaves out the rest of the reply's body, which can echo shares.
func (r reply) refusal() error {
	next := outageAdvice
	switch r.status {
	case http.StatusUnauthorized:
		next = "Check this machine's clock, and that the node accepts self-signed NUC tokens."
	case http.StatusPaymentRequired:
		next = "Add credit for this builder. A node that wants a nilauth subscription answers so too, and is not supported."
	case http.StatusTooManyRequests:
		next = "Try again in a minute: the history is safe on this machine."
	}
	return fault.New(fault.SourceUnavailable, next, "the nilDB node %s answered %s with status %s", r.host, r.path,
		strings.TrimSpace(strconv.Itoa(r.status)+" "+r.kind()))
}
