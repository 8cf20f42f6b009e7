package bytecode

// mutability gives what the code shows. Where an author was free to choose, it gives the usual choice.
func (m *machine) mutability(fn *routine) string {
	// A function that returns nothing and writes nothing is a hook, unless it checks what it reads.
	checks := fn.effects&(callsStatic|readsStorage) != 0 && fn.callers == 0 && len(fn.messages)+len(fn.raises) > 0
	switch {
	case !fn.refusesEther:
		return "payable"
	case m.mayOnlyAsk(fn):
		return "view"
	case fn.effects&writes != 0,
		fn.succeeds && fn.returns == 0 && !checks,
		!fn.succeeds && (len(fn.outputs) == 0 || fn.effects&reads != 0):
		return "nonpayable"
	case fn.effects&(reads|readsImmutable) != 0, fn.lost:
		return "view"
	case fn.leftover && !m.vyper, len(fn.inputs) == 0 && (m.viaIR || m.vyper && (m.recentVyper() || m.version != nil)):
		return "view" // as is the getter that a compiler writes for a public constant
	}
	return "pure"
}

// mayOnlyAsk reports whether a function looks like a read although it calls out: solc reads with
// CALL before 0.5, and runs a linked library's reads with DELEGATECALL.
func (m *machine) mayOnlyAsk(fn *routine) bool {
	if len(fn.outputs) == 0 || fn.callers != 0 || fn.lost || len(fn.outputs) == 1 && m.settle(fn.outputs[0]).kind == boolean {
		return false
	}
	switch fn.effects & writes {
	case calls:
		return !m.staticCalls && m.compiler == "solc" && m.version == nil && !m.validates
	case delegates:
		return fn.effects&delegatesFreely == 0
	}
	return false
}
