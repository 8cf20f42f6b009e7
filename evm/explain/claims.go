package explain

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/fork"
)

// wrapped marks, until the moves are netted, what WETH9 reports by Deposit and Withdrawal.
const wrapped = "wrapped"

// grantKey names one approval. An ERC-721 approval has no spender in its key, since a token has one at most.
type grantKey struct {
	kind                       string
	token, via, owner, spender common.Address
	id                         common.Hash
}

// grant is what the run said of an approval.
type grant struct {
	// set is the amount last set on purpose: spending also emits Approval. It is nil if none was.
	set *big.Int
	// last is the amount in the last event, and nil for a silent approval.
	last *big.Int
	// owner and spender are those of an ERC-721 approval.
	owner, spender common.Address
	expires        uint64
}

func (s *survey) grant(key grantKey) *grant {
	if !s.grants.has(key) {
		s.token(key.token)
		s.grants.set(key, &grant{})
	}
	return s.grants.values[key]
}

// call takes in what a standard call asks for, which a token may do without any event.
func (s *survey) call(f *fork.Frame) {
	if len(f.Input) == 0 || s.codeless(f.To) {
		if positive(f.Value) {
			s.sends = append(s.sends, move{standard: Native, from: f.From, to: f.To, amount: f.Value, by: f.From})
		}
		return
	}
	arg := func(i int) common.Hash { return argument(f.Input, i) }
	switch sel := selectorOf(f.Input); sel {
	case selTransfer:
		s.send(f, f.From, addressIn(arg(0)), arg(1), s.collectible(f.To))
	case selTransferFrom, selSafeTransfer, selSafeTransferData:
		s.send(f, addressIn(arg(0)), addressIn(arg(1)), arg(2), sel != selTransferFrom || s.collectible(f.To) || loggedTokenID(f))
	case selTransfer1155:
		s.sendMany(f, []any{arg(2).Big()}, []any{arg(3).Big()})
	case selBatchTransfer1155:
		if args, err := unpack("address,address,uint256[],uint256[]", f.Input[4:]); err == nil {
			s.sendMany(f, args[2].([]any), args[3].([]any))
		}
	case selApprove, selIncreaseAllowance, selDecreaseAllowance:
		if s.collectible(f.To) {
			s.grant(grantKey{kind: ERC721, token: f.To, id: arg(1)})
		} else if !loggedTokenID(f) && !returnedFalse(f) {
			g := s.grant(grantKey{kind: ERC20, token: f.To, owner: f.From, spender: addressIn(arg(0))})
			if sel == selApprove {
				g.set = arg(1).Big()
			}
		}
	case selSetApprovalForAll:
		s.grant(grantKey{kind: Operator, token: f.To, owner: f.From, spender: addressIn(arg(0))}).set = arg(1).Big()
	case selExecTransaction, selExecFromModule, selExecFromModuleData:
		s.safes[f.To] = true
		if arg(3) != (common.Hash{}) {
			s.safeDelegations = append(s.safeDelegations, safeDelegation{f.To, addressIn(arg(0))})
		}
	}
}

func (s *survey) codeless(a common.Address) bool {
	code, known := s.run.Code[a]
	return known && len(code) == 0
}

// loggedTokenID tells ERC-721 from ERC-20 by the fourth topic, for results that hold no code.
func loggedTokenID(f *fork.Frame) bool {
	for len(f.Logs) == 0 && len(f.Calls) > 0 && delegated(f.Calls[len(f.Calls)-1]) {
		f = f.Calls[len(f.Calls)-1]
	}
	for _, log := range f.Logs {
		if name := eventName(log); len(log.Topics) == 4 && len(log.Data) == 0 && (name == "Transfer" || name == "Approval") {
			return true
		}
	}
	return false
}

// returnedFalse reports whether a token refused a transfer or an approval without reverting.
// Empty output is success: USDT and others return nothing.
func returnedFalse(f *fork.Frame) bool {
	switch selectorOf(f.Input) {
	case selTransfer, selTransferFrom, selApprove, selIncreaseAllowance, selDecreaseAllowance:
		return f.Type == "CALL" && f.Error == "" && len(f.Output) == 32 && abi.Word(f.Output, 0) == common.Hash{}
	default:
		return false
	}
}

