package fork

import (
	"cmp"
	"context"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/holiman/uint256"

	"github.com/chaintool-go/chaintool/evm/chain"
)

const (
	// blindSteps bounds how far one call runs on after reading unknown state, which can turn any
	// loop into an endless one.
	blindSteps = 300_000
	probeGas   = 2_000_000
	probeReads = 8
)

// step is a message with what only some transactions have.
type step struct {
	Message
	// price is what the GASPRICE opcode reads. It is charged to a mined transaction, and with prepaid
	// to a sender who can afford it.
	price   *big.Int
	prepaid bool
	mined   *chain.Transaction
	// dataFee is what a rollup took from the sender of a mined transaction besides our gas.
	dataFee *big.Int
}

// machine runs messages one after another on one state.
type machine struct {
	*view
	ctx      context.Context //nolint:containedctx // a machine lives for one call
	steering steering
	turn     *turn
	gasUsed  uint64
	// ran marks the instructions that were executed.
	ran [256]bool
	// usedOrigin is set once code has read or spent the balance of a transaction's sender.
	usedOrigin bool
	// undefined has the address of code that met an instruction which our rules lack, by instruction.
	undefined map[vm.OpCode]common.Address
}

func newMachine(ctx context.Context, env *environment, source func(key) fact, s steering, t *turn) *machine {
	return &machine{view: newView(env, source), ctx: ctx, steering: s, turn: t, undefined: map[vm.OpCode]common.Address{}}
}

// withEVM runs body on a fresh EVM.
func (m *machine) withEVM(price *big.Int, body func(*vm.EVM)) {
	block := m.env.block
	block.GetHash = m.blockHash
	hooks := new(tracing.Hooks)
	evm := vm.NewEVM(block, m.view, m.env.config, vm.Config{Tracer: hooks, NoBaseFee: true, EnablePreimageRecording: true})
	defer evm.Release()
	evm.SetPrecompiles(m.env.precompiles)
	evm.SetJumpDestCache(m.steering)
	defer context.AfterFunc(m.ctx, evm.Cancel)()

	steps, stepsBlind := 0, 0
	hooks.OnOpcode = func(pc uint64, op byte, _, _ uint64, scope tracing.OpContext, _ []byte, _ int, err error) {
		m.ran[op] = true
		switch vm.OpCode(op) {
		case vm.BALANCE:
			stack := scope.StackData()
			m.usedOrigin = m.usedOrigin || (len(stack) > 0 && stack[len(stack)-1].Bytes20() == evm.Origin)
		case vm.SELFBALANCE:
			m.usedOrigin = m.usedOrigin || scope.Address() == evm.Origin
		}
		if steps++; steps%4096 == 0 {
			m.turn.takeIfLong(m.ctx)
		}
		if !m.steered {
			return
		}
		if stepsBlind++; stepsBlind == blindSteps {
			evm.Cancel()
		}
		if vm.OpCode(op) == vm.JUMPI && err == nil {
			m.steering.steer(pc, scope)
		}
	}
	r := m.recorder
	tracesCalls := r != nil && r.written != nil
	hooks.OnEnter = func(depth int, op byte, from, to common.Address, input []byte, gas uint64, value *big.Int) {
		m.turn.takeIfLong(m.ctx)
		if depth == 0 {
			m.exactExistence = !m.env.rules.IsEIP158
			evm.GasPrice = toU256(price)
		} else if from == evm.Origin && vm.OpCode(op) != vm.DELEGATECALL && value != nil && value.Sign() > 0 {
			m.usedOrigin = true
		}
		if tracesCalls {
			if r.enter(vm.OpCode(op), from, to, input, gas, value); r.full() {
				evm.Cancel()
			}
		}
	}
	if tracesCalls {
		hooks.OnFault = func(_ uint64, op byte, _, _ uint64, scope tracing.OpContext, _ int, err error) {
			if _, ok := errors.AsType[*vm.ErrInvalidOpCode](err); ok && vm.OpCode(op) != vm.INVALID {
				m.undefined[vm.OpCode(op)] = scope.Address()
			}
		}
		hooks.OnExit = func(_ int, output []byte, gasUsed uint64, err error, failed bool) {
			r.exit(output, gasUsed, err, failed)
		}
	}
	body(evm)
}

func (m *machine) blockHash(number uint64) common.Hash {
	k := key{kind: kindBlockHash, slot: wordOf(number)}
	m.need(k)
	return m.base(k).word
}

func toU256(n *big.Int) *uint256.Int {
	u := new(uint256.Int)
	if n != nil {
		u.SetFromBig(n)
	}
	return u
}

// apply runs one transaction. One that no block could hold comes back as failed, with the reason.
// peakGas is its use before refunds.
func (m *machine) apply(s step) (tx Tx, peakGas uint64) {
	message := m.message(s)
	m.exactExistence = true // authorizations are priced by it, before the first frame
	snapshot := m.Snapshot()
	var outcome *core.ExecutionResult
	var invalid error
	m.withEVM(s.price, func(evm *vm.EVM) { outcome, invalid = core.ApplyMessage(evm, message, nil) })

	tx = Tx{Message: s.Message, Root: rootFrame(s.Message)}
	if invalid != nil {
		m.RevertToSnapshot(snapshot)
		if tx.Root.Error = invalid.Error(); errors.Is(invalid, core.ErrInsufficientFunds) {
			tx.Root.Error = "insufficient funds: the sender has less than the value"
		}
	} else {
		tx.Success, tx.GasUsed, tx.Output, peakGas = !outcome.Failed(), outcome.UsedGas, outcome.ReturnData, outcome.MaxUsedGas
	}
	if r := m.recorder; r != nil && m.ran[vm.SELFDESTRUCT] && !m.env.rules.IsAmsterdam {
		tx.Burned = m.burned(r.root)
	}
	m.Finalise(m.env.rules)
	m.gasUsed += peakGas
	if r := m.recorder; r != nil {
		tx.Root, tx.Reads = cmp.Or(r.root, tx.Root), r.reads
		tx.Root.Gas, tx.Root.GasUsed = message.GasLimit, tx.GasUsed
		dropFailedLogs(tx.Root, false)
		r.root, r.reads = nil, nil
	}
	return tx, peakGas
}

