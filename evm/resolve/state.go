package resolve

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// Only so much of a call's output is kept. A diamond's facets() takes 32 bytes a selector.
const (
	maxCallReply   = 8 << 10
	maxFacetsReply = 128 << 10
)

// The JSON-RPC methods that a question can use.
const (
	getCode    = "eth_getCode"
	getStorage = "eth_getStorageAt"
	ethCall    = "eth_call"
	// These two are an eth_call of [lookAhead], and only ever guesses.
	codeBehind  = "code behind"
	ownerBehind = "owner behind"
)

// question is one thing to ask a node.
type question struct {
	Method string
	To     common.Address
	From   common.Address `json:",omitzero"`
	Slot   common.Hash    `json:",omitzero"`
	Input  string         `json:",omitempty"` // hex
}

func codeOf(address common.Address) question { return question{Method: getCode, To: address} }

func slotOf(address common.Address, slot common.Hash) question {
	return question{Method: getStorage, To: address, Slot: slot}
}

func callOf(address common.Address, input []byte) question {
	return question{Method: ethCall, To: address, Input: hexutil.Encode(input)}
}

// answer is what the node said.
type answer struct {
	// Word is a slot's value or the hash of code; it is zero for no code.
	Word     common.Hash   `json:",omitzero"`
	Output   hexutil.Bytes `json:",omitempty"`
	Reverted bool          `json:",omitempty"`

	err error
}

func (a answer) same(b answer) bool {
	return a.Word == b.Word && a.Reverted == b.Reverted && bytes.Equal(a.Output, b.Output) && a.err == nil && b.err == nil
}

// state is what one resolution has learned from the node. A survey never waits for the node: it
// runs on what is known and notes what is not, the misses are fetched in one batch, and it runs again.
type state struct {
	answers map[question]answer
	codes   map[common.Hash][]byte
	// recall finds code by its hash.
	recall func(common.Hash) ([]byte, bool)
	// hashesFailed is set when the node did not run [codeHasher].
	hashesFailed bool

	// used, missing and guesses belong to the latest survey. Guesses ride along with the misses.
	used             []question
	noted            map[question]bool
	missing, guesses []question
}

func (r *Resolver) newState(ctx context.Context) *state {
	return &state{
		answers: map[question]answer{}, codes: map[common.Hash][]byte{{}: nil},
		recall: func(hash common.Hash) ([]byte, bool) { return r.codeByHash(ctx, hash) },
	}
}

func (s *state) restart() {
	s.used, s.missing, s.guesses, s.noted = nil, nil, nil, map[question]bool{}
}

// peek returns an answer without making the result depend on it.
func (s *state) peek(q question) (answer, bool) {
	a, known := s.answers[q]
	if _, loaded := s.codes[a.Word]; known && q.Method == getCode && !loaded {
		code, ok := s.recall(a.Word)
		if !ok {
			delete(s.answers, q)
			return answer{}, false
		}
		s.codes[a.Word] = code
	}
	return a, known
}

// need returns an answer on which the result depends, and notes it as missing if it is not known.
func (s *state) need(q question) (answer, bool) {
	a, known := s.peek(q)
	if !s.noted[q] {
		s.noted[q] = true
		s.used = append(s.used, q)
		if !known {
			s.missing = append(s.missing, q)
		}
	}
	return a, known
}

// addressFrom returns the address that a slot holds or a call returns, or zero.
func (s *state) addressFrom(q question) common.Address {
	a, _ := s.need(q)
	if q.Method == ethCall {
		return wordAddress(a.Output)
	}
	return wordAddress(a.Word[:])
}

// wordAddress returns the address in the first word of data, or zero if that is no address.
func wordAddress(data []byte) common.Address {
	if len(data) < 32 || [12]byte(data) != [12]byte{} {
		return common.Address{}
	}
	return common.Address(data[12:32])
}

// fetch answers questions in one batch. For accounts in byHash it asks only for the hash of their
// code, in a single call; those stay unanswered where the node cannot do that.
func (s *state) fetch(ctx context.Context, req request, questions []question, byHash []common.Address) error {
	type reply struct {
		data hexutil.Bytes
		word chain.Quantity
	}
	asked := map[question]bool{}
	questions = slices.DeleteFunc(slices.Clone(questions), func(q question) bool {
		_, known := s.answers[q]
		known, asked[q] = known || asked[q], true
		return known
	})
	replies := make([]reply, len(questions))
	requests := make([]chain.Request, len(questions), len(questions)+1)
	for i, q := range questions {
		switch q.Method {
		case getCode:
			requests[i] = chain.NewRequest(&replies[i].data, getCode, q.To, req.block)
		case getStorage:
			requests[i] = chain.NewRequest(&replies[i].word, getStorage, q.To, q.Slot, req.block)
		case codeBehind, ownerBehind:
			requests[i] = chain.OptionalRequest(&replies[i].data, ethCall, chain.CallArgs{Data: lookAhead(q)}, req.block)
		default:
			args := chain.CallArgs{From: q.From, To: &q.To, Data: common.FromHex(q.Input)}
			if q == askClock {
				args.To = nil
			}
			requests[i] = chain.NewRequest(&replies[i].data, ethCall, args, req.block)
		}
	}
	var hashes hexutil.Bytes
	if len(byHash) > 0 {
		requests = append(requests, chain.OptionalRequest(&hashes, ethCall, chain.CallArgs{Data: codeHasher(byHash)}, req.block))
	}
	// An outage is also in the Err of each call that it touched, and counts only if that call is needed.
	outage := req.client.Batch(ctx, requests)
	if outage != nil && !slices.ContainsFunc(requests, func(r chain.Request) bool { return r.Err == nil }) {
		return outage
	}
	for i, q := range questions {
		if q.Method != codeBehind && q.Method != ownerBehind {
			s.answers[q] = s.read(q, replies[i].data, replies[i].word.Word(), requests[i].Err)
		} else {
			s.answers[q] = answer{}
			s.takeAhead(q, replies[i].data)
		}
	}
	if len(hashes) == 32*(len(byHash)+1) {
		for i, address := range byHash {
			hash := common.Hash(hashes[32*(i+1):])
			if hash == types.EmptyCodeHash {
				hash = common.Hash{}
			}
			s.answers[codeOf(address)] = answer{Word: hash}
		}
	} else if len(byHash) > 0 {
		s.hashesFailed = true
	}
	return nil
}

func (s *state) read(q question, data []byte, word common.Hash, err error) answer {
	_, reverted := errors.AsType[*chain.RevertError](err)
	switch {
	case reverted && q.Method == ethCall:
		return answer{Reverted: true}
	case err != nil:
		return answer{err: err}
	case q.Method == getStorage:
		return answer{Word: word}
	case q.Method == ethCall:
		limit := maxCallReply
		if q == callOf(q.To, selFacets[:]) {
			limit = maxFacetsReply
		}
		return answer{Output: bytes.Clone(data[:min(len(data), limit)])}
	case len(data) == 0:
		return answer{}
	default:
		hash := crypto.Keccak256Hash(data)
		s.codes[hash] = data
		return answer{Word: hash}
	}
}
