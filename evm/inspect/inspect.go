// Package inspect reads what a user is asked to sign, and a contract's past events.
//
// [Inspector.Call], [Inspector.RawTx] and [Inspector.TypedData] answer "is this safe to sign?":
// they unwrap nested calls, simulate where a sender is known, and list risks. [ParseTypedData]
// alone serves a wallet's policy, and makes no request. [Inspector.Events] pages through logs.
package inspect

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"golang.org/x/sync/errgroup"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/fault"
)

// Inspector explains requests and reads events. It is safe for concurrent use.
type Inspector struct {
	resolver  *resolve.Resolver
	explainer *explain.Explainer
	simulator *simulate.Simulator
}

// New returns an inspector.
func New(resolver *resolve.Resolver, explainer *explain.Explainer, simulator *simulate.Simulator) *Inspector {
	return &Inspector{resolver, explainer, simulator}
}

// Scope is where, and for whom, a request is read.
type Scope struct {
	// Client may be nil. The request is then read from its bytes alone, and the reply says so.
	Client *chain.Client
	// Chain stands in for a missing Client, for its coin and its listed tokens. It may be zero.
	Chain chain.Chain
	// From is the account that would sign, or nil.
	From *common.Address
	// Full asks for the long form of the reply.
	Full bool
}

// The kinds of [Explanation].
const (
	KindCall        = "call"
	KindTransaction = "transaction"
	KindTypedData   = "typedData"
	KindRevert      = "revert"
)

// The codes of the risks that this package adds to those of [explain.Risks].
const (
	RiskFails          = "CALL_FAILS"
	RiskNotSimulated   = "NOT_SIMULATED"
	RiskUnreadCalls    = "UNREAD_CALLS"
	RiskExtraBytes     = "EXTRA_BYTES"
	RiskChainMismatch  = "CHAIN_MISMATCH"
	RiskAnyChain       = "VALID_ON_ANY_CHAIN"
	RiskDelegation     = "ACCOUNT_DELEGATION"
	RiskPermit         = "PERMIT"
	RiskUnsignedFields = "UNSIGNED_FIELDS"
	RiskUnknownMessage = "UNKNOWN_MESSAGE"
	RiskOtherSigner    = "OTHER_SIGNER"
	RiskExpired        = "EXPIRED"
	RiskFalsePermit2   = "NOT_PERMIT2"
	RiskGasRefund      = "SAFE_GAS_REFUND"
	RiskUnchecked      = "UNCHECKED"
)

// Explanation is what a request means.
type Explanation struct {
	Kind         string         `json:"kind"`
	HumanSummary string         `json:"humanSummary"`
	Risks        []explain.Risk `json:"risks"`
	// Call is the request's calldata, with the calls nested in it.
	Call        *Call           `json:"call,omitempty"`
	Transaction *Transaction    `json:"transaction,omitempty"`
	TypedData   *Message        `json:"typedData,omitempty"`
	Revert      *explain.Revert `json:"revert,omitempty"`
	// Approvals are those that the request asks for, whether or not they were simulated.
	Approvals  []explain.Approval `json:"approvals,omitempty"`
	Simulation *explain.Report    `json:"simulation,omitempty"`
	Unknown    []string           `json:"unknown"`
	Omitted    []string           `json:"omitted,omitempty"`
}

// reading is the work on one explanation.
type reading struct {
	*Inspector
	Scope
	out       *Explanation
	chain     chain.Chain
	sentences []string
	// asked holds the risks that the bytes show; a simulation's own take their place.
	asked []explain.Risk
	// contracts has a nil value for an address without code, and no key where that is unknown.
	contracts map[common.Address]*resolve.Contract
	hasCode   map[common.Address]bool
	supplies  map[common.Address]*big.Int
	now       time.Time
}

func (in *Inspector) begin(kind string, scope Scope) *reading {
	r := &reading{
		Inspector: in, Scope: scope, out: &Explanation{Kind: kind, Unknown: []string{}},
		chain:     unknownChain(),
		contracts: map[common.Address]*resolve.Contract{}, hasCode: map[common.Address]bool{}, now: time.Now(),
		supplies: map[common.Address]*big.Int{},
	}
	if scope.Client == nil {
		r.unknown("No node was asked, so contracts, unlisted tokens and effects are unknown.")
	}
	if scope.Chain.ID != 0 {
		r.chain = scope.Chain
	}
	return r
}

func unknownChain() chain.Chain { return chain.Chain{Coin: abi.Unit{Symbol: "native", Decimals: 18}} }

func (r *reading) say(format string, args ...any) {
	sentence := fmt.Sprintf(format, args...)
	r.sentences = append(r.sentences, strings.ToUpper(sentence[:1])+sentence[1:]+".")
}

func (r *reading) unknown(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); len(r.out.Unknown) < 12 && !slices.Contains(r.out.Unknown, note) {
		r.out.Unknown = append(r.out.Unknown, note)
	}
}

func (r *reading) risk(level, code, format string, args ...any) {
	r.out.Risks = append(r.out.Risks, explain.NewRisk(level, code, format, args...))
}

// finish merges the risks, and ends the summary with the gravest.
func (r *reading) finish() *Explanation {
	found := slices.Clone(r.out.Risks)
	for _, asked := range r.asked {
		if !slices.ContainsFunc(found, func(s explain.Risk) bool { return s.Code == asked.Code && sameParties(s.Reason, asked.Reason) }) {
			r.out.Risks = append(r.out.Risks, asked)
		}
	}
	r.out.Risks = explain.SortRisks(r.out.Risks)
	if len(r.out.Risks) > 0 && r.out.Risks[0].Level == explain.High {
		r.sentences = append(r.sentences, "High risk: "+r.out.Risks[0].Reason)
	}
	r.out.HumanSummary = strings.Join(r.sentences, " ")
	const maxApprovals = 16
	if more := len(r.out.Approvals) - maxApprovals; more > 0 {
		r.out.Approvals, r.out.Omitted = r.out.Approvals[:maxApprovals], append(r.out.Omitted, fmt.Sprintf("%d approvals", more))
	}
	return r.out
}

