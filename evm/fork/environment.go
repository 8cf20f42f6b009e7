package fork

import (
	"cmp"
	"maps"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/consensus/misc/eip1559"
	"github.com/ethereum/go-ethereum/consensus/misc/eip4844"
	"github.com/ethereum/go-ethereum/core"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/params"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// MaxGas is the most that one simulated call may use, on a chain that would allow more.
const MaxGas = 50_000_000

// These chains count gas in ways that no call can show.
const avalancheID, fujiID, blastID = 43114, 43113, 81457

// environment is the block that a run takes place in, and its rules.
type environment struct {
	chain  chain.Chain
	header chain.Header
	config *params.ChainConfig
	rules  params.Rules
	block  vm.BlockContext
	// ownPrices is set where our count of gas is not the chain's, and noRefunds where clearing a slot earns none.
	ownPrices, noRefunds bool

	precompiles         vm.PrecompiledContracts
	precompileAddresses []common.Address
}

func newEnvironment(c chain.Chain, h chain.Header, set ruleSet) *environment {
	if c.Family == chain.Other && h.L1BlockNumber != nil { // a chain that is built on Arbitrum's stack
		c.Family = chain.Arbitrum
	}
	env := &environment{chain: c, header: h, config: set.era.config(c.ID)}
	env.ownPrices = set.ownPrices || c.ID == blastID // which charges more for deep calls
	env.noRefunds = c.ID == avalancheID || c.ID == fujiID
	env.block = vm.BlockContext{
		CanTransfer: core.CanTransfer, Transfer: core.Transfer,
		Coinbase: h.Miner, GasLimit: h.GasLimit, BlockNumber: new(big.Int).SetUint64(h.Number), Time: h.Time,
		Difficulty: h.Difficulty, BaseFee: cmp.Or(h.BaseFee, new(big.Int)), BlobBaseFee: big.NewInt(1),
		CostPerStateByte: params.CostPerStateByte,
	}
	if h.L1BlockNumber != nil {
		env.block.BlockNumber.SetUint64(*h.L1BlockNumber)
	}
	if h.SlotNumber != nil {
		env.block.SlotNum = *h.SlotNumber
	}
	switch {
	case h.Difficulty.Sign() == 0 && set.era >= london:
		env.block.Random = &h.MixHash
	case set.era >= shanghai: // a chain that kept its difficulty, which the opcode still returns
		env.block.Random = new(common.BigToHash(h.Difficulty))
	}
	// The bound keeps a node's nonsense from stalling the exponential.
	if excess := h.ExcessBlobGas; excess != nil && *excess < 1<<30 && set.era >= cancun && c.Family == chain.Ethereum {
		config := scheduleOf(c.ID)
		if config == nil || !config.IsCancun(config.LondonBlock, h.Time) {
			config = env.config
		}
		env.block.BlobBaseFee = eip4844.CalcBlobFee(config, &types.Header{Time: h.Time, ExcessBlobGas: excess})
	}
	env.rules = env.config.Rules(env.block.BlockNumber, env.block.Random != nil, h.Time)

	env.precompiles = vm.ActivePrecompiledContracts(env.rules)
	p256 := common.BytesToAddress([]byte{1, 0})
	if delete(env.precompiles, p256); set.p256Gas != 0 {
		env.precompiles[p256] = repriced{vm.ActivePrecompiledContracts(params.Rules{IsOsaka: true})[p256], set.p256Gas}
	}
	env.precompileAddresses = slices.Collect(maps.Keys(env.precompiles))
	return env
}

type repriced struct {
	vm.PrecompiledContract
	gas uint64
}

func (p repriced) RequiredGas([]byte) uint64 { return p.gas }

// likeEthereum reports whether the chain is known to execute as go-ethereum does.
func (env *environment) likeEthereum() bool {
	return env.chain.Family == chain.Ethereum || env.chain.Family == chain.OP
}

// gasCap is the most gas that a transaction can be given.
func (env *environment) gasCap() uint64 {
	limit := min(cmp.Or(env.header.GasLimit, MaxGas), MaxGas)
	if env.rules.IsOsaka && !env.rules.IsAmsterdam && env.chain.Family != chain.Arbitrum {
		limit = min(limit, params.MaxTxGas)
	}
	return limit
}

// opening returns what the system writes before a block's first transaction (EIP-4788, EIP-2935).
func (env *environment) opening() facts {
	const ringSize = 8191
	h, written := env.header, facts{}
	set := func(contract common.Address, slot uint64, value common.Hash) {
		written[slotKey(contract, wordOf(slot))] = fact{word: value, certainty: certain}
	}
	if h.ParentBeaconRoot != nil {
		set(params.BeaconRootsAddress, h.Time%ringSize, wordOf(h.Time))
		set(params.BeaconRootsAddress, h.Time%ringSize+ringSize, *h.ParentBeaconRoot)
	}
	if h.RequestsHash != nil {
		set(params.HistoryStorageAddress, (h.Number-1)%ringSize, h.ParentHash)
	}
	written[key{kind: kindBlockHash, slot: wordOf(h.Number - 1)}] = fact{word: h.ParentHash, certainty: certain}
	return written
}

// nextHeader is the block after parent: the first candidate that is, or else a prediction.
// Development nodes keep clocks of their own, so their pending block beats our clock.
func nextHeader(c chain.Chain, parent chain.Header, candidates ...*chain.Header) chain.Header {
	next := parent
	next.Hash, next.ParentHash, next.Number, next.ParentBeaconRoot = common.Hash{}, parent.Hash, parent.Number+1, nil
	for _, h := range candidates {
		if h == nil || h.Number != next.Number || h.Time < parent.Time {
			continue
		}
		if h.Hash != (common.Hash{}) && h.ParentHash == parent.Hash && h.MixHash != (common.Hash{}) {
			return *h
		}
		next.Time, next.BaseFee = h.Time, cmp.Or(h.BaseFee, parent.BaseFee)
		return next
	}
	if parent.SlotNumber != nil {
		next.SlotNumber = new(*parent.SlotNumber + 1)
	}
	switch {
	case scheduleOf(c.ID) != nil:
		next.Time += 12
		if parent.BaseFee != nil && parent.GasLimit > 1 {
			next.BaseFee = eip1559.CalcBaseFee(london.config(c.ID), &types.Header{
				Number: new(big.Int), GasLimit: parent.GasLimit, GasUsed: parent.GasUsed, BaseFee: parent.BaseFee,
			})
		}
	case c.Family == chain.OP || c.Family == chain.Polygon:
		next.Time += 2
	default:
		next.Time++
	}
	return next
}