func (s *survey) send(f *fork.Frame, from, to common.Address, what common.Hash, isID bool) {
	m := move{standard: ERC20, token: f.To, from: from, to: to, amount: what.Big(), by: f.From}
	if isID {
		m.standard, m.id, m.amount = ERC721, what, big.NewInt(1)
		s.token(f.To).ids.set(what, true)
	} else {
		s.token(f.To).transfers = true
		s.suspect(holding{standard: ERC20, token: f.To, holder: from})
		s.suspect(holding{standard: ERC20, token: f.To, holder: to})
	}
	if !returnedFalse(f) {
		s.sends = append(s.sends, m)
	}
}

func (s *survey) sendMany(f *fork.Frame, ids, amounts []any) {
	from, to := addressIn(argument(f.Input, 0)), addressIn(argument(f.Input, 1))
	for i := range min(len(ids), len(amounts)) {
		id := common.BigToHash(ids[i].(*big.Int))
		s.sends = append(s.sends, move{ERC1155, f.To, id, from, to, amounts[i].(*big.Int), f.From})
		s.suspect(holding{ERC1155, f.To, id, from})
		s.suspect(holding{ERC1155, f.To, id, to})
	}
}

// event takes in one log that frame f emitted.
func (s *survey) event(f *fork.Frame, log fork.Log) {
	name := eventName(log)
	if name == "" {
		return
	}
	w := eventWords(log)
	if coinLoggers()[log.Address] {
		s.coinEvent(name, w)
		return
	}
	switch name {
	case "Transfer":
		if len(w) >= 3 {
			s.transferEvent(log, w)
		}
	case "TransferSingle":
		if len(w) >= 5 {
			s.token(log.Address).transfers = true
			s.moves = append(s.moves, move{standard: ERC1155, token: log.Address, id: w[3], from: addressIn(w[1]), to: addressIn(w[2]), amount: w[4].Big()})
		}
	case "TransferBatch":
		s.batchEvent(log, w)
	case "Deposit", "Withdrawal":
		if len(w) == 2 {
			m := move{standard: wrapped, token: log.Address, to: addressIn(w[0]), amount: w[1].Big()}
			if name == "Withdrawal" {
				m.from, m.to = m.to, m.from
			}
			s.token(log.Address)
			s.moves = append(s.moves, m)
		}
	case "Approval", "ApprovalForAll", "Permit", "Lockdown":
		s.approvalEvent(f, log, name, w)
	default:
		s.notices = append(s.notices, notice{log, name, w, f})
		s.probeNotice(log.Address, name, w)
	}
}

// coinEvent counts a node's own log of the coin moving, unless a call tree shows that already.
func (s *survey) coinEvent(name string, w []common.Hash) {
	if name == "LogTransfer" && len(w) > 3 {
		name, w = "Transfer", w[1:4]
	}
	if s.run.Source != fork.NodeLogs || name != "Transfer" || len(w) != 3 {
		return
	}
	m := move{standard: Native, from: addressIn(w[0]), to: addressIn(w[1]), amount: w[2].Big()}
	// zkSync logs the fee as transfers to and from its bootloader.
	if bootloader := common.HexToAddress("0x8001"); m.from == bootloader || m.to == bootloader {
		return
	}
	// The transaction's own value is logged too, and must count once.
	if n := len(s.moves) - 1; n >= 0 {
		if own := &s.moves[n]; own.standard == Native && own.by == (common.Address{}) &&
			own.from == m.from && own.to == m.to && own.amount.Cmp(m.amount) == 0 {
			own.by = m.from
			return
		}
	}
	m.by = m.from
	s.moves = append(s.moves, m)
}

