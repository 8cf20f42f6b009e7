package inspect

import (
	"math/big"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/resolve"
)

// intents are the functions whose calldata alone says what is asked for. They matter where there
// is no simulation, and for calls that are only scheduled.
var intents = sync.OnceValue(func() map[[4]byte]abi.Entry {
	all := map[[4]byte]abi.Entry{}
	for _, signature := range []string{
		"transfer(address to, uint256 amount)", "transferFrom(address from, address to, uint256 amount)",
		"safeTransferFrom(address from, address to, uint256 tokenId)", "safeTransferFrom(address from, address to, uint256 tokenId, bytes data)",
		"safeTransferFrom(address from, address to, uint256 tokenId, uint256 count, bytes data)",

		"approve(address spender, uint256 amount)", "increaseAllowance(address spender, uint256 amount)", "increaseApproval(address spender, uint256 amount)",
		"setApprovalForAll(address spender, bool approved)",
		"permit(address owner, address spender, uint256 amount, uint256 deadline, uint8 v, bytes32 r, bytes32 s)",
		"permit(address owner, address spender, uint256 nonce, uint256 expiry, bool allowed, uint8 v, bytes32 r, bytes32 s)",
		"approve(address token, address spender, uint160 amount, uint48 expiration)",
		"permit(address owner, " + permitSingle + ", bytes signature)", "permit(address owner, " + permitBatch + ", bytes signature)",

		"transferOwnership(address subject)", "setOwner(address subject)", "renounceOwnership()",
		"changeAdmin(address subject)", "changeProxyAdmin(address proxy, address subject)", "grantRole(bytes32 role, address subject)",
		"upgradeTo(address subject)", "upgradeToAndCall(address subject, bytes data)", "changeMasterCopy(address subject)",
		"upgrade(address proxy, address subject)", "upgradeAndCall(address proxy, address subject, bytes data)",
		"addOwnerWithThreshold(address subject, uint256 threshold)", "removeOwner(address previous, address subject, uint256 threshold)",
		"swapOwner(address previous, address old, address subject)", "changeThreshold(uint256 threshold)",
		"enableModule(address subject)", "setGuard(address subject)", "setFallbackHandler(address subject)",
	} {
		entry := abi.MustParse(signature)
		all[entry.Selector()] = entry
	}
	return all
})

// intent returns the name and arguments of a call that [intents] or the router's commands declare.
func intent(n *node) (string, record) {
	if n.command {
		return n.match.Name, recordOf(n.match.Inputs, n.match.Values)
	}
	if len(n.data) < 4 || n.creates {
		return "", nil
	}
	entry, ok := intents()[[4]byte(n.data)]
	if !ok {
		return "", nil
	}
	values, err := abi.Unpack(entry.Inputs, n.data[4:])
	if err != nil {
		// Old compilers ignore what is above an address, and read missing bytes as zero. That
		// must not hide an approval.
		data := common.RightPadBytes(append([]byte(nil), n.data[4:]...), 32*len(entry.Inputs))
		for i, p := range entry.Inputs {
			word := data[32*i : 32*i+32]
			if p.Type == "address" {
				clear(word[:12])
			} else if p.Type == "bool" && common.Hash(word) != (common.Hash{}) {
				copy(word, common.BigToHash(big.NewInt(1)).Bytes())
			}
		}
		if values, err = abi.Unpack(entry.Inputs, data); err != nil {
			return "", nil
		}
	}
	return entry.Name, recordOf(entry.Inputs, values)
}

// grant is a permit, with the kind of approval that it makes.
type grant struct {
	Permit
	kind string
}

func askedPermits(n *node) []grant {
	name, args := intent(n)
	g := grant{Permit{Token: n.to, Owner: n.caller, Spender: args.address("spender"), Amount: args.number("amount"), Expires: Never}, explain.ERC20}
	if _, signed := args["owner"]; signed {
		g.Owner = args.address("owner")
	}
	switch permit, inPermit2 := args["permit"].(record); {
	case inPermit2:
		var grants []grant
		for _, p := range permit2Allowances(permit) {
			p.Owner = g.Owner
			grants = append(grants, grant{p, explain.Permit2})
		}
		return grants
	case n.command || args["spender"] == nil:
		return nil
	case name == "setApprovalForAll":
		g.kind, g.Amount = explain.Operator, allOrNothing(args["approved"] == true)
	case args["allowed"] != nil:
		g.Amount = allOrNothing(args["allowed"] == true)
	case args["token"] != nil:
		g.kind, g.Token, g.Expires = explain.Permit2, args.address("token"), unixTime(args.number("expiration"))
	case name != "approve" && name != "permit" && g.Amount.Sign() == 0:
		return nil // raised by nothing
	}
	return []grant{g}
}

// collectible reports whether a contract's approve and transferFrom take a token id.
func (r *reading) collectible(address common.Address) bool {
	c := r.contracts[address]
	if c == nil {
		return false
	}
	_, hasOwnerOf := c.Function(abi.MustParse("ownerOf(uint256)").Selector())
	_, hasAllowance := c.Function(abi.MustParse("allowance(address,address)").Selector())
	return hasOwnerOf && !hasAllowance
}

