package abi

import "sync"

// MustParse is [ParseSignature] for signatures written in source code. It panics on a bad one.
func MustParse(signature string) Entry {
	e, err := ParseSignature(signature)
	if err != nil {
		panic(err)
	}
	return e
}

// Lazy is [MustParse] for a package-level variable: it parses on first use, not at start-up.
func Lazy(signature string) func() Entry {
	return sync.OnceValue(func() Entry { return MustParse(signature) })
}

// MustPack encodes a call whose signature and Go types are fixed in source code. It panics if they disagree.
func MustPack(signature string, values ...any) []byte {
	data, err := MustParse(signature).Pack(values...)
	if err != nil {
		panic(err)
	}
	return data
}
