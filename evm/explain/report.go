// Package explain turns a run of the EVM into what people and agents need to know of it: decoded
// calls and events, asset changes, approvals, changes of control, a state diff, a summary and risks.
//
// Pass [Probes] to the run, then its result to [Explainer.Explain]. The package makes no node
// request of its own. Events are treated as claims: where the run answered the probes, balances and
// allowances decide, and where it did not, the report says so.
package explain

import (
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/fork"
)

// Native is the asset name of a chain's own coin.
const Native = "native"

// Report is what a sequence of calls did. Effects cover the whole sequence; Success is true only
// if every call succeeded; gas and return data are those of the last call.
type Report struct {
	Success    bool        `json:"success"`
	GasUsed    uint64      `json:"gasUsed"`
	ReturnData string      `json:"returnData,omitempty"`
	Returns    []abi.Value `json:"returns,omitempty"`
	Revert     *Revert     `json:"revert,omitempty"`
	// ReturnedFalse is set when a token's transfer or approval, called directly, returned false.
	ReturnedFalse bool `json:"returnedFalse,omitempty"`
	// NoCode is set when calldata went to an address without code, which succeeds and does nothing.
	NoCode bool `json:"noCode,omitempty"`
	// Created is the address of the contract that the last call deployed.
	Created string `json:"created,omitempty"`
	Fee     *Fee   `json:"fee,omitempty"`
	Block   uint64 `json:"block"`

	AssetChanges []AssetChange `json:"assetChanges"`
	Approvals    []Approval    `json:"approvals"`
	Control      []Control     `json:"control,omitempty"`
	Operations   []Operation   `json:"operations,omitempty"`
	// Transfers are the single movements, in order, that AssetChanges nets. Full detail only.
	Transfers []Transfer    `json:"transfers,omitempty"`
	Events    []Event       `json:"events"`
	StateDiff []StateChange `json:"stateDiff"`
	// Calls has one tree for each call of the sequence.
	Calls []*Call `json:"calls"`
	// Labels names addresses by token symbol or contract name. Others wrote them. Full detail only.
	Labels map[string]string `json:"labels,omitempty"`

	// Confidence is that of the ABI of the last call's function; empty for plain transfers.
	Confidence string   `json:"confidence,omitempty"`
	Unknown    []string `json:"unknown"`
	// EffectsUnknown is set when asset changes and approvals may be incomplete or unconfirmed.
	EffectsUnknown bool `json:"effectsUnknown,omitempty"`
	// Omitted says what [Report.Brief] cut.
	Omitted []string `json:"omitted,omitempty"`

	Trace *fork.Result `json:"-"`

	facts facts
}

// Revert is the innermost cause of a failure.
type Revert struct {
	// Reason is the contract's own message, cleaned, or its error written out. To put it in a
	// sentence, use [Revert.String].
	Reason string `json:"reason"`
	// Name is Error, Panic or a custom error's name; empty when the data could not be decoded.
	Name string      `json:"name,omitempty"`
	Args []abi.Value `json:"args,omitempty"`
	// Contract raised it.
	Contract string `json:"contract,omitempty"`
	Data     string `json:"data,omitempty"`
	// Step is the index, in the sequence, of the call that failed.
	Step int `json:"step,omitempty"`
	// Outer is what the sender saw, where a caller replaced the cause with an error of its own.
	Outer string `json:"outer,omitempty"`

	// phrase is Reason with the contract's words in quotes.
	phrase string
}

// Fee is the cost of a transaction, in wei.
type Fee struct {
	GasPrice  string `json:"gasPrice"`
	Execution string `json:"execution"`
	L1        string `json:"l1,omitempty"`
	Total     string `json:"total"`
	Formatted string `json:"formatted"`
}

// The standards of assets, and the kinds of approval.
const (
	ERC20    = "erc20"
	ERC721   = "erc721"
	ERC1155  = "erc1155"
	Operator = "operator"
	Permit2  = "permit2"
)

