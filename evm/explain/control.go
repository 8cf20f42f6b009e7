package explain

import (
	"fmt"
	"slices"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/fork"
)

// controlKey names what a change of control is about, so that storage, getters and events, asked
// in that order, report it once.
type controlKey struct {
	kind     string
	contract common.Address
	// subject and role tell apart the members of a set.
	subject common.Address
	role    common.Hash
}

// controls collects changes of control. A nil value is a question settled with "no change".
type controls struct {
	*explanation
	found ordered[controlKey, *Control]
}

func (e *explanation) control() {
	c := &controls{explanation: e}
	for i, change := range e.run.Storage {
		c.fromStorage(change, e.places[i])
	}
	c.fromGetters()
	for _, n := range slices.Backward(e.notices) {
		// A contract that wrote nothing changed nothing, whatever it announces.
		if e.run.Source != fork.Local || e.written.has(n.Address) {
			c.fromEvent(n)
		}
	}
	for _, key := range c.found.keys {
		if change := c.found.values[key]; change != nil {
			change.Kind, change.Contract, change.Initial = key.kind, key.contract.Hex(), e.created[key.contract]
			change.Formatted = change.describe()
			e.report.Control = append(e.report.Control, *change)
		}
	}
}

func (c *controls) add(key controlKey, change *Control) {
	if !c.found.has(key) {
		c.found.set(key, change)
	}
}

func (c *controls) replace(kind string, contract, from, to common.Address) {
	var change *Control
	if from != to {
		change = &Control{From: hexOrNone(from), To: hexOrNone(to)}
	}
	c.add(controlKey{kind: kind, contract: contract}, change)
}

func (c *controls) member(key controlKey, joins bool) {
	change := &Control{From: key.subject.Hex()}
	if joins {
		change = &Control{To: key.subject.Hex()}
	}
	if key.kind == ControlRole {
		change.Role = roleName(key.role)
	}
	c.add(key, change)
}

func hexOrNone(a common.Address) string {
	if a == (common.Address{}) {
		return ""
	}
	return a.Hex()
}

// A Safe's variables, the same in every version.
const (
	safeModulesSlot   = 1
	safeOwnersSlot    = 2
	safeThresholdSlot = 4
)

func (c *controls) fromStorage(s fork.SlotChange, p place) {
	before, after := addressIn(s.Before), addressIn(s.After)
	if slot, known := controlSlots()[s.Slot]; known {
		c.replace(slot.kind, s.Address, before, after)
		return
	}
	// Whatever the slot, if it held the code that just ran, it is the implementation's.
	if len(p.steps) == 0 && looksLikeAddress(s.Before) && slices.Contains(c.delegates[s.Address], before) {
		c.replace(ControlImplementation, s.Address, before, after)
		return
	}
	if !c.safes[s.Address] || !isSmall(p.base) {
		return
	}
	members, _ := p.asAddresses()
	joins, leaves := s.Before == common.Hash{}, s.After == common.Hash{}
	switch variable := p.base.Big().Uint64(); {
	case variable == safeThresholdSlot && len(p.steps) == 0:
		c.add(controlKey{kind: ControlSafeThreshold, contract: s.Address}, &Control{From: s.Before.Big().String(), To: s.After.Big().String()})
	case len(members) != 1 || members[0] == common.HexToAddress("0x1") || !joins && !leaves: // the linked list was only rewired
	case variable == safeOwnersSlot:
		c.member(controlKey{kind: ControlSafeOwner, contract: s.Address, subject: members[0]}, joins)
	case variable == safeModulesSlot:
		c.member(controlKey{kind: ControlSafeModule, contract: s.Address, subject: members[0]}, joins)
	}
}

