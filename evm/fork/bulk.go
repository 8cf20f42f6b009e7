package fork

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/core/vm/program"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// Where a node allows state overrides, one eth_call reads much state: it runs a program of ours
// that returns balances and code, or that calls contracts whose code is replaced by a loop of
// SLOADs. Each answer is checked, so a node that ignores overrides is found out.

type bulkSupport int

const (
	bulkUntried bulkSupport = iota
	bulkWorks
	bulkRefused
)

// The sizes keep each call under 5 million gas and its program under the limit on code size.
const (
	accountsPerCall = 200
	codesPerCall    = 32
	slotsPerCall    = 1500
)

// readerAddress holds our programs and makes our probes. Nobody has its key.
func readerAddress() common.Address { return common.BytesToAddress([]byte("chaintool.state.read")) }

type codeOverride struct {
	Code hexutil.Bytes `json:"code"`
}

func (f *fetch) call(p *program.Program, input []byte, overrides map[common.Address]codeOverride, handle func([]byte) bool) {
	reader := readerAddress()
	overrides[reader] = codeOverride{p.Bytes()}
	var output hexutil.Bytes
	request := chain.NewRequest(&output, "eth_call", chain.CallArgs{To: &reader, Data: input}, f.block, overrides)
	request.Optional = f.session.bulk == bulkUntried
	f.add(request, func() bool { return handle(output) })
}

type accountRead struct {
	address  common.Address
	withCode bool
}

// readAccounts reads balances and code hashes, and the code itself where there is no guess at it.
func (f *fetch) readAccounts(keys []key) {
	var reads []accountRead
	index := map[common.Address]int{}
	for _, k := range keys {
		i, seen := index[k.address]
		if !seen {
			i, index[k.address] = len(reads), len(reads)
			reads = append(reads, accountRead{address: k.address})
		}
		if k.kind == kindCode && f.session.recall(k).certainty == unknown {
			reads[i].withCode = true
		}
	}
	for len(reads) > 0 {
		n := 0
		for codes := 0; n < min(len(reads), accountsPerCall) && codes < codesPerCall; n++ {
			if reads[n].withCode {
				codes++
			}
		}
		f.readSomeAccounts(reads[:n])
		reads = reads[n:]
	}
}

// readSomeAccounts returns balance, code hash and code size for each account, then the codes.
func (f *fetch) readSomeAccounts(reads []accountRead) {
	const row = 3 * common.HashLength
	p := program.New().Push(len(reads) * row) // the stack holds where the next code goes
	for i, r := range reads {
		p.Push(r.address)
		for j, op := range []vm.OpCode{vm.BALANCE, vm.EXTCODEHASH, vm.EXTCODESIZE} {
			p.Op(vm.DUP1, op).Push(i*row + j*common.HashLength).Op(vm.MSTORE)
		}
		if r.withCode {
			p.Op(vm.DUP1, vm.EXTCODESIZE, vm.DUP1).Push(0).Op(vm.DUP5, vm.DUP5, vm.EXTCODECOPY, vm.SWAP1, vm.POP, vm.ADD)
		} else {
			p.Op(vm.POP)
		}
	}
	p.Push(0).Op(vm.RETURN)

	f.call(p, nil, map[common.Address]codeOverride{}, func(output []byte) bool {
		if len(output) < len(reads)*row {
			return false
		}
		codes, read := output[len(reads)*row:], facts{}
		for i, r := range reads {
			word := func(j int) common.Hash { return common.Hash(output[i*row+j*common.HashLength:]) }
			balance, hash, size := word(0), word(1), numberOf(word(2)).Uint64()
			read[balanceKey(r.address)] = fact{word: balance}
			if hash == (common.Hash{}) { // the account is empty
				read[nonceKey(r.address)], hash = fact{}, types.EmptyCodeHash
			}
			code := f.session.recall(codeKey(r.address))
			switch {
			case size == 0:
				code = codeFact(nil, f.certainty)
			case r.withCode && size <= uint64(len(codes)):
				code, codes = codeFact(slices.Clone(codes[:size]), f.certainty), codes[size:]
			}
			switch {
			case code.word == hash:
				read[codeKey(r.address)] = code
			case r.withCode || size == 0:
				return false
			case code.certainty == guessed:
				f.session.known[codeKey(r.address)] = fact{} // the next round fetches the new code
			}
		}
		if len(codes) > 0 {
			return false
		}
		for k, value := range read {
			f.store(k, value)
		}
		return true
	})
}

// slotLoop returns the value of each slot in its calldata.
func slotLoop() []byte {
	p, loop := program.New().Push(0).Jumpdest()
	p.Op(vm.DUP1, vm.CALLDATALOAD, vm.SLOAD, vm.DUP2, vm.MSTORE).Push(32).Op(vm.ADD)
	p.Op(vm.DUP1, vm.CALLDATASIZE, vm.GT).Push(loop).Op(vm.JUMPI)
	return p.Push(0).Op(vm.RETURN).Bytes()
}

func (f *fetch) readSlots(keys []key) {
	slices.SortStableFunc(keys, func(a, b key) int { return a.address.Cmp(b.address) })
	for len(keys) > 0 {
		var groups [][]key
		for total := 0; len(keys) > 0 && total < slotsPerCall && len(groups) < accountsPerCall; {
			n := 1
			for n < len(keys) && total+n < slotsPerCall && keys[n].address == keys[0].address {
				n++
			}
			groups, keys, total = append(groups, keys[:n]), keys[n:], total+n
		}
		f.readSomeSlots(groups)
	}
}

// readSomeSlots returns the value of each slot, then 1 if every contract answered in full.
func (f *fetch) readSomeSlots(groups [][]key) {
	var input []byte
	overrides, loop := map[common.Address]codeOverride{}, codeOverride{slotLoop()}
	p := program.New().Op(vm.CALLDATASIZE).Push(0).Push(0).Op(vm.CALLDATACOPY).Push(1)
	for _, group := range groups {
		address, at, size := group[0].address, len(input), len(group)*common.HashLength
		overrides[address] = loop
		p.StaticCall(nil, address, at, size, at, size).Op(vm.AND, vm.RETURNDATASIZE).Push(size).Op(vm.EQ, vm.AND)
		for _, k := range group {
			input = append(input, k.slot[:]...)
		}
	}
	p.Push(len(input)).Op(vm.MSTORE).Return(0, len(input)+common.HashLength)

	f.call(p, input, overrides, func(output []byte) bool {
		if len(output) != len(input)+common.HashLength || common.Hash(output[len(input):]) != wordOf(1) {
			return false
		}
		for i, k := range slices.Concat(groups...) {
			f.store(k, fact{word: common.Hash(output[i*common.HashLength:])})
		}
		return true
	})
}
