package fork

import (
	"math/big"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/core/vm/program"
	"github.com/ethereum/go-ethereum/params"
	"github.com/holiman/uint256"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// era is an Ethereum fork that changed execution.
type era int

const (
	frontier era = iota
	homestead
	tangerine
	spuriousDragon
	byzantium
	petersburg
	istanbul
	berlin
	london
	shanghai
	cancun
	prague
	osaka
	amsterdam
)

// The price of P-256 verification under RIP-7212, which rollups had before Osaka doubled it.
const rollupP256Gas = 3450

// ruleSet is how a chain executes at one block.
type ruleSet struct {
	era     era
	p256Gas uint64 // 0 where that precompile is missing
	// ownPrices is set where instructions cost other gas than on Ethereum, as on Polygon and Monad.
	ownPrices bool
}

// ruleProbe asks the node's own EVM which rules it follows. No table of fork dates stays true for
// every chain, and a development node may run any fork under any chain id.
type ruleProbe struct{ output hexutil.Bytes }

func (p *ruleProbe) request(block chain.BlockRef) chain.Request {
	return chain.OptionalRequest(&p.output, "eth_call", chain.CallArgs{From: readerAddress(), Data: ruleProbeCode()}, block)
}

// newOpcodes lists an instruction that each era brought, oldest first.
func newOpcodes() ([]vm.OpCode, []era) {
	return []vm.OpCode{vm.SHL, vm.CHAINID, vm.PUSH0, vm.TLOAD, vm.CLZ, vm.SLOTNUM},
		[]era{petersburg, istanbul, shanghai, cancun, osaka, amsterdam}
}

// The words that [ruleProbeCode] returns.
const (
	probedP256Gas  = iota // the gas of a warm call to that precompile's address
	probedNoBLS           // whether Prague's first BLS precompile is absent
	probedOpcodes         // how many of [newOpcodes] run
	probedP256Ends        // whether that call succeeds; Blast keeps something else there
	probedSlotGas         // the gas of a first SLOAD
	probedWords
)

// ruleProbeCode is creation code, which any node runs with no overrides.
var ruleProbeCode = sync.OnceValue(func() []byte {
	const size = probedWords * common.HashLength
	gas, p := uint256.NewInt(10_000), program.New()
	keep := func(word int) { p.Push(word * common.HashLength).Op(vm.MSTORE) }
	p.Call(gas, 0x100, 0, 0, 0, 0, 0)
	keep(probedP256Ends)
	p.Op(vm.GAS).Call(gas, 0x100, 0, 0, 0, 0, 0).Op(vm.POP, vm.GAS, vm.SWAP1, vm.SUB)
	keep(probedP256Gas)
	p.Call(gas, 0x0b, 0, 0, 0, 0, 0) // it fails on empty input
	keep(probedNoBLS)
	p.Op(vm.GAS).Push(1).Op(vm.SLOAD, vm.POP, vm.GAS, vm.SWAP1, vm.SUB).Push(vm.GasFastestStep+2*vm.GasQuickStep).Op(vm.SWAP1, vm.SUB)
	keep(probedSlotGas)
	opcodes, _ := newOpcodes()
	for i, op := range opcodes {
		// A child runs the instruction. Its failure burns most of the gas, so the first one ends the probe.
		p.Push([]byte{byte(vm.PUSH1), 0, byte(vm.DUP1), byte(op)})
		keep(probedWords)
		p.Push(4).Push(size + common.HashLength - 4).Push(0).Op(vm.CREATE)
		next := p.Size() + 9
		p.Op(vm.PUSH2).Append([]byte{byte(next >> 8), byte(next)}).Op(vm.JUMPI).Return(0, size).Op(vm.JUMPDEST)
		p.Push(i + 1)
		keep(probedOpcodes)
	}
	return p.Return(0, size).Bytes()
})

func (p *ruleProbe) word(i int) uint64 {
	return numberOf(common.Hash(p.output[i*common.HashLength:])).Uint64()
}

// rules combines the probe's answer with what the header shows and what is known of the chain.
func (p *ruleProbe) rules(c chain.Chain, h *chain.Header) ruleSet {
	shown := eraOfHeader(h)
	config := scheduleOf(c.ID)
	if config != nil && h.BaseFee == nil && h.Difficulty.Sign() > 0 {
		return ruleSet{era: eraOfSchedule(config, h)}
	}
	_, eras := newOpcodes()
	// A node that has a base fee but seems to lack every instruction has only refused the children.
	if len(p.output) != probedWords*common.HashLength || p.word(probedOpcodes) > uint64(len(eras)) ||
		(p.word(probedOpcodes) == 0 && h.BaseFee != nil) {
		if config != nil {
			shown = max(shown, eraOfSchedule(config, h))
		}
		if shown == prague && h.Time >= *params.MainnetChainConfig.OsakaTime {
			shown = osaka
		}
		return assumedRules(c, max(shown, berlin))
	}

	r := ruleSet{era: byzantium}
	if count := p.word(probedOpcodes); count > 0 {
		r.era = eras[count-1]
	}
	slotGas := p.word(probedSlotGas)
	switch hasBLS := p.word(probedNoBLS) == 0; {
	case r.era == cancun && hasBLS:
		r.era = prague
	case r.era == istanbul && h.BaseFee != nil:
		r.era = london
	case r.era == istanbul && slotGas >= params.ColdSloadCostEIP2929:
		r.era = berlin
	}
	r.ownPrices = r.era >= berlin && slotGas != params.ColdSloadCostEIP2929 && c.Family != chain.Ethereum
	switch callGas := p.word(probedP256Gas); {
	case p.word(probedP256Ends) == 0:
	case callGas > params.P256VerifyGas:
		r.p256Gas = params.P256VerifyGas
	case callGas > rollupP256Gas:
		r.p256Gas = rollupP256Gas
	}
	return r
}

func assumedRules(c chain.Chain, e era) ruleSet {
	switch {
	case e >= osaka:
		return ruleSet{era: e, p256Gas: params.P256VerifyGas}
	case e >= cancun && (c.Family == chain.OP || c.Family == chain.Arbitrum || c.Family == chain.Polygon):
		return ruleSet{era: e, p256Gas: rollupP256Gas}
	default:
		return ruleSet{era: e}
	}
}

func eraOfHeader(h *chain.Header) era {
	switch {
	case h.BlockAccessListHash != nil:
		return amsterdam
	case h.RequestsHash != nil:
		return prague
	case h.ExcessBlobGas != nil || h.L1BlockNumber != nil:
		return cancun
	case h.WithdrawalsRoot != nil:
		return shanghai
	case h.BaseFee != nil:
		return london
	default:
		return frontier
	}
}

func scheduleOf(chainID uint64) *params.ChainConfig {
	for _, config := range []*params.ChainConfig{params.MainnetChainConfig, params.SepoliaChainConfig, params.HoodiChainConfig} {
		if config.ChainID.Uint64() == chainID {
			return config
		}
	}
	return nil
}

func eraOfSchedule(config *params.ChainConfig, h *chain.Header) era {
	r := config.Rules(new(big.Int).SetUint64(h.Number), true, h.Time)
	e := frontier
	for _, active := range []bool{
		r.IsHomestead, r.IsEIP150, r.IsEIP158, r.IsByzantium, r.IsConstantinople, r.IsIstanbul, r.IsBerlin,
		r.IsLondon, r.IsShanghai, r.IsCancun, r.IsPrague, r.IsOsaka, r.IsAmsterdam,
	} {
		if !active {
			break
		}
		e++
	}
	return e
}

// config has every fork up to e active from the start.
func (e era) config(chainID uint64) *params.ChainConfig {
	block := func(since era) *big.Int {
		if e < since {
			return nil
		}
		return new(big.Int)
	}
	time := func(since era) *uint64 {
		if e < since {
			return nil
		}
		return new(uint64)
	}
	return &params.ChainConfig{
		ChainID:        new(big.Int).SetUint64(chainID),
		HomesteadBlock: block(homestead), EIP150Block: block(tangerine),
		EIP155Block: block(spuriousDragon), EIP158Block: block(spuriousDragon), EIP170Block: block(spuriousDragon),
		ByzantiumBlock: block(byzantium), ConstantinopleBlock: block(petersburg), PetersburgBlock: block(petersburg), IstanbulBlock: block(istanbul),
		BerlinBlock: block(berlin), LondonBlock: block(london), ShanghaiTime: time(shanghai), CancunTime: time(cancun),
		PragueTime: time(prague), OsakaTime: time(osaka), AmsterdamTime: time(amsterdam),
		BlobScheduleConfig: &params.BlobScheduleConfig{Cancun: params.DefaultCancunBlobConfig, Prague: params.DefaultPragueBlobConfig},
	}
}
