package solana

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	sol "github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/programs/system"
	"github.com/gagliardetto/solana-go/rpc"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/wallet"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

// payment is a transfer as it was understood.
type payment struct {
	key    string
	to     sol.PublicKey
	amount uint64
	// repeated is set when the key had been used for this payment before.
	repeated bool
}

func (p payment) String() string {
	return abi.FormatAmount(lamports(p.amount), coin()) + " to " + p.to.String()
}

func (p payment) digest() string {
	return ledger.Digest("transfer", p.to.String(), strconv.FormatUint(p.amount, 10))
}

// Transfer sends SOL if the policy allows. A key that was used before gets that transfer's outcome.
func (w *Wallet) Transfer(ctx context.Context, t wallet.Transfer) (*wallet.Transferred, error) {
	p, err := w.read(t)
	if err != nil {
		return nil, err
	}
	if _, err := w.checkNetwork(ctx, t.Chain); err != nil {
		return nil, err
	}
	tx, refusal, err := w.reserve(ctx, &p)
	if err != nil {
		return nil, err
	}
	if refusal != nil {
		return &wallet.Transferred{HumanSummary: fmt.Sprintf("Sending %s would fail, so nothing was sent.", p), Refusal: refusal}, nil
	}
	return w.report(p, w.follow(ctx, tx)), nil
}

func (w *Wallet) read(t wallet.Transfer) (p payment, err error) {
	if err := ledger.CheckKey(t.IdempotencyKey); err != nil {
		return p, err
	}
	if t.From != "" && t.From != w.Address() {
		return p, fault.New(fault.InvalidInput, "Leave out from.", "this wallet sends only from %s", w.account)
	}
	if p.to, err = parseAddress(t.To); err != nil {
		return p, fault.Within("to", err)
	}
	amount, err := parseAmount(t.Value)
	if err != nil {
		return p, fault.Within("value", err)
	}
	p.key, p.amount = t.IdempotencyKey, amount.Uint64()
	return p, nil
}

// reserve returns the payment's one transaction, which is in the ledger before any node has seen it.
func (w *Wallet) reserve(ctx context.Context, p *payment) (none ledger.Tx, _ *prepare.Refusal, _ error) {
	book, err := w.ledger.Lock(ctx, w.network.name, w.Address())
	if err != nil {
		return none, nil, err
	}
	defer book.Unlock()
	switch earlier, err := book.Find(p.key); {
	case err != nil:
		return none, nil, err
	case earlier != nil && earlier.Digest != p.digest():
		return none, nil, ledger.Conflict(p.key)
	case earlier != nil:
		p.repeated = true
		return earlier.Txs[0], nil, nil
	}

	if err := w.checkRecipient(ctx, *p); err != nil {
		return none, nil, err
	}
	tx, terms, err := w.build(ctx, *p)
	if err != nil {
		return none, nil, err
	}
	used, err := w.used(ctx, book)
	if err != nil {
		return none, nil, err
	}
	most := terms.cost(prepare.Mined)
	for _, c := range w.caps {
		if err := c.Check(most.Of(c.Asset), most.Of(c.Asset), used.Of(c.Asset)); err != nil {
			return none, nil, w.deny(*p, err)
		}
	}
	if refusal, err := w.simulate(ctx, tx); refusal != nil || err != nil {
		return none, refusal, err
	}
	signed, err := w.sign(tx, *p, terms)
	if err != nil {
		return none, nil, err
	}
	return signed, nil, book.Reserve(ledger.Request{Key: p.key, Digest: p.digest()}, signed, most)
}

func (w *Wallet) checkRecipient(ctx context.Context, p payment) error {
	if len(w.caps) == 0 {
		return w.deny(p, policy.Deny("it lists no limit for SOL on %s", w.network.name))
	}
	if !w.policy.Pays(p.to.String()) {
		return w.deny(p, policy.Deny("%s is not among its recipients", p.to))
	}
	info, err := w.node.GetAccountInfoWithOpts(ctx, p.to, &rpc.GetAccountInfoOpts{
		Commitment: rpc.CommitmentConfirmed, DataSlice: &rpc.DataSlice{Offset: new(uint64(0)), Length: new(uint64(0))},
	})
	switch {
	case errors.Is(err, rpc.ErrNotFound): // a new account
		return nil
	case err != nil:
		return nodeFailed(ctx, err)
	case info.Value.Owner != sol.SystemProgramID:
		return fault.New(fault.InvalidInput, "Ask the user for the recipient's wallet address.",
			"to: %s is a program, a token account or other data of %s, where SOL is usually lost", p.to, info.Value.Owner)
	default:
		return nil
	}
}

