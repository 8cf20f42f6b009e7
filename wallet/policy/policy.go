// Package policy reads a signing wallet's spending policy and holds amounts to its limits.
//
// Start with [Load]. The package is bound to no chain family and makes no request: a wallet says
// how its chains and addresses are written, and supplies each asset's unit.
package policy

import (
	"maps"
	"slices"

	"github.com/chaintool-go/chaintool/fault"
)

// The assets that are not tokens.
const (
	// Native is a chain's own coin.
	Native = "native"
	// Fees is the coin paid as fees, which is counted apart.
	Fees = "fees"
)

// Family says how one family of chains writes things. Each function checks a text from the
// policy file and returns its one canonical spelling.
type Family struct {
	// Chain gets an id in decimal, or a name.
	Chain   func(ref string) (string, error)
	Address func(text string) (string, error)
	// Function is nil for a wallet that makes no calls.
	Function func(signature string) (string, error)
	// Units, which may be nil, refuses a limit whose units are known to be wrong with no request.
	// An amount that the file leaves out is empty.
	Units func(chain string, limit Limit) error
}

// Policy lists what a wallet may do. All else is refused.
type Policy struct {
	// Recipients are the only accounts that may be paid or approved. Nil means any.
	Recipients []string
	// SignIn lists the domains to which the wallet may sign in (EIP-4361).
	SignIn []string

	chains map[string]*Rules
}

// Rules is the part of a policy for one chain.
type Rules struct {
	Limits []Limit
	// Fees has empty amounts where the wallet's defaults apply.
	Fees Limit
	// Allow maps a contract to the functions that may be called on it.
	Allow map[string][]string
}

// On returns the rules for a chain, in [Family.Chain]'s spelling, or nil if it has none.
func (p *Policy) On(chain string) *Rules { return p.chains[chain] }

// Chains returns the chains that have rules, in order.
func (p *Policy) Chains() []string { return slices.Sorted(maps.Keys(p.chains)) }

// Pays reports whether an account, in [Family.Address]'s spelling, may be paid or approved.
func (p *Policy) Pays(account string) bool {
	return p.Recipients == nil || slices.Contains(p.Recipients, account)
}

// Limit returns the limit on an asset, if it is listed.
func (r *Rules) Limit(asset string) (Limit, bool) {
	i := slices.IndexFunc(r.Limits, func(l Limit) bool { return l.Asset == asset })
	if i < 0 {
		return Limit{}, false
	}
	return r.Limits[i], true
}

// Deny returns the POLICY_DENIED error for a reason.
func Deny(format string, args ...any) *fault.Error {
	return fault.New(fault.PolicyDenied,
		"Tell the user; do not split or rephrase the request to get past the policy. Only the operator can change it.",
		"the policy refuses this: "+format, args...)
}
