package fork

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// Options adjusts a run. The zero value predicts the next block.
type Options struct {
	// Block is the state to start from. The messages run as the first of the block after it.
	Block     chain.BlockRef
	Overrides map[common.Address]Override
	// Time replaces the block's timestamp, unless it is 0. Later adds seconds to it.
	Time, Later uint64
	// EstimateGas fills in [Tx.GasLimit].
	EstimateGas bool
	// RecordReads fills in [Tx.Reads].
	RecordReads bool
	// Probes chooses calls to make before and after. It also sees runs on guessed state, so
	// that the state which the probes need is fetched together with the messages'.
	Probes func(*Result) []Probe
	// EventsTellAll reports whether a run's events account for all that it did to assets. [Replay]
	// asks it of a run that agrees with the receipt: if not, more earlier transactions are run.
	EventsTellAll func(*Result) bool
	// Cache, if not nil, carries what was learned from one run to the next.
	Cache *Cache
}

func (o Options) movesTime() bool { return o.Time != 0 || o.Later != 0 }

// Override replaces parts of an account before the run. Nil fields stay as they are.
type Override struct {
	Balance *big.Int
	Nonce   *uint64
	Code    []byte
	Storage map[common.Hash]common.Hash
}
