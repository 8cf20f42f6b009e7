// Package resolve finds what a contract offers, and says how it knows.
//
// Start with [Resolver.Resolve]. It follows proxies by running a call in the local EVM, then gives
// each piece of code the best ABI there is: verified for its address, supplied by the user,
// verified elsewhere, or recovered from the bytecode. A source that is down is named in the
// result, and is never taken to have said no.
package resolve

import (
	"encoding/json"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// Confidence says how far names and types can be trusted.
type Confidence string

// The confidences, best first.
const (
	// Verified comes from source code verified for this address.
	Verified Confidence = "verified"
	// Supplied comes from the user.
	Supplied Confidence = "supplied"
	// Matched comes from the same code, verified elsewhere: parameter names and comments are a stranger's.
	Matched Confidence = "matched"
	// Named is recovered from bytecode, with a name that fits the hash and the types.
	Named Confidence = "named"
	// Inferred is recovered from bytecode, with types only.
	Inferred Confidence = "inferred"
)

// Below reports whether c is weaker than other. The empty confidence is the weakest.
func (c Confidence) Below(other Confidence) bool {
	order := []Confidence{Inferred, Named, Matched, Supplied, Verified}
	return slices.Index(order, c) < slices.Index(order, other)
}

// Weakest returns the lower of two confidences.
func Weakest(a, b Confidence) Confidence {
	if a.Below(b) {
		return a
	}
	return b
}

// Where an ABI, an entry or a name came from.
const (
	SourceSourcify   = "sourcify"
	SourceEtherscan  = "etherscan"
	SourceBlockscout = "blockscout"
	SourceSupplied   = "supplied"
	// SourceStandard is proxy code that is recognised byte for byte.
	SourceStandard = "standard"
	// SourceBytecode is recovery, with any name from the embedded table.
	SourceBytecode = "bytecode"
	// SourceSignatures and SourceFourByte are recovery, with the name from that service.
	SourceSignatures = "sourcify-signatures"
	SourceFourByte   = "4byte.directory"
)

// Provenance says where a contract's ABI came from.
type Provenance struct {
	// Source is that of the code behind any proxies.
	Source string `json:"source"`
	// Confidence is that of the weakest hop.
	Confidence Confidence `json:"confidence"`
	// Unavailable names the sources that could not be asked; they may know more.
	Unavailable []string `json:"unavailable,omitempty"`
}

// The kinds of [Hop].
const (
	KindEIP1967          = "eip1967"
	KindTransparent      = "eip1967-transparent"
	KindUUPS             = "eip1967-uups"
	KindBeacon           = "eip1967-beacon"
	KindOtherBeacon      = "beacon"
	KindZeppelinOS       = "zeppelinos"
	KindEIP1822          = "eip1822"
	KindEIP1167          = "eip1167"
	KindEIP7511          = "eip7511-clone"
	KindMetaProxy        = "eip3448-metaproxy"
	KindSoladyClone      = "solady-clone"
	KindCloneWithArgs    = "clone-with-immutable-args"
	KindVyperForwarder   = "vyper-forwarder"
	KindEIP7702          = "eip7702"
	KindSafe             = "safe"
	KindDiamond          = "eip2535-diamond"
	KindCompound         = "compound"
	KindSynthetix        = "synthetix"
	KindChugSplash       = "op-chugsplash"
	KindResolvedDelegate = "op-resolved-delegate"
	KindAragon           = "aragon"
	KindEIP897           = "eip897"
	KindPolygon          = "polygon-pos"
	KindSequence         = "sequence"
	// KindRouter chooses its target by selector, and does not list them.
	KindRouter = "custom-router"
	// KindCustom delegates in a way that has no name; KindForwarder does so with a plain call.
	KindCustom    = "custom"
	KindForwarder = "custom-forwarder"
)

// Hop is one step that a call takes on its way to the code that serves it. A diamond has one for
// each facet. A zero address is one that the chain does not show.
type Hop struct {
	Kind string
	// Address holds the code that forwards, and Target the code that it forwards to.
	Address, Target common.Address
	// Beacon is the contract that was asked for Target.
	Beacon common.Address
	// Admin can change Target. If it is a contract with an owner, that is AdminOwner.
	Admin, AdminOwner common.Address
	// Fixed is set when Target is part of the code and nobody can change it.
	Fixed bool
}

// Token is what a contract says of itself as a token. The text is cleaned.
type Token struct {
	Symbol, Name string
	// Decimals is nil when the contract does not say, as with NFTs.
	Decimals *uint8
	// Listed is set when a token list has this address.
	Listed bool
	// LookAlike is the listed token whose symbol this contract uses without being it.
	LookAlike *common.Address
}

// Entry is a function, event or error, with its provenance.
type Entry struct {
	abi.Entry
	Confidence Confidence
	Source     string
	// Guessed is set when mutability, return types and indexed flags were not declared by anyone.
	Guessed bool
	// Doc is the deployer's NatSpec, cleaned.
	Doc string
	// Behaviour is what the bytecode shows a function to do.
	Behaviour []string
	// Ties lists other canonical signatures that fit the hash and the types.
	Ties []string
}

// Contract is what is known of an address. It may be shared, so callers must not change it.
type Contract struct {
	ChainID uint64
	Address common.Address
	// Name and Doc are those of the code behind any proxies, cleaned.
	Name, Doc  string
	Compiler   string
	Provenance Provenance
	Proxy      []Hop
	Token      *Token
	// Owner is what owner() returns, or zero.
	Owner   common.Address
	Entries []Entry
	// StorageLayout is solc's, for the code behind any proxies, where a source has it.
	StorageLayout json.RawMessage
	// Changeable is set when stored state decides which code serves a call.
	Changeable bool
	// Partial is set when functions may be missing from Entries.
	Partial bool
	// Notes says in plain sentences what is doubtful or may be missing.
	Notes []string

	// byID finds entries without hashing every signature again; a literal Contract lacks it.
	byID map[entryID]int
	// plain is what ABI returns, once the contract is complete.
	plain abi.ABI
}

// entryID is the same for two entries when a call, revert or log cannot tell them apart.
type entryID struct {
	kind   abi.Kind
	hash   common.Hash
	topics int
}

func selectorID(kind abi.Kind, selector [4]byte) entryID {
	id := entryID{kind: kind}
	copy(id.hash[:], selector[:])
	return id
}

func idOf(e abi.Entry) entryID {
	switch e.Kind {
	case abi.Function, abi.Error:
		return selectorID(e.Kind, e.Selector())
	case abi.Event:
		return entryID{e.Kind, e.Topic(), e.TopicCount()}
	default:
		return entryID{kind: e.Kind}
	}
}

// ABI returns the entries without their provenance. Callers must not change them.
func (c *Contract) ABI() abi.ABI {
	if c.plain != nil {
		return c.plain
	}
	entries := make(abi.ABI, len(c.Entries))
	for i, e := range c.Entries {
		entries[i] = e.Entry
	}
	return entries
}

// Function returns the function with that selector.
func (c *Contract) Function(selector [4]byte) (Entry, bool) {
	return c.find(selectorID(abi.Function, selector))
}

// Error returns the custom error with that selector.
func (c *Contract) Error(selector [4]byte) (Entry, bool) {
	return c.find(selectorID(abi.Error, selector))
}

// Event returns the event of a log with that first topic and that many topics in all.
func (c *Contract) Event(topic common.Hash, topicCount int) (Entry, bool) {
	return c.find(entryID{abi.Event, topic, topicCount})
}

func (c *Contract) find(id entryID) (Entry, bool) {
	i, ok := c.byID[id]
	if c.byID == nil {
		i = slices.IndexFunc(c.Entries, func(e Entry) bool { return idOf(e.Entry) == id })
		ok = i >= 0
	}
	if !ok {
		return Entry{}, false
	}
	return c.Entries[i], true
}

// add appends an entry unless one with its identity is there, and returns the one that is kept.
func (c *Contract) add(e Entry) (kept *Entry, added bool) {
	id := idOf(e.Entry)
	if i, ok := c.byID[id]; ok {
		return &c.Entries[i], false
	}
	if c.byID == nil {
		c.byID = map[entryID]int{}
	}
	c.byID[id] = len(c.Entries)
	c.Entries = append(c.Entries, e)
	return &c.Entries[len(c.Entries)-1], true
}
