package bytecode

const arenaChunk = 1024

// arena hands out items that keep their address and are reused, not collected.
type arena[T any] struct {
	chunks []*[arenaChunk]T
	// used counts the items handed out. Lowering it frees the latest ones.
	used uint
	// limit is the number of items beyond which fuel is drained, to end the work at hand.
	limit uint
	fuel  *int
}

func (a *arena[T]) bound(limit uint, fuel *int) { a.limit, a.fuel = limit, fuel }

// next returns an item that may hold old content.
func (a *arena[T]) next() *T {
	if a.used == uint(len(a.chunks))*arenaChunk {
		a.chunks = append(a.chunks, new([arenaChunk]T))
	}
	item := a.at(a.used)
	if a.used++; a.used > a.limit {
		*a.fuel = 0
	}
	return item
}

func (a *arena[T]) at(i uint) *T { return &a.chunks[i/arenaChunk][i%arenaChunk] }
