package bytecode

import (
	"strings"

	"github.com/chaintool-go/chaintool/internal/text"
)

// Behaviour is what a function's code shows it to do. Most of it says what can happen on some
// path, not what must; and the lack of a trait is no proof.
type Behaviour struct {
	// Callers lists who may call, when every path that succeeds checks the caller.
	Callers []string
	// Getter is set when the function only returns stored words; Constant, only constants.
	Getter, Constant bool
	// AlwaysReverts is set when no path succeeds.
	AlwaysReverts bool

	WritesStorage, CallsOut, SendsEther, Delegates, Creates, SelfDestructs bool

	// Emits lists the first topics of the events that it can emit, and Raises its custom errors.
	Emits  [][32]byte
	Raises [][4]byte
	// Messages lists its revert strings as the code has them: a stranger's text.
	Messages []string
}

func (r *routine) behaviour() Behaviour {
	can := func(e effect) bool { return r.effects&e != 0 }
	plain := !can(writes|callsStatic) && r.forks == 0 && !r.lost
	b := Behaviour{
		Getter: r.getter && plain, Constant: r.constant && plain && !can(reads), AlwaysReverts: !r.succeeds && !r.lost,
		WritesStorage: can(writesStorage), CallsOut: can(calls), SendsEther: can(sendsEther),
		Delegates: can(delegates), Creates: can(creates), SelfDestructs: can(destroys),
		Emits: r.emits, Messages: r.messages,
	}
	for _, selector := range r.raises {
		b.Raises = append(b.Raises, selectorBytes(selector))
	}
	if r.open || r.lost {
		return b
	}
	for _, c := range []struct {
		fact facts
		who  string
	}{
		{callerIsStored, "a stored address"},
		{callerIsFixed, "a fixed address"},
		{callerIsSelf, "the contract itself"},
		{callerIsListed, "an address marked in storage"},
		{callerIsNamed, "an address that another contract names"},
	} {
		if r.callers&c.fact != 0 {
			b.Callers = append(b.Callers, c.who)
		}
	}
	return b
}

// Notes puts the behaviour in short plain phrases, with revert strings quoted and cleaned. It
// leaves out Emits and Raises, which a caller can name.
func (b Behaviour) Notes() []string {
	const shownMessages, messageLength = 6, 80
	var notes []string
	if len(b.Callers) > 0 {
		notes = append(notes, "only "+strings.Join(b.Callers, " or ")+" may call it")
	}
	for _, n := range []struct {
		applies bool
		note    string
	}{
		{b.AlwaysReverts, "always reverts"},
		{b.Getter, "plain getter of stored data"},
		{b.Constant, "returns a constant"},
		{b.WritesStorage, "writes storage"},
		{b.CallsOut && !b.SendsEther, "calls other contracts"},
		{b.SendsEther, "can send ether"},
		{b.Delegates, "runs other code by delegatecall"},
		{b.Creates, "creates a contract"},
		{b.SelfDestructs, "can self-destruct"},
	} {
		if n.applies {
			notes = append(notes, n.note)
		}
	}
	if len(b.Messages) > 0 {
		var quoted []string
		for _, message := range b.Messages[:min(len(b.Messages), shownMessages)] {
			quoted = append(quoted, text.Quote(message, messageLength))
		}
		if len(b.Messages) > shownMessages {
			quoted = append(quoted, "and more")
		}
		notes = append(notes, "can revert with "+strings.Join(quoted, ", "))
	}
	return notes
}