func (s *survey) transferEvent(log fork.Log, w []common.Hash) {
	m := move{standard: ERC20, token: log.Address, from: addressIn(w[0]), to: addressIn(w[1]), amount: w[2].Big()}
	signs := s.token(log.Address)
	if len(log.Topics) == 4 || s.collectible(log.Address) {
		m.standard, m.id, m.amount = ERC721, w[2], big.NewInt(1)
		signs.ids.set(m.id, true)
		// Moving a token clears its approval, with or without an event.
		if g := s.grants.values[grantKey{kind: ERC721, token: m.token, id: m.id}]; g != nil {
			*g = grant{}
		}
	}
	signs.transfers = true
	signs.mints = signs.mints || m.from == common.Address{} || m.to == common.Address{}
	s.moves = append(s.moves, m)
}

func (s *survey) batchEvent(log fork.Log, w []common.Hash) {
	lists, err := unpack("uint256[],uint256[]", log.Data)
	if err != nil || len(log.Topics) != 4 {
		return
	}
	s.token(log.Address).transfers = true
	ids, amounts := lists[0].([]any), lists[1].([]any)
	for i := range min(len(ids), len(amounts)) {
		s.moves = append(s.moves, move{
			standard: ERC1155, token: log.Address, id: common.BigToHash(ids[i].(*big.Int)),
			from: addressIn(w[1]), to: addressIn(w[2]), amount: amounts[i].(*big.Int),
		})
	}
}

func (s *survey) approvalEvent(f *fork.Frame, log fork.Log, name string, w []common.Hash) {
	if len(w) < 3 {
		return
	}
	key := grantKey{kind: ERC20, token: log.Address, owner: addressIn(w[0]), spender: addressIn(w[1])}
	switch {
	case name == "Lockdown" || len(w) >= 5:
		g := s.grant(grantKey{kind: Permit2, via: log.Address, owner: key.owner, token: addressIn(w[1]), spender: addressIn(w[2])})
		g.set = new(big.Int)
		if len(w) >= 5 {
			g.set, g.expires = w[3].Big(), w[4].Big().Uint64()
		}
		g.last = g.set
	case name == "ApprovalForAll":
		key.kind = Operator
		g := s.grant(key)
		g.set, g.last = w[2].Big(), w[2].Big()
	case name != "Approval":
	case len(log.Topics) == 4 || s.collectible(log.Address):
		g := s.grant(grantKey{kind: ERC721, token: log.Address, id: w[2]})
		g.set, g.last, g.owner, g.spender = w[1].Big(), w[1].Big(), key.owner, key.spender
	default:
		g := s.grant(key)
		g.last = w[2].Big()
		if !spends(f, log, key.owner) {
			g.set = g.last
		}
	}
}

// spends reports whether an Approval event only tells what is left after spending, which shows in
// a Transfer from the same owner right beside it.
func spends(f *fork.Frame, approval fork.Log, owner common.Address) bool {
	if sel := selectorOf(f.Input); sel == selApprove || sel == selIncreaseAllowance || sel == selDecreaseAllowance {
		return false
	}
	// The bound keeps a frame with thousands of events from costing their square.
	for _, log := range f.Logs[:min(len(f.Logs), 256)] {
		if log.Address == approval.Address && len(log.Topics) == 3 && addressIn(log.Topics[1]) == owner && eventName(log) == "Transfer" {
			return true
		}
	}
	return false
}

// probeNotice asks for the getter that can confirm an event about control.
func (s *survey) probeNotice(contract common.Address, name string, w []common.Hash) {
	switch name {
	case "OwnershipTransferred":
		s.getters.set(getterKey{contract, selOwner}, true)
	case "OwnershipTransferStarted":
		s.getters.set(getterKey{contract, selPendingOwner}, true)
	case "Upgraded":
		if len(s.delegates[contract]) == 0 {
			s.getters.set(getterKey{contract, selImplementation}, true) // a beacon
		}
	case "RoleGranted", "RoleRevoked":
		if len(w) >= 2 {
			s.roles.set(roleKey{contract, addressIn(w[1]), w[0]}, true)
		}
	case "ExecutionSuccess", "ExecutionFailure", "ExecutionFromModuleSuccess":
		s.safes[contract] = true
	}
}
