package bytecode

import (
	"cmp"
	"slices"
)

// own is the type that a variable's own uses show.
func (v *variable) own() word {
	switch {
	case v.word.known():
		return v.word
	case v.uses&(signedUse|unsignedUse) == signedUse:
		return word{signed, 32}
	case v.uses&digest != 0 && (v.uses&numeric == 0 || v.uses&inStorage == 0):
		return word{fixedBytes, 32}
	case v.uses&(numeric|compared) != 0:
		return word{unsigned, 32}
	case v.uses&bitwise != 0:
		return word{fixedBytes, 32}
	}
	return word{}
}

// propagate gives each variable without evidence the type of the nearest one that has some.
func (m *machine) propagate() {
	if m.leavesSelectorUnmasked() {
		m.lateCleaning = 1
	}
	for i := range m.variables.used {
		v := m.variables.at(i)
		// Any word may be tested for zero, which looks like the cleaning of a bool.
		if m.lateCleaning > 0 && !v.word.known() && (v.late.kind != boolean || v.uses&(multiplied|key) == 0) {
			v.word = v.late
		}
		v.word, v.linked = v.own(), v.uses
		if m.vyper && !v.word.known() && v.uses&(inStorage|toByte) == inStorage|toByte {
			v.word = word{boolean, 1}
		}
		if m.lateCleaning > 0 && !v.word.known() && v.uses&toAddress != 0 {
			v.word = word{address, 20} // the oldest solc stores an address as it comes, and cleans it on reading
		}
	}
	for _, link := range m.links {
		if a, b := link[0].family(), link[1].family(); a != b {
			a.kin = b
		}
	}
	for i := range m.variables.used {
		v := m.variables.at(i)
		if v.holds != nil {
			v.held = v.holds.uses
		}
		v.family().held |= v.held
	}
	for round, changed := 0, true; changed && round < 12; round++ {
		changed = false
		for _, link := range m.links {
			if all := link[0].linked | link[1].linked; all != link[0].linked&link[1].linked {
				link[0].linked, link[1].linked, changed = all, all, true
			}
			for i, to := range link {
				if from := link[1-i]; from.word.known() && !to.word.known() && (!to.vote.known() || from.word.kind == unsigned) {
					to.vote, changed = from.word, true
				}
			}
		}
		for _, link := range m.links {
			for _, v := range link {
				if !v.word.known() {
					v.word = v.vote
				}
			}
		}
	}
}

// settle decides the type of a word once the whole contract is explored.
func (m *machine) settle(t typ) word {
	v := t.from
	if v == nil {
		return cmp.Or(t.word, t.guess)
	}
	argument := v.slot != nil
	switch {
	case t.word.kind == address && argument && v.uses&multiplied != 0 && !m.vyper:
		return word{unsigned, 20}
	case t.word.known():
		return t.word
	case v.word.bytes == 32:
		return v.word
	case v.word.known() && (m.vyper && !argument || m.lateCleaning > 0 && argument):
		return v.word // these compilers leave narrow words as they are here
	case v.word.kind == signed || v.word.kind == fixedBytes || v.word.kind == unsigned:
		return word{v.word.kind, 32}
	case m.vyper && v.uses&fixedSlot != 0 && v.linked&(equated|hashed) != 0:
		return word{fixedBytes, 32} // a setting that is only compared or hashed
	case m.vyper, !argument && t.guess.known():
		return t.guess
	case v.word.kind == address && argument:
		return word{fixedBytes, 32} // as an address on another chain is passed
	case v.word.known():
		return t.guess
	}
	return cmp.Or(v.family().chosen, guessByUse(v.linked, t.guess))
}

// guessByUse chooses for a word that nothing linked to it computes with. A key, or a word that is
// only compared, is more often a hash than a number.
func guessByUse(linked uses, otherwise word) word {
	hash, number := word{fixedBytes, 32}, word{unsigned, 32}
	switch {
	case linked&ordered != 0:
		return number
	case linked&key != 0 && linked&(passed|emitted|topic) == passed:
		return otherwise // as the id of another contract's token is
	case linked&(key|equated) != 0:
		return hash
	}
	return otherwise
}

// guessData takes the byte strings that a function returns for bytes and not text, if it changes
// state or takes bytes.
func (m *machine) guessData(fn *routine) {
	takesData := slices.ContainsFunc(fn.inputs, func(t typ) bool { return t.form == byteString && !m.isText(t) })
	var guess func([]typ)
	guess = func(types []typ) {
		for i := range types {
			if guess(types[i].parts); types[i].form == byteString {
				types[i].guess = word{fixedBytes, 32}
			}
		}
	}
	if takesData || fn.effects&writes != 0 {
		guess(fn.outputs)
	}
}

// isText decides between string and bytes.
func (m *machine) isText(t typ) bool {
	if t.from == nil || t.from.slot == nil {
		return t.guess.kind != fixedBytes
	}
	return t.from.uses&(doubled|textual) != 0
}

// usedTerms notes a use of the data whose lengths add up to size. Only a call's whole input is its
// payload: a length that was rounded belongs to one of its arguments.
func (m *machine) usedTerms(size *value, how uses) {
	for _, t := range m.terms(size, nil) {
		if length := t.value; t.times > 0 && length.op == opAnd && how != payload {
			m.used(length.a.withoutOffset(), how)
		} else if t.times > 0 {
			m.used(length, how)
		}
	}
}
