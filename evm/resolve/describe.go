package resolve

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// codeKey is one piece of code at one address. With the hash in it, nothing known of other code
// at that address, on a fork or before a restart, can be taken for it.
type codeKey struct {
	chainID uint64
	address common.Address
	hash    common.Hash
}

// description is the ABI of one piece of code.
type description struct {
	*Contract
	life shelfLife
}

// effort says how hard the sources are asked.
type effort struct {
	// offline uses only what is cached; insist asks again a source that has just failed.
	offline, insist bool
	// early is an inquiry about the address that began before its code was known.
	early *inquiry
}

// outage is a service that could not answer.
type outage struct{ source, reason string }

func (r *Resolver) describe(ctx context.Context, key codeKey, code []byte, with effort) *description {
	if known, ok := r.descriptions.Get(key); ok && r.usable(known.life, with.insist) {
		return known
	}
	d, err := r.describing.do(ctx, key, func(ctx context.Context) (*description, error) {
		d := r.climb(ctx, key, code, with)
		if ctx.Err() == nil {
			r.descriptions.Add(key, d)
		}
		return d, nil
	})
	if err != nil {
		return r.describeOffline(context.WithoutCancel(ctx), key, code)
	}
	return d
}

func (r *Resolver) describeOffline(ctx context.Context, key codeKey, code []byte) *description {
	return r.climb(ctx, key, code, effort{offline: true})
}

// climb goes down the ladder. Each rung adds only the entries that those above it lack.
func (r *Resolver) climb(ctx context.Context, key codeKey, code []byte, with effort) *description {
	c := &Contract{}
	standard, isStandard := recognise(code)
	if isStandard {
		c = standard.contract()
	}
	c.ChainID, c.Address = key.chainID, key.address
	if len(code) == 0 {
		c.Provenance = Provenance{Source: SourceBytecode, Confidence: Inferred}
		return &description{c, r.newShelfLife(false)}
	}
	recovered := r.recover(key.hash, code)

	var outages []outage
	var published *document
	confidence := Verified
	if !isStandard {
		published, confidence, outages = r.published(ctx, key, recovered, with)
	}
	if published != nil && confidence == Verified {
		c.adopt(published, Verified, recovered)
	}
	for _, supplied := range []*document{r.supplied.forAddress(key.chainID, key.address), r.supplied.forCode(code)} {
		if supplied != nil {
			c.adopt(supplied, Supplied, nil)
		}
	}
	if published != nil && confidence != Verified {
		c.adopt(published, confidence, recovered)
	}
	if !isStandard {
		outages = append(outages, r.addRecovered(ctx, c, recovered, with)...)
	}

	for _, o := range outages {
		c.Provenance.Unavailable = append(c.Provenance.Unavailable, o.source)
		c.note(fmt.Sprintf("%s%s: %s.", outagePrefix, o.source, o.reason))
	}
	return &description{c, r.newShelfLife(len(outages) > 0)}
}

const outagePrefix = "Could not ask "

func isOutageNote(note string) bool { return strings.HasPrefix(note, outagePrefix) }

// adopt adds a document's entries; with code given, only the functions that the code has. A
// confidence of Named marks a document that was published for other code.
func (c *Contract) adopt(doc *document, confidence Confidence, code *recovery) {
	if confidence == Named {
		missing, declared := code.lacks(doc.ABI)
		c.note(fmt.Sprintf("The ABI from %s does not match the code on chain (%d of its %d functions are missing), so it does not count as verified.",
			doc.Source, missing, declared))
		if 2*missing >= declared {
			return
		}
	} else if c.Provenance.Source == "" {
		c.Provenance = Provenance{Source: doc.Source, Confidence: confidence}
		c.Name, c.Doc, c.Compiler, c.StorageLayout = doc.Name, doc.Doc, doc.Compiler, doc.StorageLayout
		if confidence == Matched {
			c.note("The same code is verified at another address: its name, comments and parameter names are a stranger's.")
		}
	}
	for _, e := range doc.ABI {
		if e.Kind == abi.Function && confidence == Named && !code.has(e.Selector()) {
			continue
		}
		entry := Entry{Entry: e, Confidence: confidence, Source: doc.Source, Guessed: confidence == Named}
		if confidence != Named {
			entry.Doc = doc.Docs[e.Canonical()]
		}
		if isUnnamed(e) {
			entry.Confidence, entry.Guessed = Inferred, true // from an ABI that was itself recovered
		}
		c.add(entry)
	}
}

// addRecovered completes c from its bytecode, and reports the signature services that failed.
func (r *Resolver) addRecovered(ctx context.Context, c *Contract, recovered *recovery, with effort) []outage {
	declared := c.Provenance.Source != ""
	var entries []Entry
	for _, e := range recovered.entries() {
		if _, known := c.byID[idOf(e.Entry)]; !known {
			entries = append(entries, e)
		}
	}
	outages := r.nameFromServices(ctx, entries, with)
	extra := 0
	for _, e := range entries {
		if _, added := c.add(e); added && e.Kind == abi.Function {
			extra++
		}
	}
	for i, e := range c.Entries {
		if e.Kind == abi.Function && e.Guessed {
			c.Entries[i].Behaviour = recovered.behaviour(e.Selector(), c)
		}
	}
	if declared {
		if extra > 0 {
			c.note(fmt.Sprintf("The code has functions that the ABI from %s lacks (%d); they are listed as recovered.", c.Provenance.Source, extra))
		}
		return outages
	}
	c.Provenance = Provenance{Source: SourceBytecode, Confidence: recoveredConfidence(c.Entries, nil)}
	c.Partial = len(recovered.doubts()) > 0
	c.Compiler, c.Notes = recovered.Compiler, slices.Concat(c.Notes, recovered.doubts())
	return outages
}
