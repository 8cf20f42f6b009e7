// Package nildbtest is a nilDB node for tests, on loopback. It keeps the real server's rules for
// the routes that a history uses, its traps included, and shares no code with the client.
package nildbtest

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/crypto"
	"github.com/google/jsonschema-go/jsonschema"
)

const maxBodyBytes = 16 << 20

// Document is a stored record.
type Document = map[string]any

// Node is one fake node.
type Node struct {
	URL string

	publicKey []byte

	mu          sync.Mutex
	failure     int
	loseReplies bool
	unready     int
	requests    int
	clock       time.Time
	tick        time.Duration
	builders    map[string]bool
	collections map[string]*collection
}

type collection struct {
	builder   string
	schema    *jsonschema.Resolved
	documents map[string]Document
}

// request is the union of the routes' bodies.
type request struct {
	builder    string
	DID, Name  string
	ID         string `json:"_id"`
	Type       string
	Schema     *jsonschema.Schema
	Collection string
	Data       []Document
	Filter     map[string]any
	Pagination struct{ Limit, Offset int }
}

// Start runs a node with a key of its own until the test ends.
func Start(t testing.TB) *Node {
	key, err := crypto.GenerateKey()
	if err != nil {
		t.Fatal(err)
	}
	n := &Node{
		publicKey: crypto.CompressPubkey(&key.PublicKey), clock: time.Now(), tick: 10 * time.Minute,
		builders: map[string]bool{}, collections: map[string]*collection{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /about", func(w http.ResponseWriter, _ *http.Request) {
		now := time.Now().UTC().Format(time.RFC3339)
		respond(w, http.StatusOK, Document{
			"started": now, "public_key": hex.EncodeToString(n.publicKey), "url": n.URL,
			"build":       Document{"time": now, "commit": "fake", "version": "0.0.0"},
			"maintenance": Document{"active": false, "started_at": now},
		})
	})
	mux.Handle("POST /v1/builders/register", n.route("builders/create", n.register))
	mux.Handle("POST /v1/collections", n.route("collections/create", n.createCollection))
	mux.Handle("POST /v1/data/standard", n.route("data/create", n.inCollection(n.create)))
	mux.Handle("POST /v1/data/find", n.route("data/read", n.inCollection(find)))
	mux.Handle("POST /v1/data/delete", n.route("data/delete", n.inCollection(remove)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.requests++
		switch {
		case n.failure != 0:
			respond(w, n.failure, failure("Unavailable"))
		case n.loseReplies && r.URL.Path == "/v1/data/standard":
			mux.ServeHTTP(httptest.NewRecorder(), r)
			respond(w, http.StatusBadGateway, "Bad Gateway")
		default:
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	n.URL = server.URL
	return n
}

// Fail answers every request with status, or works again if that is 0.
func (n *Node) Fail(status int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.failure = status
}

// LoseReplies stores records but reports a failure.
func (n *Node) LoseReplies(lose bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.loseReplies = lose
}

// CreateSlowly has the next requests for a collection find it listed but not yet usable, as they do
// on a real node while another request creates it.
func (n *Node) CreateSlowly(requests int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.unready = requests
}

// SetTick sets the time between the stamps of two batches. The default lets a short test span hours.
func (n *Node) SetTick(tick time.Duration) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.tick = tick
}

// Wipe forgets every builder and collection.
func (n *Node) Wipe() {
	n.mu.Lock()
	defer n.mu.Unlock()
	clear(n.builders)
	clear(n.collections)
}

// Requests counts the requests so far.
func (n *Node) Requests() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.requests
}

// Inspect shows visit each collection's records by id, to read or to change.
func (n *Node) Inspect(visit func(collection string, documents map[string]Document)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for id, c := range n.collections {
		visit(id, c.documents)
	}
}

// route reads the body before it looks at the token, as the real server does.
func (n *Node) route(command string, handle func(request) (int, any)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > maxBodyBytes {
			respond(w, http.StatusRequestEntityTooLarge, "Payload Too Large")
			return
		}
		var body request
		if r.Header.Get("Content-Type") != "application/json" || json.NewDecoder(r.Body).Decode(&body) != nil {
			respond(w, http.StatusBadRequest, malformed(nil))
			return
		}
		var status int
		body.builder, status = n.authorize(r.Header.Get("Authorization"), "/nil/db/"+command)
		if status == http.StatusOK && command != "builders/create" && !n.builders[body.builder] {
			status = http.StatusNotFound
		}
		if status != http.StatusOK {
			respond(w, status, http.StatusText(status))
			return
		}
		status, reply := handle(body)
		respond(w, status, reply)
	}
}

func (n *Node) register(r request) (int, any) {
	switch {
	case r.DID != r.builder || r.Name == "" || len(r.Name) > 255:
		return http.StatusBadRequest, malformed(r)
	case n.builders[r.builder]:
		return http.StatusBadRequest, failure("DuplicateEntryError")
	}
	n.builders[r.builder] = true
	return http.StatusCreated, ""
}

