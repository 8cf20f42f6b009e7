package bytecode

// Behaviour is what a function's code shows it to do.
type Behaviour struct {
	// Emits lists the first topics of the events that the function can emit.
	Emits [][32]byte
}

// Notes puts the behaviour in short plain phrases. It leaves out Emits, which a caller can name.
func (b Behaviour) Notes() []string { return nil }
