package prepare

import (
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/explain"
)

// Result is an unsigned transaction with all that its signer needs to decide.
type Result struct {
	// OK is set when the simulation succeeds and keeps the expectation. Only then is there a Handoff.
	OK           bool           `json:"ok"`
	HumanSummary string         `json:"humanSummary"`
	Refusal      *Refusal       `json:"refusal,omitempty"`
	Risks        []explain.Risk `json:"risks"`
	UnsignedTx   UnsignedTx     `json:"unsignedTx"`
	// Before are sent first, in order.
	Before      []UnsignedTx     `json:"before"`
	Conversions []abi.Conversion `json:"conversions,omitempty"`
	Handoff     *Handoff         `json:"handoff,omitempty"`
	Fix         *Fix             `json:"fix,omitempty"`
	Simulation  *explain.Report  `json:"simulation"`
	// Omitted says what was cut, beside what Handoff and Simulation say themselves.
	Omitted []string `json:"omitted,omitempty"`

	// Plan is the whole of what the fields above show in short.
	Plan *Plan `json:"-"`
}

// UnsignedTx is the parameter of eth_sendTransaction. Nonce and fees are left to the wallet.
type UnsignedTx struct {
	ChainID string `json:"chainId"`
	From    string `json:"from"`
	// To is absent when a contract is created.
	To    string `json:"to,omitempty"`
	Data  string `json:"data"`
	Value string `json:"value"`
	// Gas is absent for a call that fails.
	Gas string `json:"gas,omitempty"`
}

// The codes of a [Refusal].
const (
	WouldFail    = "WOULD_FAIL"
	BreaksExpect = "BREAKS_EXPECT"
	Expired      = "EXPIRED"
)

// Refusal says why there is no link.
type Refusal struct {
	Code   string `json:"code"`
	Reason string `json:"reason"`
}

// Handoff holds the ways to get the calls to the user's wallet.
type Handoff struct {
	// URL opens the signing page, which simulates again before it asks the wallet.
	URL string `json:"url"`
	// Expires is the time, in RFC 3339, after which the page refuses the link.
	Expires string `json:"expires"`
	// Request and SafeBatch repeat the calldata, so a short reply leaves out long ones and says so in Omitted.
	Request *WalletRequest `json:"request,omitempty"`
	// ABINinja opens the function's empty form; such a link cannot carry arguments.
	ABINinja string `json:"abiNinja,omitempty"`
	ERC681   string `json:"erc681,omitempty"`
	// SafeBatch is a file for Safe's Transaction Builder, given when the sender is a Safe.
	SafeBatch *SafeBatch `json:"safeBatch,omitempty"`
	Note      string     `json:"note,omitempty"`
	Omitted   []string   `json:"omitted,omitempty"`
}

// WalletRequest is the argument of an EIP-1193 provider's request method.
type WalletRequest struct {
	Method string `json:"method"`
	Params []any  `json:"params"`
}

// SafeBatch is the file format of Safe's Transaction Builder.
type SafeBatch struct {
	Version      string     `json:"version"`
	ChainID      string     `json:"chainId"`
	CreatedAt    int64      `json:"createdAt"`
	Meta         SafeMeta   `json:"meta"`
	Transactions []SafeCall `json:"transactions"`
}

// SafeMeta describes a [SafeBatch].
type SafeMeta struct {
	Name                   string `json:"name"`
	CreatedFromSafeAddress string `json:"createdFromSafeAddress"`
	Checksum               string `json:"checksum,omitempty"`
}

// SafeCall is one call of a [SafeBatch]. Value is in decimal.
type SafeCall struct {
	To    string `json:"to"`
	Value string `json:"value"`
	Data  string `json:"data"`
}

// Fix proposes the approvals for want of which the call fails. It is never applied unasked.
type Fix struct {
	// Before replaces the request's own: it holds those calls too.
	Before []call.Spec `json:"before"`
	// The rest describes the whole sequence, with the approvals.
	HumanSummary string                `json:"humanSummary"`
	AssetChanges []explain.AssetChange `json:"assetChanges"`
	Approvals    []explain.Approval    `json:"approvals"`
	Risks        []explain.Risk        `json:"risks"`
}

// Expect is the caller's intent. Any loss or approval that it does not list breaks it.
type Expect struct {
	SpendAtMost    []Amount `json:"spendAtMost,omitempty"`
	ReceiveAtLeast []Amount `json:"receiveAtLeast,omitempty"`
}

// Amount is a quantity of one asset: a token's address or listed symbol, or "native".
type Amount struct {
	Asset  string `json:"asset"`
	Amount string `json:"amount"`
}

// Review is a link's request, simulated afresh for the signing page. None of its text comes from the link.
type Review struct {
	Result
	Chain ChainInfo `json:"chain"`
	From  string    `json:"from"`
	// Expect holds the link's bounds as people read them.
	Expect  *Expect `json:"expect,omitempty"`
	Expires string  `json:"expires"`
	Expired bool    `json:"expired"`
	// Used is set when any call of the link has been sent; Sent has their hashes.
	Used bool     `json:"used"`
	Sent []string `json:"sent"`
}

// ChainInfo is what a wallet needs to know of a chain.
type ChainInfo struct {
	ID       uint64 `json:"id"`
	Name     string `json:"name"`
	Title    string `json:"title"`
	Coin     Coin   `json:"coin"`
	Explorer string `json:"explorer,omitempty"`
	Testnet  bool   `json:"testnet,omitempty"`
	// RPCURLs are public endpoints, never the operator's own.
	RPCURLs []string `json:"rpcUrls"`
}

// Coin is a chain's own currency.
type Coin struct {
	Symbol   string `json:"symbol"`
	Decimals uint8  `json:"decimals"`
}

// The values of [Status.Status].
const (
	// Unsigned: the link is live and its last call has not been sent.
	Unsigned = "unsigned"
	Pending  = "pending"
	Mined    = "mined"
	Failed   = "failed"
	// Replaced: another transaction took the nonce.
	Replaced = "replaced"
	// Lapsed: the link expired before its last call was sent.
	Lapsed = "expired"
	// Unknown: the node has never seen the hash, or has forgotten it.
	Unknown = "unknown"
)

// Status is what became of a transaction or a link.
type Status struct {
	Status       string `json:"status"`
	HumanSummary string `json:"humanSummary"`
	Hash         string `json:"hash,omitempty"`
	ReplacedBy   string `json:"replacedBy,omitempty"`
	Explorer     string `json:"explorer,omitempty"`
	Block        uint64 `json:"block,omitempty"`
	GasUsed      uint64 `json:"gasUsed,omitempty"`
	// MatchesPrepared says whether the calls mined are the ones prepared; absent when those are not known.
	MatchesPrepared *bool `json:"matchesPrepared,omitempty"`
	// Differences lists where the real calls or effects depart from the prepared and simulated ones.
	Differences []string `json:"differences,omitempty"`
	// AssetChanges are the sender's, in all the mined transactions.
	AssetChanges []explain.AssetChange `json:"assetChanges,omitempty"`
	Revoke       *Revoke               `json:"revoke,omitempty"`

	// LinkID is the link's [LinkID], where the status speaks for the whole link.
	LinkID string `json:"-"`
}

// Revoke takes back approvals that were mined for a call that then did not succeed.
type Revoke struct {
	HumanSummary string      `json:"humanSummary"`
	Calls        []call.Spec `json:"calls"`
	URL          string      `json:"url,omitempty"`
}