func (r *reading) approval(g grant) explain.Approval {
	t := r.token(g.Token)
	if g.kind == explain.ERC20 && g.TokenID == nil && r.collectible(g.Token) {
		g.TokenID = g.Amount
	}
	var a explain.Approval
	if g.TokenID != nil {
		a = explain.Approval{
			Kind: explain.ERC721, Owner: g.Owner.Hex(), Spender: g.Spender.Hex(), Asset: g.Token.Hex(), TokenID: g.TokenID.String(),
			Revoked: g.Spender == common.Address{}, Formatted: t.String() + " #" + g.TokenID.String(), LookAlike: t.LookAlike,
		}
	} else {
		a = explain.NewApproval(g.kind, t, g.Owner, g.Spender, g.Amount)
		a.WeighAgainst(t, r.supplies[g.Token])
	}
	if g.Owner == (common.Address{}) {
		a.Owner = ""
	}
	if g.kind == explain.Permit2 && g.Expires != Never {
		a.Expires = g.Expires
	}
	if has, known := r.hasCode[g.Spender]; known {
		a.SpenderHasCode = &has
	}
	return a
}

// transfer returns what a call sends, for people, and to whom.
func (r *reading) transfer(n *node) (asset, amount string, to common.Address, ok bool) {
	name, args := intent(n)
	t := r.token(n.to)
	switch {
	case len(n.data) == 0 && n.value != nil && n.value.Sign() > 0 && !n.creates && !n.delegate && !n.anywhere:
		return explain.Native, abi.FormatAmount(n.value, r.chain.Coin), n.to, true
	case n.command || args["to"] == nil:
		return "", "", to, false
	case args["count"] != nil:
		amount = args.number("count").String() + " " + t.String() + " #" + args.number("tokenId").String()
	case name == "safeTransferFrom":
		amount = t.String() + " #" + args.number("tokenId").String()
	case r.collectible(n.to):
		amount = t.String() + " #" + args.number("amount").String()
	default:
		amount = t.Amount(args.number("amount"))
	}
	return n.to.Hex(), amount, args.address("to"), true
}

// controlChange words what a call asks of a contract's control, or returns "".
func controlChange(n *node) string {
	name, args := intent(n)
	what, ok := map[string]string{
		"transferOwnership": "a new owner of", "setOwner": "a new owner of", "renounceOwnership": "giving up the ownership of",
		"changeAdmin": "a new admin of", "changeProxyAdmin": "a new admin of", "grantRole": "a new holder of a role in",
		"upgradeTo": "a new implementation of", "upgradeToAndCall": "a new implementation of", "upgrade": "a new implementation of",
		"upgradeAndCall": "a new implementation of", "changeMasterCopy": "a new implementation of",
		"addOwnerWithThreshold": "a new Safe owner of", "swapOwner": "a new Safe owner of", "removeOwner": "the removal of a Safe owner of",
		"changeThreshold": "a new Safe threshold of", "enableModule": "a new Safe module of", "setGuard": "a new Safe guard of",
		"setFallbackHandler": "a new Safe fallback handler of",
	}[name]
	if !ok {
		return ""
	}
	contract := n.to
	if args["proxy"] != nil {
		contract = args.address("proxy")
	}
	if what += " " + addressOr(contract, "the contract called"); args["subject"] != nil {
		what += ": " + args.address("subject").Hex()
	}
	return what
}

// judge finds the risks that one call's bytes show. ran is set when a simulation covers the call.
func (r *reading) judge(n *node, ran bool) {
	ask := func(risks ...explain.Risk) { r.asked = append(r.asked, risks...) }
	for _, g := range askedPermits(n) {
		a := r.approval(g)
		r.out.Approvals = append(r.out.Approvals, a)
		ask(a.Risks()...)
	}
	if asset, amount, to, ok := r.transfer(n); ok {
		ask(explain.RecipientRisks(asset, to.Hex(), amount)...)
		if imitated := r.token(n.to).LookAlike; imitated != "" {
			ask(explain.LookAlikeRisk(asset, imitated))
		}
	}
	if change := controlChange(n); change != "" {
		ask(explain.NewRisk(explain.High, explain.RiskControl, "It asks for %s.", change))
	}
	if n.delegate && !n.batched {
		ask(explain.DelegatecallRisk(n.caller, n.to))
	}
	if n.unread != "" {
		level := explain.High
		if ran {
			level = explain.Info
		}
		ask(explain.NewRisk(level, RiskUnreadCalls, "Not all of %s was read: %s.", r.title(n), n.unread))
	}
	if n.match == nil || n.command {
		return
	}
	if len(n.match.Extra) > 0 {
		r.risk(explain.Info, RiskExtraBytes, "%d bytes of the calldata of %s are not accounted for by its signature; see extra.", len(n.match.Extra), r.title(n))
	}
	if r.codeless(n.to) && n.nonce == nil && !ran {
		ask(explain.NewRisk(explain.High, explain.RiskNoCode, "There is no contract at %s on this chain, so the call to it does nothing.", n.to.Hex()))
	}
	if n.match.Confidence == resolve.Inferred && !ran {
		ask(explain.NewRisk(explain.Medium, explain.RiskRecoveredABI, "What %s does is unknown: it has no name, and its types are inferred.", r.title(n)))
	}
}