func (c *controls) fromGetters() {
	kinds := map[selector]string{selOwner: ControlOwner, selPendingOwner: ControlPendingOwner, selAdmin: ControlAdmin, selImplementation: ControlImplementation}
	for _, key := range c.getters.keys {
		r := c.read(key.getter.probe(key.contract))
		if !r.complete() || r.before.BitLen() > 160 || r.after.BitLen() > 160 {
			continue
		}
		from, to := addressOf(r.before), addressOf(r.after)
		if key.getter == selPendingOwner && to == (common.Address{}) {
			from = to // the offer was taken up or withdrawn
		}
		c.replace(kinds[key.getter], key.contract, from, to)
	}
	for _, role := range c.roles.keys {
		key := controlKey{ControlRole, role.contract, role.account, role.role}
		if r := c.read(role.probe()); r.changed() {
			c.member(key, r.after.Sign() != 0)
		} else if r.complete() {
			c.add(key, nil)
		}
	}
}

func (c *controls) fromEvent(n notice) {
	if len(n.words) == 0 {
		return
	}
	var none common.Address
	first, last := addressIn(n.words[0]), addressIn(n.words[min(1, len(n.words)-1)])
	switch n.name {
	case "OwnershipTransferred":
		c.replace(ControlOwner, n.Address, first, last)
	case "OwnershipTransferStarted":
		c.replace(ControlPendingOwner, n.Address, none, last)
	case "AdminChanged":
		c.replace(ControlAdmin, n.Address, first, last)
	case "Upgraded":
		c.replace(ControlImplementation, n.Address, none, first)
	case "BeaconUpgraded":
		c.replace(ControlBeacon, n.Address, none, first)
	case "DiamondCut":
		c.add(controlKey{kind: ControlImplementation, contract: n.Address}, &Control{})
	case "RoleGranted", "RoleRevoked":
		c.member(controlKey{ControlRole, n.Address, last, n.words[0]}, n.name == "RoleGranted")
	case "AddedOwner", "RemovedOwner":
		c.member(controlKey{kind: ControlSafeOwner, contract: n.Address, subject: first}, n.name == "AddedOwner")
	case "EnabledModule", "DisabledModule":
		c.member(controlKey{kind: ControlSafeModule, contract: n.Address, subject: first}, n.name == "EnabledModule")
	case "ChangedThreshold":
		c.add(controlKey{kind: ControlSafeThreshold, contract: n.Address}, &Control{To: n.words[0].Big().String()})
	case "ChangedGuard":
		c.add(controlKey{kind: ControlSafeGuard, contract: n.Address}, &Control{To: hexOrNone(first)})
	case "ChangedFallbackHandler":
		c.add(controlKey{kind: ControlSafeFallback, contract: n.Address}, &Control{To: hexOrNone(first)})
	}
}

var roleNames = sync.OnceValue(func() map[common.Hash]string {
	names := map[common.Hash]string{{}: "DEFAULT_ADMIN_ROLE"}
	for _, role := range []string{"ADMIN", "MINTER", "BURNER", "PAUSER", "UPGRADER", "OPERATOR", "MANAGER", "GUARDIAN", "PROPOSER", "EXECUTOR", "CANCELLER", "TIMELOCK_ADMIN"} {
		names[crypto.Keccak256Hash([]byte(role+"_ROLE"))] = role + "_ROLE"
	}
	return names
})

func roleName(role common.Hash) string {
	if name, ok := roleNames()[role]; ok {
		return name
	}
	return role.Hex()
}

// describe words the change as a noun phrase, which suits either tense.
func (c Control) describe() string {
	what := map[string]string{
		ControlOwner: "owner", ControlPendingOwner: "pending owner", ControlRole: "holder of role " + c.Role,
		ControlImplementation: "implementation", ControlBeacon: "beacon", ControlAdmin: "admin",
		ControlSafeOwner: "Safe owner", ControlSafeThreshold: "Safe threshold", ControlSafeModule: "Safe module",
		ControlSafeGuard: "Safe guard", ControlSafeFallback: "Safe fallback handler",
	}[c.Kind]
	switch {
	case c.From != "" && c.To != "":
		return fmt.Sprintf("new %s of %s: %s, in place of %s", what, c.Contract, c.To, c.From)
	case c.To != "":
		return fmt.Sprintf("new %s of %s: %s", what, c.Contract, c.To)
	case c.From != "":
		return fmt.Sprintf("removal of %s as %s of %s", c.From, what, c.Contract)
	default:
		return fmt.Sprintf("change of %s of %s", what, c.Contract)
	}
}
