package fork

import (
	"bytes"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// fetch is the requests for some state, and what to do with each answer.
type fetch struct {
	session   *session
	block     chain.BlockRef
	certainty certainty

	requests []chain.Request
	// handlers[i] stores the answer to requests[i]. For a bulk read it reports whether that made sense.
	handlers []func() bool
	getters  int
}

func (s *session) newFetch(keys []key, block chain.BlockRef, c certainty) *fetch {
	f := &fetch{session: s, block: block, certainty: c}
	var accounts, slots []key
	for _, k := range keys {
		switch {
		case s.bulk == bulkRefused || k.kind == kindNonce || k.kind == kindBlockHash:
			f.get(k)
		case k.kind == kindSlot:
			slots = append(slots, k)
		default:
			accounts = append(accounts, k)
		}
	}
	f.readAccounts(accounts)
	f.readSlots(slots)
	return f
}

func (f *fetch) add(request chain.Request, handler func() bool) {
	f.requests, f.handlers = append(f.requests, request), append(f.handlers, handler)
}

// get asks for one key with the plain getter that every node has.
func (f *fetch) get(k key) {
	f.getters++
	var number chain.Quantity
	var request chain.Request
	read := func() fact { return fact{word: number.Word()} }
	switch k.kind {
	case kindBalance:
		request = chain.NewRequest(&number, "eth_getBalance", k.address, f.block)
	case kindNonce:
		request = chain.NewRequest(&number, "eth_getTransactionCount", k.address, f.block)
	case kindSlot:
		request = chain.NewRequest(&number, "eth_getStorageAt", k.address, k.slot, f.block)
	case kindCode:
		var code hexutil.Bytes
		request = chain.NewRequest(&code, "eth_getCode", k.address, f.block)
		read = func() fact { return codeFact(code, f.certainty) }
	case kindBlockHash:
		var header chain.Header
		request = chain.HeaderRequest(&header, chain.AtNumber(numberOf(k.slot).Uint64()))
		read = func() fact { return fact{word: header.Hash} }
	}
	f.add(request, func() bool {
		f.store(k, read())
		return true
	})
}

func (f *fetch) store(k key, value fact) {
	s := f.session
	value.certainty, value.recalled = f.certainty, false
	previous := s.known[k]
	if previous.certainty == certain {
		return
	}
	s.known[k] = value
	if previous.certainty == unknown || previous.word != value.word {
		s.codeBytes += len(value.code)
		s.follow(k, value)
	}
}

// collect stores the answers in requests, which begins with f.requests. The fetch is incomplete
// if a bulk read failed; the session then turns to plain getters.
func (f *fetch) collect(requests []chain.Request) (complete bool, err error) {
	s := f.session
	complete = true
	for i, handler := range f.handlers {
		request := requests[i]
		switch isBulk := request.Method == "eth_call"; {
		case request.Err == nil && handler():
			if isBulk && s.bulk == bulkUntried {
				s.bulk = bulkWorks
			}
		case !isBulk:
			return false, request.Err
		default:
			complete, s.bulk = false, bulkRefused
			if request.Err == nil || chain.Unsupported(request.Err) || chain.Rejected(request.Err) {
				if c, ok := s.client.Known(); ok {
					s.cache.refuseBulk(c.ID)
				}
			}
		}
	}
	return complete, nil
}

// prestate is the answer of geth's prestateTracer: every account and slot that a call touched.
type prestate map[common.Address]struct {
	Balance, Nonce *chain.Quantity
	Code           chain.Bytes
	Storage        map[common.Hash]common.Hash
}

// facts lists the prestate. The tracer leaves out zero nonces and empty code.
func (p prestate) facts(c certainty, withCode bool) facts {
	all := facts{}
	for address, account := range p {
		all[balanceKey(address)] = fact{word: account.Balance.Word(), certainty: c}
		all[nonceKey(address)] = fact{word: account.Nonce.Word(), certainty: c}
		if withCode {
			all[codeKey(address)] = codeFact(account.Code, c)
		}
		for slot, value := range account.Storage {
			all[slotKey(address, slot)] = fact{word: value, certainty: c}
		}
	}
	return all
}

// covers reports whether the run, and the probes that changed, used only slots of the prestate. Any
// other comes from the block before and may be stale: a rebasing token's index, or what a client
// leaves out, such as the reads of a call that reverted.
func (p prestate) covers(run *attempt) bool {
	isOutside := func(read SlotRead) bool {
		_, inside := p[read.Address].Storage[read.Slot]
		return !inside && !run.after.created[read.Address]
	}
	if slices.ContainsFunc(run.result.Txs[0].Reads, isOutside) ||
		slices.ContainsFunc(run.result.Storage, func(c SlotChange) bool { return isOutside(SlotRead{Address: c.Address, Slot: c.Slot}) }) {
		return false
	}
	for _, a := range run.result.Answers {
		if a.Before.OK && a.After.OK && !bytes.Equal(a.Before.Output, a.After.Output) && slices.ContainsFunc(a.After.Reads, isOutside) {
			return false
		}
	}
	return true
}