// deny adds a Solana Pay link with which the user can still pay. Such a link names no network, so only mainnet gets one.
func (w *Wallet) deny(p payment, err error) error {
	denial := fault.From(err)
	if w.network.name == mainnet {
		denial.Handoff = map[string]string{"url": fmt.Sprintf("solana:%s?amount=%s", p.to, abi.FormatAmount(lamports(p.amount), abi.Unit{Decimals: coin().Decimals}))}
	}
	return denial
}

func (w *Wallet) build(ctx context.Context, p payment) (*sol.Transaction, terms, error) {
	recent, err := w.node.GetLatestBlockhash(ctx, rpc.CommitmentConfirmed)
	if err != nil || recent == nil || recent.Value == nil {
		return nil, terms{}, nodeFailed(ctx, err)
	}
	transfer := system.NewTransferInstruction(p.amount, w.account, p.to).Build()
	data, err := transfer.Data()
	if err != nil {
		return nil, terms{}, err
	}
	// Equal payments under one blockhash would be one transaction, paid once. An unused account
	// that is derived from the key tells them apart.
	reference := sol.PublicKey(sha256.Sum256([]byte(w.Address() + " " + p.key)))
	instruction := sol.NewInstruction(sol.SystemProgramID, append(transfer.Accounts(), sol.Meta(reference)), data)
	tx, err := sol.NewTransaction([]sol.Instruction{instruction}, recent.Value.Blockhash, sol.TransactionPayer(w.account))
	if err != nil {
		return nil, terms{}, err
	}
	fee, err := w.node.GetFeeForMessage(ctx, tx.Message.ToBase64(), rpc.CommitmentConfirmed)
	if err != nil || fee == nil || fee.Value == nil {
		return nil, terms{}, nodeFailed(ctx, err)
	}
	return tx, terms{Version: termsVersion, Amount: p.amount, Fee: *fee.Value, Slot: recent.Context.Slot, LastHeight: recent.Value.LastValidBlockHeight}, nil
}

// simulate runs the transaction unsigned, so that the node cannot broadcast it.
func (w *Wallet) simulate(ctx context.Context, tx *sol.Transaction) (*prepare.Refusal, error) {
	unsigned := sol.Transaction{Signatures: make([]sol.Signature, 1), Message: tx.Message}
	result, err := w.node.SimulateTransactionWithOpts(ctx, &unsigned, &rpc.SimulateTransactionOpts{Commitment: rpc.CommitmentConfirmed})
	switch {
	case err != nil || result == nil || result.Value == nil:
		return nil, nodeFailed(ctx, err)
	case result.Value.Err == nil:
		return nil, nil
	}
	reason, _ := json.Marshal(result.Value.Err)
	return &prepare.Refusal{Code: prepare.WouldFail, Reason: "The node says " + text.Clean(string(reason), 200) +
		". The balance must cover amount and fee, and each account must be left with nothing or with enough for rent."}, nil
}

func (w *Wallet) sign(tx *sol.Transaction, p payment, t terms) (ledger.Tx, error) {
	signatures, err := tx.Sign(func(sol.PublicKey) *sol.PrivateKey { return new(w.key()) })
	if err != nil {
		return ledger.Tx{}, err
	}
	raw, rawErr := tx.MarshalBinary()
	detail, detailErr := json.Marshal(t)
	return ledger.Tx{Key: p.key, Hash: signatures[0].String(), Raw: raw, Status: ledger.Pending, Detail: detail}, cmp.Or(rawErr, detailErr)
}

func (w *Wallet) report(p payment, tx ledger.Tx) *wallet.Transferred {
	out := &wallet.Transferred{OK: true, Hash: tx.Hash, Status: prepare.Pending, Repeated: p.repeated, Explorer: w.network.explorer(tx.Hash)}
	switch tx.Status {
	case prepare.Mined:
		out.Status, out.HumanSummary = prepare.Mined, fmt.Sprintf("Sent %s.", p)
	case prepare.Failed:
		out.OK, out.Status, out.HumanSummary = false, prepare.Failed, fmt.Sprintf("Sending %s failed on chain; only the fee was paid.", p)
	case prepare.Lapsed:
		out.OK, out.Status = false, prepare.Failed
		out.HumanSummary = fmt.Sprintf("Sending %s expired before a block took it, and nothing was paid. To try again, use a new idempotencyKey.", p)
	case prepare.Unknown:
		out.HumanSummary = fmt.Sprintf("%s may have been sent, but this node no longer has those blocks. Look the hash up before paying again.", p)
	default:
		out.HumanSummary = fmt.Sprintf("Sending %s is not yet confirmed. Repeat the request with the same idempotencyKey to follow it; never with a new one.", p)
	}
	return out
}