func (n *Node) createCollection(r request) (int, any) {
	if !wellFormed(r.ID) || r.Type != "standard" || r.Name == "" || r.Schema == nil {
		return http.StatusBadRequest, malformed(r)
	}
	if n.collections[r.ID] != nil {
		return http.StatusInternalServerError, failure("DatabaseError", "insert", "cause: E11000")
	}
	schema, err := r.Schema.Resolve(nil)
	if err != nil || r.Schema.Type != "array" || !knownKeywords(r.Schema) {
		return http.StatusBadRequest, failure("DataValidationError")
	}
	n.collections[r.ID] = &collection{builder: r.builder, schema: schema, documents: map[string]Document{}}
	return http.StatusCreated, ""
}

func knownKeywords(s *jsonschema.Schema) bool {
	if s == nil {
		return true
	}
	for keyword := range s.Extra {
		if keyword != "coerce" {
			return false
		}
	}
	for _, property := range s.Properties {
		if !knownKeywords(property) {
			return false
		}
	}
	return knownKeywords(s.Items)
}

func (n *Node) inCollection(handle func(*collection, request) (int, any)) func(request) (int, any) {
	return func(r request) (int, any) {
		c := n.collections[r.Collection]
		switch {
		case !wellFormed(r.Collection):
			return http.StatusBadRequest, malformed(r)
		case !coercible(r.Filter):
			return http.StatusBadRequest, failure("DataValidationError")
		case c == nil:
			return http.StatusNotFound, failure("DocumentNotFoundError")
		case c.builder != r.builder:
			return http.StatusNotFound, failure("ResourceAccessDeniedError")
		case n.unready > 0:
			n.unready--
			return http.StatusBadRequest, failure("CollectionNotFoundError", "db: data, collection: "+r.Collection)
		}
		return handle(c, r)
	}
}

func (n *Node) create(c *collection, r request) (int, any) {
	if len(r.Data) == 0 {
		return http.StatusBadRequest, malformed(r)
	}
	badID := func(d Document) bool { return malformedID(d["_id"]) }
	if c.schema.Validate(r.Data) != nil || slices.ContainsFunc(r.Data, badID) {
		return http.StatusBadRequest, failure("DataValidationError", fmt.Sprint(r.Data))
	}
	n.clock = n.clock.Add(n.tick) // a batch shares one stamp
	stamp := n.clock.UTC().Format("2006-01-02T15:04:05.000Z")
	created, duplicates := []string{}, []Document{}
	for _, d := range r.Data {
		id := d["_id"].(string)
		if c.documents[id] != nil {
			duplicates = append(duplicates, Document{"error": "E11000 duplicate key error", "document": d})
			continue
		}
		d["_created"], d["_updated"] = stamp, stamp
		c.documents[id], created = d, append(created, id)
	}
	status := http.StatusCreated
	if len(created) == 0 {
		status = http.StatusBadRequest
	} else if len(duplicates) > 0 {
		status = http.StatusMultiStatus
	}
	return status, Document{"data": Document{"created": created, "errors": duplicates}}
}

func find(c *collection, r request) (int, any) {
	limit := cmp.Or(r.Pagination.Limit, 1000)
	if r.Filter == nil || r.Pagination.Offset < 0 || limit < 1 || limit > 1000 {
		return http.StatusBadRequest, malformed(r)
	}
	found := slices.DeleteFunc(slices.Collect(maps.Values(c.documents)), func(d Document) bool { return !matches(d, r.Filter) })
	rand.Shuffle(len(found), func(i, j int) { found[i], found[j] = found[j], found[i] })
	slices.SortStableFunc(found, func(a, b Document) int { return cmp.Compare(b["_created"].(string), a["_created"].(string)) })
	page := append([]Document{}, found[min(r.Pagination.Offset, len(found)):min(r.Pagination.Offset+limit, len(found))]...)
	return http.StatusOK, Document{"data": page, "pagination": Document{"total": len(found), "limit": limit, "offset": r.Pagination.Offset}}
}

func remove(c *collection, r request) (int, any) {
	if len(r.Filter) == 0 {
		return http.StatusBadRequest, malformed(r)
	}
	before := len(c.documents)
	maps.DeleteFunc(c.documents, func(_ string, d Document) bool { return matches(d, r.Filter) })
	return http.StatusOK, Document{"data": Document{"acknowledged": true, "deletedCount": before - len(c.documents)}}
}

func failure(errors ...string) Document { return Document{"ts": time.Now(), "errors": errors} }

func malformed(echo any) Document {
	return Document{"success": false, "error": []Document{{"code": "invalid_type"}}, "data": echo}
}

func respond(w http.ResponseWriter, status int, body any) {
	if text, ok := body.(string); ok {
		w.Header().Set("Content-Type", "text/plain")
		w.WriteHeader(status)
		_, _ = w.Write([]byte(text))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
