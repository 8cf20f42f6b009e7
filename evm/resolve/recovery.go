package resolve

import (
	"bytes"
	"context"
	"encoding/gob"
	"slices"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/bytecode"
	"github.com/chaintool-go/chaintool/evm/signatures"
	"github.com/chaintool-go/chaintool/fault"
)

// maxNamedInNote bounds the events or errors that one behaviour note lists.
const maxNamedInNote = 6

// recovery is what the analyser finds in one piece of code, wherever that code is deployed.
type recovery struct {
	*bytecode.Result
	code []byte
	// refusal is why the code could not be analysed; the result is then empty.
	refusal error
	entries func() []Entry
}

// recover analyses code once, however many ask for it at the same time.
func (r *Resolver) recover(hash common.Hash, code []byte) *recovery {
	analyse, ok := r.recoveries.Get(hash)
	if !ok {
		analyse = sync.OnceValue(func() *recovery { return r.analyse(hash, code) })
		if earlier, found, _ := r.recoveries.PeekOrAdd(hash, analyse); found {
			analyse = earlier
		}
	}
	return analyse()
}

// analysis is a recovery as it is stored. It is in gob, since JSON would alter a revert string that is not UTF-8.
type analysis struct {
	Result *bytecode.Result
	Named  abi.ABI
}

func (r *Resolver) analyse(hash common.Hash, code []byte) *recovery {
	ctx, key := context.Background(), cacheKey("analysis", bytecode.Version, thisBuild(), hash)
	var a analysis
	var refusal error
	data, stored, _ := r.cache.store.Get(ctx, key)
	if stored = stored && gob.NewDecoder(bytes.NewReader(data)).Decode(&a) == nil && a.Result != nil; !stored {
		if a.Result, refusal = bytecode.Analyze(code); refusal != nil {
			a.Result = &bytecode.Result{}
		}
	}
	return &recovery{Result: a.Result, code: code, refusal: refusal, entries: sync.OnceValue(func() []Entry {
		// The search for names takes longer than the analysis, so it waits until they are wanted.
		if !stored {
			a.Named = signatures.Name(a.Result)
			var record bytes.Buffer
			if refusal == nil && gob.NewEncoder(&record).Encode(a) == nil {
				_ = r.cache.store.Set(ctx, key, record.Bytes(), keepLong)
			}
		}
		entries := make([]Entry, len(a.Named))
		for i, e := range a.Named {
			entries[i] = Entry{Entry: e, Confidence: Named, Source: SourceBytecode, Guessed: true}
			if isUnnamed(e) {
				entries[i].Confidence = Inferred
			}
		}
		return entries
	})}
}

// isUnnamed is false for a constructor, fallback or receive, which need no name.
func isUnnamed(e abi.Entry) bool { return e.Name == "" && len(e.ID) > 0 }

func (r *recovery) function(selector [4]byte) (bytecode.Function, bool) {
	i, ok := slices.BinarySearchFunc(r.Functions, selector, func(f bytecode.Function, s [4]byte) int {
		return slices.Compare(f.Selector[:], s[:])
	})
	if !ok {
		return bytecode.Function{}, false
	}
	return r.Functions[i], true
}

// has is false only when the code surely lacks the function: the analyser did not find it, and
// its selector is nowhere in the bytes.
func (r *recovery) has(selector [4]byte) bool {
	_, found := r.function(selector)
	return found || r.refusal != nil || mentions(r.code, selector)
}

// lacks counts the functions that an ABI declares, and those of them that the code does not have.
func (r *recovery) lacks(entries abi.ABI) (missing, declared int) {
	for _, e := range entries {
		if e.Kind == abi.Function {
			declared++
			if !r.has(e.Selector()) {
				missing++
			}
		}
	}
	return missing, declared
}

// fits reports whether an ABI can be that of this code.
func (r *recovery) fits(entries abi.ABI) bool {
	missing, declared := r.lacks(entries)
	// A transparent proxy declares no function, though its fallback tells selectors apart.
	return missing == 0 && (declared > 0 || len(r.Functions) == 0 || r.Fallback || r.Delegates)
}

func (r *recovery) doubts() []string {
	switch {
	case r.refusal != nil:
		return []string{"Its functions are unknown: " + fault.From(r.refusal).Message + ". A whole signature still works."}
	case r.Partial:
		return []string{"The analysis of its bytecode is partial, so functions may be missing or incomplete."}
	default:
		return nil
	}
}

// behaviour describes a function, with its events and errors under the names that c has for them.
func (r *recovery) behaviour(selector [4]byte, c *Contract) []string {
	f, _ := r.function(selector)
	var events, errors []string
	for _, topic := range f.Behaviour.Emits {
		label := hexutil.Encode(topic[:4]) + "…"
		for topics := 1; topics <= 4; topics++ {
			if e, ok := c.Event(topic, topics); ok && e.Name != "" {
				label = e.Name
			}
		}
		events = append(events, label)
	}
	for _, raised := range f.Behaviour.Raises {
		label := hexutil.Encode(raised[:])
		if e, ok := c.Error(raised); ok {
			label = e.Label()
		}
		errors = append(errors, label)
	}
	return slices.Concat(f.Behaviour.Notes(), listNote("emits ", events), listNote("can raise ", errors))
}

func listNote(verb string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	if len(names) > maxNamedInNote {
		names = append(names[:maxNamedInNote], "and more")
	}
	return []string{verb + strings.Join(names, ", ")}
}