// sameParties reports whether every address in one reason is in the other.
func sameParties(simulated, asked string) bool {
	for _, rest := range strings.Split(asked, "0x")[1:] {
		if len(rest) >= 40 && !strings.Contains(simulated, rest[:40]) {
			return false
		}
	}
	return true
}

// Limits on what one request asks of the chain.
const (
	maxContracts = 24
	maxSpenders  = 64
)

// learn resolves contracts and the permits' tokens, and asks what it takes to judge the permits, all at once.
func (r *reading) learn(ctx context.Context, contracts []common.Address, permits []Permit) error {
	if r.Client == nil {
		return nil
	}
	var tokens, spenders []common.Address
	for _, p := range permits {
		tokens, spenders = append(tokens, p.Token), append(spenders, p.Spender)
	}
	contracts, tokens, spenders = distinct(slices.Concat(tokens, contracts)), distinct(tokens), distinct(spenders)
	if len(contracts) > maxContracts || len(spenders) > maxSpenders {
		r.unknown("Only the first %d contracts and %d spenders were looked up.", maxContracts, maxSpenders)
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	group.Go(func() error {
		return r.learnHead(ctx, tokens[:min(len(tokens), maxContracts)], spenders[:min(len(spenders), maxSpenders)])
	})
	for _, address := range contracts[:min(len(contracts), maxContracts)] {
		group.Go(func() error {
			contract, err := r.resolver.Interface(ctx, r.Client, address, chain.BlockRef{})
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err == nil || fault.Is(err, fault.NoContract):
				r.contracts[address] = contract
			case fault.From(err).Code.Outage() || ctx.Err() != nil:
				return err
			default:
				r.unknown("%s could not be resolved: %s.", address.Hex(), fault.From(err).Message)
			}
			return nil
		})
	}
	return group.Wait()
}

func (r *reading) learnHead(ctx context.Context, tokens, spenders []common.Address) (err error) {
	var head chain.Header
	codes := make([]string, len(spenders))
	requests := []chain.Request{chain.HeaderRequest(&head, chain.BlockRef{})}
	for i, spender := range spenders {
		requests = append(requests, chain.NewRequest(&codes[i], "eth_getCode", spender, chain.BlockRef{}))
	}
	supplies := make([]hexutil.Bytes, len(tokens))
	totalSupply := abi.MustParse("totalSupply()").Selector()
	for i := range tokens {
		requests = append(requests, chain.NewRequest(&supplies[i], "eth_call", chain.CallArgs{To: &tokens[i], Data: totalSupply[:]}, chain.BlockRef{}))
	}
	if err := r.Client.Batch(ctx, requests); err != nil {
		return err
	}
	for i, token := range tokens {
		r.supplies[token] = abi.Word(supplies[i], 0).Big() // zero, which weighs nothing, if there is no answer
	}
	if requests[0].Err == nil {
		r.now = time.Unix(int64(head.Time), 0)
	}
	for i, spender := range spenders {
		if requests[i+1].Err == nil && codes[i] != "" {
			r.hasCode[spender] = explain.IsContract(common.FromHex(codes[i]))
		}
	}
	r.chain, err = r.Client.Chain(ctx)
	return err
}

func distinct(addresses []common.Address) []common.Address {
	seen := map[common.Address]bool{{}: true}
	return slices.DeleteFunc(slices.Clone(addresses), func(a common.Address) bool {
		repeated := seen[a]
		seen[a] = true
		return repeated
	})
}

// codeless reports whether an address is known to have no code.
func (r *reading) codeless(a common.Address) bool {
	contract, known := r.contracts[a]
	return known && contract == nil
}

func (r *reading) declared(a common.Address) []abi.Entry {
	if c := r.contracts[a]; c != nil {
		return c.ABI()
	}
	return nil
}

func (r *reading) token(address common.Address) explain.Token {
	return tokenOf(r.explainer, r.chain, address, r.contracts[address])
}

func tokenOf(x *explain.Explainer, on chain.Chain, address common.Address, contract *resolve.Contract) explain.Token {
	if contract == nil || contract.Token == nil {
		return x.Token(on, address, "", nil)
	}
	return x.Token(on, address, contract.Token.Symbol, contract.Token.Decimals)
}

// Revert decodes the data with which a call reverted. contract, which may be nil, is the one called.
func (in *Inspector) Revert(ctx context.Context, scope Scope, contract *common.Address, data []byte) (*Explanation, error) {
	r := in.begin(KindRevert, scope)
	r.out.Unknown = []string{}
	if contract != nil {
		if err := r.learn(ctx, []common.Address{*contract}, nil); err != nil {
			return nil, err
		}
	}
	r.out.Revert = in.explainer.RevertData(ctx, data, r.declared(orZero(contract)))
	r.say("this is revert data, not something to sign. It says: %s", r.out.Revert)
	if len(data) >= 4 && r.out.Revert.Name == "" {
		m := infer(data)
		r.out.Revert.Args = explain.Shown(m.Inputs, m.Values)
		r.unknown("The error's name is unknown, and its types are inferred from the data.")
	}
	return r.finish(), nil
}
