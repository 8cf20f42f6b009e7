package wallet

import (
	"bytes"
	"maps"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

// effect is what some calls cost the wallet and whatever is in its [reach], fees apart.
type effect struct {
	Lost ledger.Amounts `json:"lost"`
	// Sets are the allowances that the calls set, to zero too.
	Sets []grant `json:"sets,omitempty"`
	// Draws holds, by ID, how much of each counted grant the calls use up.
	Draws ledger.Amounts `json:"draws,omitempty"`

	// other is an account besides the wallet whose assets are counted, if there is any.
	other string
}

// effectOf reads a simulation or a replay. counted are the grants in the ledger.
func effectOf(report *explain.Report, wallet common.Address, counted grants) effect {
	e, r := effect{Draws: draws(report.Trace, counted)}, reachOf(report, wallet)
	e.Lost, e.other = r.losses()
	// All the value sent is at stake, since a refund is up to the contract.
	sent := new(big.Int)
	for _, tx := range report.Trace.Txs {
		if tx.Value != nil {
			sent.Add(sent, tx.Value)
		}
	}
	e.loseAtLeast(policy.Native, sent)
	for _, approval := range report.Approvals {
		if r.approves(approval) && (approval.Kind == explain.ERC20 || approval.Kind == explain.Permit2) {
			token := common.HexToAddress(approval.Asset)
			keeper := token
			if approval.Kind == explain.Permit2 {
				keeper = common.HexToAddress(approval.Via)
			}
			e.Sets = append(e.Sets, allowance(common.HexToAddress(approval.Owner), token, keeper, common.HexToAddress(approval.Spender), explain.Integer(approval.Amount)))
		}
	}
	return e
}

func (e effect) loseAtLeast(asset string, amount *big.Int) {
	if amount.Cmp(e.Lost.Of(asset)) > 0 {
		e.Lost[asset] = amount
	}
}

// gross sums the losses and the allowances set.
func (e effect) gross() ledger.Amounts {
	gross := maps.Clone(e.Lost)
	for _, set := range e.Sets {
		if set.Amount.Sign() > 0 {
			gross.Add(set.Token.Hex(), set.Amount)
		}
	}
	return gross
}

// atStake is what counts against the limits per transaction. What is taken by Permit2 passes
// through two allowances, the token's to it and one within it, and counts once.
func (e effect) atStake() ledger.Amounts {
	stake, permit2 := e.gross(), explain.Permit2Address()
	for _, outer := range e.Sets {
		if outer.Keeper != outer.Token || outer.Spender != permit2 || outer.Amount.Sign() == 0 {
			continue
		}
		within := new(big.Int)
		for _, inner := range e.Sets {
			if inner.Keeper == permit2 && inner.Owner == outer.Owner && inner.Token == outer.Token {
				within.Add(within, inner.Amount)
			}
		}
		stake[outer.Token.Hex()] = minus(stake[outer.Token.Hex()], least(within, outer.Amount))
	}
	return stake
}

// added is what the effect adds to the day's total, which already holds the counted grants.
func (e effect) added(counted grants) ledger.Amounts {
	added := e.gross()
	for id, drawn := range e.Draws {
		asset := counted[id].Token.Hex()
		added[asset] = minus(added.Of(asset), drawn)
	}
	return added
}

// draws finds the pulls on counted allowances, and the counted permits that are redeemed. A pull
// made in any other way is not found, and so counts both as a loss and as an allowance used.
func draws(run *fork.Result, counted grants) ledger.Amounts {
	drawn := ledger.Amounts{}
	draw := func(id string, amount *big.Int) {
		if g := counted[id]; g != nil {
			drawn[id] = least(new(big.Int).Add(drawn.Of(id), amount), g.Amount)
		}
	}
	for _, tx := range run.Txs {
		tx.Root.Walk(func(f *fork.Frame) bool {
			if f.Error != "" || f.Type != "CALL" || len(f.Input) < 4 {
				return f.Error == ""
			}
			args := f.Input[4:]
			switch owner := addressIn(abi.Word(args, 0)); {
			case len(f.Output) > 0 && abi.Word(f.Output, 0) == common.Hash{}:
				// The token returned false, so the allowance still stands.
			case selects(f.Input, "transferFrom(address,address,uint256)"):
				draw(allowance(owner, f.To, f.To, f.From, nil).id(), abi.Word(args, 2).Big())
			case selects(f.Input, "transferFrom(address,address,uint160,address)"):
				draw(allowance(owner, addressIn(abi.Word(args, 3)), f.To, f.From, nil).id(), abi.Word(args, 2).Big())
			case selects(f.Input, "permit(address,address,uint256,uint256,uint8,bytes32,bytes32)"),
				selects(f.Input, "permit(address,((address,uint160,uint48,uint48),address,uint256),bytes)"):
				for id, g := range counted {
					if g.Permit != nil && g.Owner == owner && g.Keeper == f.To && bytes.Contains(args, g.Permit.R[:]) {
						draw(id, g.Amount)
					}
				}
			}
			return true
		})
	}
	return drawn
}

// minus returns x - y, or zero if that is negative.
func minus(x, y *big.Int) *big.Int { return new(big.Int).Sub(x, least(x, y)) }

func least(amounts ...*big.Int) *big.Int { return slices.MinFunc(amounts, (*big.Int).Cmp) }

func greatest(amounts ...*big.Int) *big.Int { return slices.MaxFunc(amounts, (*big.Int).Cmp) }

func times(n *big.Int, factor uint64) *big.Int {
	return new(big.Int).Mul(n, new(big.Int).SetUint64(factor))
}
