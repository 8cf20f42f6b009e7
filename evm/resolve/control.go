package resolve

import (
	"bytes"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

// readControl finds who owns the contract and who can change each hop's target.
func (s *survey) readControl() {
	if s.mayOffer(selOwner) {
		s.owner = s.ownerOf(s.address)
	}
	s.guessControl()
	for i := range s.hops {
		hop := &s.hops[i]
		if reserved(hop.Admin) && !hop.Fixed {
			hop.Admin = s.adminOf(*hop)
		}
		if !reserved(hop.Admin) && hop.Admin != hop.Address {
			hop.AdminOwner = s.ownerOf(hop.Admin)
		}
	}
}

// guessControl asks early about those who may turn out to be admins, which saves the last round trip.
func (s *survey) guessControl() {
	for _, address := range append(s.unseen, s.owner) {
		if !reserved(address) {
			s.guesses = append(s.guesses, callOf(address, selOwner[:]))
		}
	}
	for _, address := range s.unseen {
		s.guesses = append(s.guesses, question{Method: ownerBehind, To: address, Input: hexutil.Encode(selOwner[:])})
	}
	if getterKind(s.layers[0].code) == KindCompound {
		s.guesses = append(s.guesses, callOf(s.address, selAdmin[:]))
	}
}

func (s *survey) ownerOf(address common.Address) common.Address {
	return s.addressFrom(callOf(address, selOwner[:]))
}

// adminOf returns zero unless the chain shows who may upgrade. An owner() alone does not.
func (s *survey) adminOf(hop Hop) common.Address {
	from := s.layers[slices.IndexFunc(s.layers, func(l layer) bool { return l.address == hop.Address })]
	target := common.LeftPadBytes(hop.Target[:], 32)
	word := func(n byte) []byte { return common.LeftPadBytes([]byte{n}, 32) }
	switch hop.Kind {
	case KindBeacon, KindOtherBeacon, KindResolvedDelegate:
		return s.ownerOf(hop.Beacon)
	case KindSynthetix:
		return s.ownerOf(from.storage)
	case KindCompound:
		return s.addressFrom(callOf(from.storage, selAdmin[:]))
	case KindZeppelinOS:
		return s.addressFrom(slotOf(from.storage, slotZeppelinAdmin))
	case KindPolygon:
		return s.addressFrom(slotOf(from.storage, slotPolygonOwner))
	case KindEIP1967, KindChugSplash:
		// The last byte is left out, since some code subtracts the 1 at run time.
		if s.open || bytes.Contains(from.code, slotAdmin[:31]) {
			return s.addressFrom(slotOf(from.storage, slotAdmin))
		}
	case KindUUPS:
		if mentions(s.last().code, selUpgradeTo) {
			return s.whoMay(from.storage, slices.Concat(selUpgradeTo[:], target))
		}
		return s.whoMay(from.storage, slices.Concat(selUpgradeToAndCall[:], target, word(0x40), word(0)))
	case KindDiamond:
		if slices.ContainsFunc(s.layers, func(l layer) bool { return l.serves[selDiamondCut] || l.forwards && mentions(l.code, selDiamondCut) }) {
			return s.whoMay(from.storage, slices.Concat(selDiamondCut[:], word(0x60), word(0), word(0x80), word(0), word(0)))
		}
	}
	return common.Address{}
}

// whoMay has the node try an upgrade that changes nothing, and returns the owner if the owner
// may make it and a stranger may not.
func (s *survey) whoMay(contract common.Address, upgrade []byte) common.Address {
	succeeds := func(caller common.Address) bool {
		q := callOf(contract, upgrade)
		q.From = caller
		a, known := s.need(q)
		return known && a.err == nil && !a.Reverted
	}
	byOwner := !reserved(s.owner) && succeeds(s.owner)
	if succeeds(stranger) {
		s.note("A trial upgrade by a stranger succeeded: anyone may be able to replace its code.")
	} else if byOwner {
		return s.owner
	}
	return common.Address{}
}
