package bytecode

const arenaChunk = 1024

// arena hands out items that keep their address and are reused, not collected.
type arena[T any] struct {
	chunks []*[arenaChunk]T
	// used counts the items handed out. Lowering it frees the latest ones.
	used uint
}

// next returns an item that may hold old content.
func (a *arena[T]) next() *T {
	if a.used == uint(len(a.chunks))*arenaChunk {
		a.chunks = append(a.chunks, new([arenaChunk]T))
	}
	item := a.at(a.used)
	a.used++
	return item
}

func (a *arena[T]) at(i uint) *T { return &a.chunks[i/arenaChunk][i%arenaChunk] }