// applyUnwatched is [machine.apply] on the EVM's faster loop, which has no hooks. It cannot steer,
// so it gives up at the first unknown state. Only status and gas come back.
func (m *machine) applyUnwatched(s step) (tx Tx, done bool) {
	if m.steered || len(s.Authorizations) > 0 || !m.env.rules.IsEIP158 {
		return tx, false
	}
	m.turn.takeIfLong(m.ctx)
	snapshot := m.Snapshot()
	var outcome *core.ExecutionResult
	m.withEVM(s.price, func(evm *vm.EVM) {
		evm.Config.Tracer, m.onSteered, m.exactExistence = nil, evm.Cancel, false
		outcome, _ = core.ApplyMessage(evm, m.message(s), nil) // apply deals with an invalid one
	})
	if m.onSteered = nil; m.steered || outcome == nil {
		m.RevertToSnapshot(snapshot)
		return tx, false
	}
	m.Finalise(m.env.rules)
	m.gasUsed += outcome.MaxUsedGas
	return Tx{Success: !outcome.Failed(), GasUsed: outcome.UsedGas}, true
}

// burned finds what destroyed contracts sent to themselves, or were sent after their end.
func (m *machine) burned(root *Frame) map[common.Address]*big.Int {
	burned := map[common.Address]*big.Int{}
	root.Walk(func(f *Frame) bool {
		if f.Type == vm.SELFDESTRUCT.String() && m.HasSelfDestructed(f.From) {
			if burned[f.From] == nil {
				burned[f.From] = m.GetBalance(f.From).ToBig()
			}
			if f.To == f.From {
				burned[f.From].Add(burned[f.From], f.Value)
			}
		}
		return f.Error == ""
	})
	return burned
}

// message leaves a simulated sender free to have code, and no ether for gas.
func (m *machine) message(s step) *core.Message {
	free := new(uint256.Int)
	message := &core.Message{
		From: s.From, To: s.To, Data: s.Data, Value: toU256(s.Value), GasLimit: cmp.Or(s.Gas, m.env.gasCap()),
		GasPrice: free, GasFeeCap: free, GasTipCap: free,
	}
	if len(s.AccessList) > 0 {
		message.AccessList = s.AccessList
	}
	if len(s.Authorizations) > 0 {
		message.SetCodeAuthorizations = s.Authorizations
	}
	if s.mined != nil || (s.prepaid && m.affords(message, s.price)) {
		price := toU256(s.price)
		message.GasPrice, message.GasFeeCap, message.GasTipCap = price, price, price
	}
	if tx := s.mined; tx != nil {
		if len(tx.BlobHashes) > 0 {
			message.BlobHashes, message.BlobGasFeeCap = tx.BlobHashes, toU256(m.env.block.BlobBaseFee)
		}
		if tx.Type == chain.DepositTxType {
			m.AddBalance(tx.From, toU256(tx.Mint), tracing.BalanceChangeUnspecified)
		} else {
			m.assumeNonce(tx.From, tx.Nonce)
		}
		if fee := toU256(s.dataFee); !fee.IsZero() && m.GetBalance(tx.From).Gt(fee) {
			m.SubBalance(tx.From, fee, tracing.BalanceDecreaseGasBuy)
		}
	}
	return message.SkipNonceCheck().SkipEOACheck().SkipGasLimitCapCheck()
}

func (m *machine) affords(message *core.Message, price *big.Int) bool {
	cost := new(big.Int).SetUint64(message.GasLimit)
	cost.Mul(cost, price).Add(cost, message.Value.ToBig())
	return m.GetBalance(message.From).ToBig().Cmp(cost) >= 0
}

// rootFrame is the frame of a message of which nothing more is known.
func rootFrame(m Message) *Frame {
	frame := &Frame{Type: vm.CREATE.String(), From: m.From, Input: m.Data, Value: cmp.Or(m.Value, new(big.Int)), Gas: m.Gas}
	if m.To != nil {
		frame.Type, frame.To = vm.CALL.String(), *m.To
	}
	return frame
}

// beginProbes clears what the last transaction left: its access list and transient storage.
func (m *machine) beginProbes() {
	m.Prepare(m.env.rules, readerAddress(), m.env.block.Coinbase, nil, nil, nil)
}

// ask makes a read-only call, and reports whether it read only certain state.
func (m *machine) ask(p Probe, preimages map[common.Hash][]byte) (answer Answer, sure bool) {
	const maxOutput = 4096
	m.recorder = &recorder{readLimit: probeReads, preimages: preimages}
	doubted, snapshot := m.doubted, m.Snapshot()
	from := readerAddress()
	m.withEVM(nil, func(evm *vm.EVM) {
		evm.SetTxContext(vm.TxContext{Origin: from, GasPrice: new(uint256.Int)})
		budget := vm.NewGasBudget(probeGas, 0)
		output, left, err := evm.StaticCall(from, p.To, p.Data, budget)
		m.gasUsed += left.Used(budget)
		answer = Answer{OK: err == nil && len(output) <= maxOutput, OutOfGas: errors.Is(err, vm.ErrOutOfGas), Reads: m.recorder.reads}
		if len(output) <= maxOutput {
			answer.Output = output
		}
	})
	m.RevertToSnapshot(snapshot)
	return answer, m.doubted == doubted
}
