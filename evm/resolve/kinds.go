package resolve

import (
	"bytes"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/fork"
)

// identify names the hop in which frame, the last layer's, passed the probe on as next. The name
// follows from how the target was found; nothing depends on there being one.
func (s *survey) identify(p *probe, frame, next *fork.Frame, depth int) Hop {
	from := s.last()
	hop := Hop{Address: from.address, Target: next.To}
	standard, isStandard := recognise(from.code)
	lookup := lookupOf(frame, next, from.storage)
	slot, inSlot := slotHolding(p, from.storage, next.To)
	switch {
	case isStandard && standard.kind != "":
		hop.Kind, hop.Fixed = standard.kind, standard.fixed
	case !delegates(next) && mentions(from.code, selTarget):
		hop.Kind = KindSynthetix
	case !delegates(next):
		hop.Kind = KindForwarder
	case mentions(from.code, selKernel, selAppID, selProxyType):
		hop.Kind = KindAragon
	case lookup != nil:
		hop.Kind, hop.Beacon = s.lookupKind(lookup, from.storage), lookup.To
	case inSlot:
		hop.Kind = s.slotKind(slot, *from, next.To)
	default:
		hop.Kind = getterKind(from.code)
	}
	if hop.Kind == KindEIP1967 || hop.Kind == KindUUPS || hop.Kind == KindZeppelinOS {
		// A transparent proxy keeps its admin's calls to itself. That finds the admin that counts,
		// which in OpenZeppelin 5 is a constant and not the one in the slot.
		for _, caller := range p.suspects(from.code) {
			if caller != next.To && caller != p.From && !s.isLayer(caller) && s.run(caller, unusedSelector).hops() == depth {
				hop.Admin, from.adminOnly = caller, true
				if hop.Kind != KindZeppelinOS {
					hop.Kind = KindTransparent
				}
				break
			}
		}
	}
	return hop
}

func (s *survey) isLayer(address common.Address) bool {
	return slices.ContainsFunc(s.layers, func(l layer) bool { return l.address == address })
}

// lookupOf returns the call by which frame learned next's address from another contract, or nil.
func lookupOf(frame, next *fork.Frame, self common.Address) *fork.Frame {
	for _, call := range frame.Calls[:slices.Index(frame.Calls, next)] {
		if !delegates(call) && call.To != self && wordAddress(call.Output) == next.To && !reserved(next.To) {
			return call
		}
	}
	return nil
}

func slotHolding(p *probe, storage, target common.Address) (common.Hash, bool) {
	for _, read := range p.Reads {
		if read.Address == storage && bytes.Contains(read.Value[:], target[:]) {
			return read.Slot, true
		}
	}
	return common.Hash{}, false
}

func (s *survey) lookupKind(lookup *fork.Frame, storage common.Address) string {
	switch {
	case bytes.HasPrefix(lookup.Input, selGetAddress[:]):
		return KindResolvedDelegate
	case s.addressFrom(slotOf(storage, slotBeacon)) == lookup.To:
		return KindBeacon
	case bytes.HasPrefix(lookup.Input, selImplementation[:]), bytes.HasPrefix(lookup.Input, selChildImplementation[:]):
		return KindOtherBeacon
	default:
		return KindCustom
	}
}

func (s *survey) slotKind(slot common.Hash, from layer, target common.Address) string {
	switch {
	case slot == slotImplementation && mentions(from.code, selSetCode):
		return KindChugSplash
	case slot == slotImplementation:
		a, _ := s.peek(codeOf(target))
		// A caller of proxiableUUID() or upgradeTo() holds one selector; a UUPS implementation, early ones apart, both.
		if code := s.codes[a.Word]; mentions(code, selUpgradeToAndCall) && (mentions(code, selProxiableUUID) || mentions(code, selUpgradeTo) && canDelegate(code)) {
			return KindUUPS
		}
		return KindEIP1967
	case slot == slotZeppelin:
		return KindZeppelinOS
	case slot == slotProxiable:
		return KindEIP1822
	case slot == slotPolygon:
		return KindPolygon
	case slot == common.BytesToHash(from.storage[:]):
		return KindSequence
	case slot == common.Hash{} && (mentions(from.code, selMasterCopy) || matchesTemplate(from.code, safeVersion1)):
		return KindSafe
	default:
		return getterKind(from.code)
	}
}

func getterKind(code []byte) string {
	switch {
	case mentions(code, selComptroller), mentions(code, selSetImplementation):
		return KindCompound
	case mentions(code, selImplementation, selProxyType):
		return KindEIP897
	default:
		return KindCustom
	}
}
