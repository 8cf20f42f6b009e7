package fork

import (
	"bytes"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/state"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/params"
	"github.com/holiman/uint256"
)

// view is the EVM's state. go-ethereum's StateDB does the work, over whatever is known; the
// methods here note each piece that the run depends on and that is not yet certain.
type view struct {
	*state.StateDB
	env    *environment
	source func(key) fact

	// doubts holds the value assumed for each uncertain key; order lists them as they were met.
	doubts map[key]fact
	order  []key
	// doubted counts reads of uncertain state, repeats included.
	doubted int
	// steered is set once wholly unknown state was read: nothing that follows is a result.
	steered bool
	// onSteered, if not nil, is called at that moment.
	onSteered func()

	created  map[common.Address]bool
	recoded  map[common.Address]bool
	nonceSet map[common.Address]bool
	// exactExistence is set where gas depends on whether an account exists.
	exactExistence bool

	recorder *recorder // nil while nothing is recorded
}

// noTrie stands in for the database of a state that is never committed.
type noTrie struct{ state.Database }

func (noTrie) Type() state.DatabaseType { return state.TypeMPT }

func newView(env *environment, source func(key) fact) *view {
	v := &view{
		env: env, source: source,
		doubts: map[key]fact{}, created: map[common.Address]bool{},
		recoded: map[common.Address]bool{}, nonceSet: map[common.Address]bool{},
	}
	v.StateDB, _ = state.NewWithReader(types.EmptyRootHash, noTrie{}, reader{v}) // it never fails
	return v
}

// base returns state as it was before the run.
func (v *view) base(k key) fact {
	if k.kind == kindCode && v.env.precompiles[k.address] != nil {
		return codeFact(nil, certain)
	}
	if k.kind == kindSlot && v.created[k.address] {
		return fact{certainty: certain}
	}
	f := v.source(k)
	if f.certainty == unknown {
		switch k.kind {
		case kindCode:
			f.word = types.EmptyCodeHash
		case kindBalance:
			f.word[16] = 1 // rich enough for any transfer to go through
		}
	}
	return f
}

// need notes that the run depends on k, and reports whether k is wholly unknown.
func (v *view) need(k key) (blind bool) {
	f := v.base(k)
	if f.certainty == certain {
		return false
	}
	v.doubted++
	if _, seen := v.doubts[k]; !seen {
		v.doubts[k] = f
		v.order = append(v.order, k)
	}
	if f.certainty == unknown && k.kind != kindNonce {
		if v.steered = true; v.onSteered != nil {
			v.onSteered()
		}
	}
	return f.certainty == unknown
}

func (v *view) GetBalance(a common.Address) *uint256.Int {
	v.need(balanceKey(a))
	return v.StateDB.GetBalance(a)
}

func (v *view) GetNonce(a common.Address) uint64 {
	if !v.nonceSet[a] {
		v.need(nonceKey(a))
	}
	return v.StateDB.GetNonce(a)
}

// assumeNonce gives a mined transaction's sender the nonce that it must have had.
func (v *view) assumeNonce(a common.Address, nonce uint64) {
	v.nonceSet[a] = true
	v.SetNonce(a, nonce, tracing.NonceChangeUnspecified)
}

// standInCode runs in place of unknown code. It returns eight words of 1, which pass for true,
// for amounts and for most tuples, so that the caller goes on and shows what else it needs.
const standInCode = "\x60\x01\x80\x59\x52\x80\x59\x52\x80\x59\x52\x80\x59\x52\x80\x59\x52\x80\x59\x52\x80\x59\x52\x59\x52\x59\x60\x00\xf3"

func (v *view) GetCode(a common.Address) []byte {
	if v.need(codeKey(a)) && !v.created[a] {
		return []byte(standInCode)
	}
	return v.StateDB.GetCode(a)
}

func (v *view) SetCode(a common.Address, code []byte, reason tracing.CodeChangeReason) []byte {
	v.recoded[a] = true
	return v.StateDB.SetCode(a, code, reason)
}

