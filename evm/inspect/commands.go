package inspect

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/explain"
)

// leg is one side of a router command or of an order: an asset, which is zero for the coin, and its amount.
type leg struct {
	asset  common.Address
	amount *big.Int
}

// movement is what a router command moves: a pull from the sender has only gives.
type movement struct {
	gives, gets leg
	// exactOut is set when gives is a bound, where otherwise gets is.
	exactOut bool
	to       common.Address
}

// movements reads the commands that swap, or that pull the sender's tokens.
func movements(n *node) []movement {
	name, args := intent(n)
	switch {
	case !n.command:
		return nil
	case name == "PERMIT2_TRANSFER_FROM":
		return []movement{{gives: leg{args.address("token"), args.number("amount")}, to: args.address("recipient")}}
	case name == "PERMIT2_TRANSFER_FROM_BATCH":
		var pulls []movement
		for _, t := range args.list("transfers") {
			pulls = append(pulls, movement{gives: leg{t.address("token"), t.number("amount")}, to: t.address("to")})
		}
		return pulls
	case !strings.Contains(name, "SWAP_EXACT"):
		return nil
	}
	m := movement{exactOut: strings.Contains(name, "EXACT_OUT"), to: args.address("recipient")}
	if swap, isV4 := args["swap"].(record); isV4 {
		args = swap
	}
	var found bool
	if m.gives.asset, m.gets.asset, found = ends(args, m.exactOut); !found {
		return nil
	}
	if m.gives.amount, m.gets.amount = args.number("amountIn"), args.number("amountOutMin"); m.exactOut {
		m.gives.amount, m.gets.amount = args.number("amountInMax"), args.number("amountOut")
	}
	return []movement{m}
}

// ends finds the assets that go into and come out of a swap.
func ends(swap record, exactOut bool) (in, out common.Address, found bool) {
	if pool, single := swap["poolKey"].(record); single {
		if swap["zeroForOne"] == true {
			return pool.address("currency0"), pool.address("currency1"), true
		}
		return pool.address("currency1"), pool.address("currency0"), true
	}
	if hops := swap.list("path"); len(hops) > 0 { // V4 keeps the exact side apart from the path
		if exactOut {
			return hops[0].address("currency"), swap.address("currencyOut"), true
		}
		return swap.address("currencyIn"), hops[len(hops)-1].address("currency"), true
	}
	if tokens, _ := swap["path"].([]any); len(tokens) > 1 {
		return tokens[0].(common.Address), tokens[len(tokens)-1].(common.Address), true
	}
	// V3 packs tokens with fees between them, from the exact side on.
	const hop = common.AddressLength + 3
	packed := swap.bytes("path")
	if len(packed) < hop || len(packed)%hop != common.AddressLength {
		return in, out, false
	}
	if in, out = common.Address(packed), common.BytesToAddress(packed); exactOut {
		in, out = out, in
	}
	return in, out, true
}

func (r *reading) amount(l leg) string {
	if l.asset == (common.Address{}) {
		return abi.FormatAmount(l.amount, r.chain.Coin)
	}
	return r.token(l.asset).Amount(l.amount)
}

// payee names a command's recipient, unless that is the sender or the router, which have the codes 1 and 2.
func payee(n *node, to common.Address) string {
	if to.Big().Cmp(common.Big2) <= 0 || to == n.caller || to == n.to {
		return ""
	}
	return to.Hex()
}

// command words a router command, as a noun phrase.
func (r *reading) command(n *node) string {
	var phrases []string
	for _, m := range movements(n) {
		phrase, paid := "a transfer of the sender's "+r.amount(m.gives), " to %s"
		if m.gets.amount != nil {
			phrase, paid = r.swap(m), " (paid to %s)"
		}
		if to := payee(n, m.to); to != "" {
			phrase += fmt.Sprintf(paid, to)
		}
		phrases = append(phrases, phrase)
	}
	if len(phrases) > 0 {
		return explain.List(phrases)
	}
	if _, args := intent(n); payee(n, args.address("recipient")) != "" {
		return r.title(n) + " (paid to " + args.address("recipient").Hex() + ")"
	}
	return r.title(n)
}

func (r *reading) swap(m movement) string {
	// Zero and 2^255 stand for whatever an earlier command left.
	open := func(l leg) bool { return l.amount.Sign() == 0 || l.amount.BitLen() == 256 }
	switch {
	case m.exactOut && open(m.gets):
		return "a swap of at most " + r.amount(m.gives) + " for what is owed"
	case m.exactOut:
		return "a swap of at most " + r.amount(m.gives) + " for " + r.amount(m.gets)
	case open(m.gives):
		return "a swap of what the router was given for at least " + r.amount(m.gets)
	default:
		return "a swap of " + r.amount(m.gives) + " for at least " + r.amount(m.gets)
	}
}
