package vault

import (
	"context"
	"crypto/ecdsa"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha3"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
	"uuid"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/vault/nildb"
)

const (
	documentVersion = 1
	// padTo hides a record's exact length from the nodes.
	padTo = 256
	// slots is the range of [document.Slot].
	slots = 1 << 32

	documentSchema = `{"type":"array","items":{"type":"object","required":["_id","version","owner","slot","mac","parts"],"properties":{
		"_id":{"type":"string","format":"uuid","coerce":true},"version":{"type":"integer"},"owner":{"type":"string"},
		"slot":{"type":"integer"},"mac":{"type":"string"},"parts":{"type":"array","items":{"type":"object","required":["p"],
		"properties":{"p":{"type":"object","required":["%share"],"properties":{"%share":{"type":"string"}}}}}}}}}`
)

// document is one node's view of a record.
type document struct {
	ID      string `json:"_id"`
	Version int    `json:"version"`
	// Owner is a keyed hash of the identity.
	Owner string `json:"owner"`
	// Slot is a random number, by which a long history is read in ranges.
	Slot int64 `json:"slot"`
	// MAC is what shares lack: proof that no node altered its part.
	MAC string `json:"mac"`
	// Parts are shares of the record's JSON, chunk by chunk.
	Parts   []part    `json:"parts"`
	Created time.Time `json:"_created,omitzero"`
}

type part struct {
	P nildb.Share `json:"p"`
}

// cluster is the nodes in order of DID, and the collection that belongs to that key and those nodes.
type cluster struct {
	key        []byte
	nodes      []*nildb.Node
	collection nildb.Collection
}

func dial(ctx context.Context, urls []*url.URL, key *ecdsa.PrivateKey) (*cluster, error) {
	c := &cluster{key: crypto.FromECDSA(key), nodes: make([]*nildb.Node, len(urls))}
	err := c.each(func(i int) (err error) {
		c.nodes[i], err = nildb.Dial(ctx, urls[i], key)
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(c.nodes, func(a, b *nildb.Node) int { return strings.Compare(a.DID, b.DID) })
	var dids []string
	for _, node := range c.nodes {
		if slices.Contains(dids, node.DID) {
			return nil, fault.New(fault.InvalidConfig, "List each node once in vault.nillion.nodes.", "two of the nilDB URLs lead to one node")
		}
		dids = append(dids, node.DID)
	}
	id := uuid.UUID(c.derive("collection", dids...))
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // nilDB demands a version and a variant
	c.collection = nildb.Collection{ID: id.String(), Name: "chaintool-history", Schema: json.RawMessage(documentSchema)}
	return c, nil
}

// each runs work for every node at once, and waits for all even if one fails.
func (c *cluster) each(work func(node int) error) error {
	errs := make([]error, len(c.nodes))
	var wg sync.WaitGroup
	for i := range c.nodes {
		wg.Go(func() { errs[i] = work(i) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

// documents returns what the nodes hold of some records, by id. The first node is not asked if
// its documents are given.
func (c *cluster) documents(ctx context.Context, ids []string, firsts []document) (map[string][]document, error) {
	byNode := make([][]document, len(c.nodes))
	byNode[0] = firsts
	err := c.each(func(i int) (err error) {
		if byNode[i] == nil {
			_, err = c.nodes[i].Find(ctx, c.collection, nildb.ByID(ids), len(ids), &byNode[i])
		}
		return err
	})
	byID := map[string][]document{}
	for _, d := range slices.Concat(byNode...) {
		byID[d.ID] = append(byID[d.ID], d)
	}
	return byID, err
}

// derive returns a secret that only the key's holder can compute, for one purpose and subject.
func (c *cluster) derive(purpose string, subject ...string) []byte {
	mac := hmac.New(sha256.New, c.key)
	fmt.Fprintf(mac, "chaintool history %d %s", documentVersion, purpose)
	for _, s := range subject {
		fmt.Fprintf(mac, " %d:%s", len(s), s)
	}
	return mac.Sum(nil)
}

func (c *cluster) ownerTag(owner string) string { return hex.EncodeToString(c.derive("owner", owner)) }

func (c *cluster) mac(owner, id, body string) string {
	return hex.EncodeToString(c.derive("mac", owner, id, body))
}

// seal returns each node's document for a record. The masks follow from the key and the record,
// so a retry, by any process at any time, sends the very same shares.
func (c *cluster) seal(owner, id, body string) ([]document, error) {
	masks := sha3.NewSHAKE256()
	if _, err := masks.Write(c.derive("masks", c.collection.ID, id, body)); err != nil {
		return nil, err
	}
	documents := slices.Repeat([]document{{
		ID:      id,
		Version: documentVersion,
		Owner:   c.ownerTag(owner),
		Slot:    int64(binary.BigEndian.Uint32(c.derive("slot", id))),
		MAC:     c.mac(owner, id, body),
	}}, len(c.nodes))
	for _, chunk := range nildb.Chunks(body + strings.Repeat(" ", padTo-len(body)%padTo)) {
		shares, err := nildb.Split(chunk, len(c.nodes), masks)
		if err != nil {
			return nil, err
		}
		for i, share := range shares {
			documents[i].Parts = append(documents[i].Parts, part{share})
		}
	}
	return documents, nil
}

// unseal returns a record's JSON from all its documents, unless they were altered.
func (c *cluster) unseal(owner string, documents []document) (body string, ok bool) {
	first := documents[0]
	if slices.ContainsFunc(documents, func(d document) bool { return len(d.Parts) != len(first.Parts) }) {
		return "", false
	}
	var padded strings.Builder
	for p := range first.Parts {
		shares := make([]nildb.Share, len(documents))
		for i, d := range documents {
			shares[i] = d.Parts[p].P
		}
		chunk, err := nildb.Join(shares)
		if err != nil {
			return "", false
		}
		padded.WriteString(chunk)
	}
	body = strings.TrimRight(padded.String(), " ")
	return body, hmac.Equal([]byte(first.MAC), []byte(c.mac(owner, first.ID, body)))
}