// finalCode avoids the StateDB where it can, since that may have loaded the account on a guess
// which the run did not depend on.
func (v *view) finalCode(a common.Address) []byte {
	if v.recoded[a] {
		return v.StateDB.GetCode(a)
	}
	return v.base(codeKey(a)).code
}

func (v *view) GetCodeSize(a common.Address) int { return len(v.GetCode(a)) }

func (v *view) GetCodeHash(a common.Address) common.Hash {
	v.need(codeKey(a))
	return v.StateDB.GetCodeHash(a)
}

// Empty reads no more of the account than it takes to tell.
func (v *view) Empty(a common.Address) bool {
	return len(v.GetCode(a)) == 0 && v.GetBalance(a).IsZero() && v.GetNonce(a) == 0
}

func (v *view) Exist(a common.Address) bool {
	if v.exactExistence && !v.Empty(a) {
		return true
	}
	return v.need(codeKey(a)) || v.StateDB.Exist(a)
}

func (v *view) CreateContract(a common.Address) {
	if !v.StateDB.Exist(a) {
		v.CreateAccount(a)
	}
	v.created[a] = true
	v.StateDB.CreateContract(a)
}

func (v *view) GetState(a common.Address, slot common.Hash) common.Hash {
	v.need(slotKey(a, slot))
	value := v.StateDB.GetState(a, slot)
	v.recorder.read(a, slot, value)
	return value
}

func (v *view) GetStateAndCommittedState(a common.Address, slot common.Hash) (common.Hash, common.Hash) {
	v.need(slotKey(a, slot))
	return v.StateDB.GetStateAndCommittedState(a, slot)
}

func (v *view) SetState(a common.Address, slot, value common.Hash) common.Hash {
	v.need(slotKey(a, slot))
	before := v.StateDB.SetState(a, slot, value)
	v.recorder.write(a, slot, before)
	return before
}

func (v *view) GetRefund() uint64 {
	if v.env.noRefunds {
		return 0
	}
	return v.StateDB.GetRefund()
}

func (v *view) AddLog(log *types.Log) { v.recorder.log(log) }

func (v *view) AddPreimage(hash common.Hash, data []byte) { v.recorder.preimage(hash, data) }

// Prepare warms the chain's own precompiles, which may be more than Ethereum's.
func (v *view) Prepare(rules params.Rules, from, coinbase common.Address, to *common.Address, _ []common.Address, list types.AccessList) {
	v.StateDB.Prepare(rules, from, coinbase, to, v.env.precompileAddresses, list)
}

var _ vm.StateDB = (*view)(nil)

// reader feeds the StateDB.
type reader struct{ *view }

func (r reader) Account(a common.Address) (*types.StateAccount, error) {
	code := r.base(codeKey(a))
	account := &types.StateAccount{
		Nonce: numberOf(r.base(nonceKey(a)).word).Uint64(), Balance: numberOf(r.base(balanceKey(a)).word),
		Root: types.EmptyRootHash, CodeHash: bytes.Clone(code.word[:]),
	}
	// Before EIP-158 an empty account could exist, which no getter shows. Precompiles did.
	existsEmpty := !r.env.rules.IsEIP158 && r.env.precompiles[a] != nil
	if account.Nonce == 0 && account.Balance.IsZero() && len(code.code) == 0 && !existsEmpty {
		return nil, nil //nolint:nilnil // the interface's word for no account
	}
	return account, nil
}

func (r reader) Storage(a common.Address, slot common.Hash) (common.Hash, error) {
	return r.base(slotKey(a, slot)).word, nil
}

func (r reader) Has(a common.Address, hash common.Hash) bool { return r.CodeSize(a, hash) > 0 }

func (r reader) Code(a common.Address, _ common.Hash) []byte { return r.base(codeKey(a)).code }

func (r reader) CodeSize(a common.Address, hash common.Hash) int { return len(r.Code(a, hash)) }
