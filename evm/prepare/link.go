package prepare

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"io"
	"math/big"
	"strings"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/fault"
)

// LinkLifetime is how long a link can be signed.
const LinkLifetime = time.Hour

const (
	linkPrefix = "v1."
	// maxLinkBytes bounds a link's JSON, and so what a small token can inflate to.
	maxLinkBytes = 4 << 20
	// maxLinkEffects keeps a link short when a call moves very many assets.
	maxLinkEffects = 32
)

// link is what a hand-off URL carries in its fragment: "v1.", then its JSON, compressed by zlib
// and in URL-safe base64, and perhaps a seal. Anyone can write one, so it holds numbers and bytes and no text.
type link struct {
	ChainID uint64         `json:"chainId"`
	From    common.Address `json:"from"`
	Calls   []linkCall     `json:"calls"`
	Expect  *bounds        `json:"expect,omitempty"`
	// Expires is in Unix seconds.
	Expires int64 `json:"expires"`
	// Block and Nonce say where to start looking for the mined calls.
	Block uint64 `json:"block"`
	Nonce uint64 `json:"nonce"`
	// Effects are the sender's simulated asset changes; null when they are not known.
	Effects []effect `json:"effects"`
}

type linkCall struct {
	To    *common.Address `json:"to"`
	Data  hexutil.Bytes   `json:"data"`
	Value *hexutil.Big    `json:"value"`
}

// is reports whether a call with these fields is c.
func (c linkCall) is(to *common.Address, data []byte, value *big.Int) bool {
	if value == nil {
		value = new(big.Int)
	}
	sameTarget := to == c.To || to != nil && c.To != nil && *to == *c.To
	return sameTarget && bytes.Equal(data, c.Data) && value.Cmp(c.Value.ToInt()) == 0
}

// effect is a change of one asset; the coin's address is zero.
type effect struct {
	Asset   common.Address `json:"asset"`
	TokenID *hexutil.Big   `json:"tokenId,omitempty"`
	Amount  *hexutil.Big   `json:"amount"`
	Loss    bool           `json:"loss,omitempty"`
}

func effectOf(change explain.AssetChange) effect {
	delta := explain.Integer(change.Delta)
	e := effect{Amount: (*hexutil.Big)(new(big.Int).Abs(delta)), Loss: delta.Sign() < 0}
	if change.Asset != explain.Native {
		e.Asset = common.HexToAddress(change.Asset)
	}
	if change.TokenID != "" {
		e.TokenID = (*hexutil.Big)(explain.Integer(change.TokenID))
	}
	return e
}

func (plan *Plan) link(now time.Time) *link {
	trace := plan.Report.Trace
	l := &link{
		ChainID: plan.Chain.ID, From: plan.From, Expect: plan.bounds,
		Expires: now.Add(LinkLifetime).Unix(), Block: trace.Header.Number, Nonce: trace.Sender.Nonce,
	}
	for _, c := range plan.Calls {
		l.Calls = append(l.Calls, linkCall{To: c.To, Data: c.Data, Value: (*hexutil.Big)(valueOf(c))})
	}
	if changes := changesOf(plan.Report, plan.From); !plan.Report.EffectsUnknown && len(changes) <= maxLinkEffects {
		l.Effects = []effect{}
		for _, change := range changes {
			l.Effects = append(l.Effects, effectOf(change))
		}
	}
	return l
}

func (l *link) json() []byte {
	data, _ := json.Marshal(l) // numbers and bytes always marshal
	return data
}

// LinkID returns an id that is the same for every spelling of a link, or "" for a malformed one.
func LinkID(handoff string) string {
	l, err := parseLink(handoff)
	if err != nil {
		return ""
	}
	return l.id()
}

func (l *link) id() string { return crypto.Keccak256Hash(l.json()).Hex() }

func (l *link) expiry() string { return time.Unix(l.Expires, 0).UTC().Format(time.RFC3339) }

// compressors are pooled because each holds about a megabyte.
var compressors = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}

func (l *link) token() string { return packToken(linkPrefix, l.json()) }

func packToken(prefix string, data []byte) string {
	var packed bytes.Buffer
	w := compressors.Get().(*zlib.Writer)
	defer compressors.Put(w)
	w.Reset(&packed)
	_, _ = w.Write(data) // a buffer takes everything
	_ = w.Close()
	return prefix + base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

// fragment returns the token of a hand-off URL, which may also be given alone.
func fragment(handoff string) string {
	return strings.TrimSpace(handoff[strings.IndexByte(handoff, '#')+1:])
}

func badLink(why string) error {
	return fault.New(fault.InvalidInput, "Use the whole link as prepare_tx gave it, or prepare the transaction again.", "the hand-off link %s", why)
}

func unpackToken(handoff, prefix string, into any) error {
	encoded, ok := strings.CutPrefix(fragment(handoff), prefix)
	if !ok {
		return badLink("holds no request that this version can read")
	}
	encoded, _, _ = strings.Cut(encoded, sealMark)
	var data []byte
	inflated, err := zlib.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(encoded)))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(inflated, maxLinkBytes+1))
	}
	if len(data) > maxLinkBytes {
		return badLink("is too large")
	}
	if err != nil || json.Unmarshal(data, into) != nil {
		return badLink("was cut short or changed")
	}
	return nil
}

// parseLink reads a hand-off URL, or its fragment alone.
func parseLink(handoff string) (*link, error) {
	if IsMessageLink(handoff) {
		return nil, fault.New(fault.InvalidInput, "Ask the user for the signature that the page shows them.", "the link asks for a signature, not for a transaction")
	}
	var l link
	if err := unpackToken(handoff, linkPrefix, &l); err != nil {
		return nil, err
	}
	if !l.wellFormed() {
		return nil, badLink("was cut short or changed")
	}
	return &l, nil
}

func (l *link) wellFormed() bool {
	ok := l.ChainID != 0 && len(l.Calls) > 0 && len(l.Calls) <= MaxCalls && len(l.Effects) <= maxLinkEffects &&
		l.Expires > 0 && l.Expires < 1<<37 && l.Block < 1<<62 && l.Nonce < 1<<62
	for i, c := range l.Calls {
		ok = ok && c.Value != nil && (c.To != nil || i == len(l.Calls)-1)
	}
	for _, e := range l.Effects {
		ok = ok && e.Amount != nil
	}
	if l.Expect != nil {
		for _, list := range [][]bound{l.Expect.Spend, l.Expect.Receive} {
			ok = ok && len(list) <= maxBounds
			for _, b := range list {
				ok = ok && b.Amount != nil
			}
		}
	}
	return ok
}