// AssetChange is one holder's net gain or loss of one asset, fees apart.
type AssetChange struct {
	Holder string `json:"holder"`
	// Asset is a token's address, or [Native].
	Asset     string `json:"asset"`
	TokenID   string `json:"tokenId,omitempty"`
	Delta     string `json:"delta"`
	Formatted string `json:"formatted"`
	// Standard is [Native], [ERC20], [ERC721] or [ERC1155].
	Standard string `json:"standard,omitempty"`
	// LookAlike is the address of the listed token whose symbol this one imitates.
	LookAlike string `json:"lookAlike,omitempty"`
	// Claimed is the change that the token's events claim, where balances show another.
	Claimed string `json:"claimed,omitempty"`
	// Unconfirmed is set when only events vouch for the change.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// Transfer is one movement of an asset, as a call's value or a token's event tells it.
type Transfer struct {
	From      string `json:"from"`
	To        string `json:"to"`
	Asset     string `json:"asset"`
	TokenID   string `json:"tokenId,omitempty"`
	Amount    string `json:"amount"`
	Formatted string `json:"formatted"`
}

// Approval is a right to move another's assets that stands at the end and was set or raised, or
// one that was removed. An allowance that was merely spent is none.
type Approval struct {
	// Kind is [ERC20], [ERC721], [Operator] or [Permit2].
	Kind      string `json:"kind"`
	Owner     string `json:"owner"`
	Spender   string `json:"spender"`
	Asset     string `json:"asset"`
	TokenID   string `json:"tokenId,omitempty"`
	Amount    string `json:"amount,omitempty"`
	Unlimited bool   `json:"unlimited,omitempty"`
	Revoked   bool   `json:"revoked,omitempty"`
	Formatted string `json:"formatted"`
	// Via is the contract that keeps a Permit2 allowance.
	Via string `json:"via,omitempty"`
	// Expires is the Unix time at which a Permit2 allowance ends.
	Expires uint64 `json:"expires,omitempty"`
	// SpenderHasCode is absent when unknown. An account that only delegates (EIP-7702) has none.
	SpenderHasCode *bool  `json:"spenderHasCode,omitempty"`
	LookAlike      string `json:"lookAlike,omitempty"`
	// Silent is set when no event announced the approval.
	Silent bool `json:"silent,omitempty"`
	// Unconfirmed is set when only an event vouches for it.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// The kinds of [Control].
const (
	ControlOwner          = "owner"
	ControlPendingOwner   = "pendingOwner"
	ControlRole           = "role"
	ControlImplementation = "implementation"
	ControlBeacon         = "beacon"
	ControlAdmin          = "admin"
	ControlSafeOwner      = "safeOwner"
	ControlSafeThreshold  = "safeThreshold"
	ControlSafeModule     = "safeModule"
	ControlSafeGuard      = "safeGuard"
	ControlSafeFallback   = "safeFallbackHandler"
)

// Control is a change in who rules a contract, or in the code that it runs. A grant has only To,
// and a removal only From.
type Control struct {
	Kind     string `json:"kind"`
	Contract string `json:"contract"`
	From     string `json:"from,omitempty"`
	To       string `json:"to,omitempty"`
	Role     string `json:"role,omitempty"`
	// Initial is set when the sequence itself created the contract.
	Initial   bool   `json:"initial,omitempty"`
	Formatted string `json:"formatted"`
}

// The kinds of [Operation].
const (
	UserOperation   = "userOperation"
	SafeTransaction = "safeTransaction"
	SafeModuleCall  = "safeModuleCall"
)

// Operation is something that can fail inside a transaction that succeeds.
type Operation struct {
	Kind string `json:"kind"`
	// Account is the smart account or Safe on whose behalf it ran.
	Account string `json:"account"`
	Hash    string `json:"hash,omitempty"`
	Nonce   string `json:"nonce,omitempty"`
	Success bool   `json:"success"`
	Reason  string `json:"reason,omitempty"`
}

// Event is a log that stands: those of reverted frames are left out. A short reply has
// Address and Text, and Name and Args as far as there is room.
type Event struct {
	Address string `json:"address"`
	Name    string `json:"name,omitempty"`
	// Text is the event on one line, with addresses shortened.
	Text       string      `json:"text"`
	Signature  string      `json:"signature,omitempty"`
	Args       []abi.Value `json:"args,omitempty"`
	Confidence string      `json:"confidence,omitempty"`
	Topics     []string    `json:"topics,omitempty"`
	Data       string      `json:"data,omitempty"`
}

// StateChange is one storage slot that ends with another value. A short reply has only Address
// and Text.
type StateChange struct {
	Address string `json:"address"`
	// Text reads like "balanceOf[0xf39F…2266] 100 USDC → 75 USDC".
	Text string `json:"text"`
	// Label is the variable, as far as a layout, a getter or a hash preimage tells.
	Label string `json:"label,omitempty"`
	// Slot, Before and After are 32-byte words in hex. A replay leaves out values that it is unsure of.
	Slot   string `json:"slot,omitempty"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Call is one frame of the call tree. A short reply has only To, Text, Error, Calls, and Type
// where it is not CALL.
type Call struct {
	Type string `json:"type,omitempty"`
	From string `json:"from,omitempty"`
	To   string `json:"to"`
	// Text is the call on one line, with addresses shortened.
	Text string `json:"text"`
	// Function is a name, or a selector where no name is known.
	Function   string      `json:"function,omitempty"`
	Signature  string      `json:"signature,omitempty"`
	Args       []abi.Value `json:"args,omitempty"`
	Returns    []abi.Value `json:"returns,omitempty"`
	Confidence string      `json:"confidence,omitempty"`
	// Value is in wei.
	Value   string `json:"value,omitempty"`
	GasUsed uint64 `json:"gasUsed,omitempty"`
	// Error is why this frame failed, decoded.
	Error string `json:"error,omitempty"`
	// Input and Output are given where they could not be decoded.
	Input  string `json:"input,omitempty"`
	Output string `json:"output,omitempty"`
	// Extra is calldata that the signature does not account for.
	Extra string  `json:"extra,omitempty"`
	Calls []*Call `json:"calls,omitempty"`
	// More counts the frames below this one that were cut.
	More int `json:"more,omitempty"`
}

// The levels of [Risk].
const (
	Info   = "info"
	Medium = "medium"
	High   = "high"
)

// Risk is something to know before signing. Only levels above [Info] are alarms.
type Risk struct {
	Level  string `json:"level"`
	Code   string `json:"code"`
	Reason string `json:"reason"`
}

// Tense says whether a summary tells of a simulation or of a mined transaction.
type Tense int

// The tenses of [Report.Summary].
const (
	Future Tense = iota
	Past
)
