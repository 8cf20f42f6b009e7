package policy

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/internal/tomlfile"
)

const manual = "docs/wallet.md"

type file struct {
	Recipients *[]string    `toml:"recipients"`
	SignIn     []string     `toml:"sign_in"`
	Limit      []limitEntry `toml:"limit"`
	Allow      []allowEntry `toml:"allow"`
	Fees       []feesEntry  `toml:"fees"`
}

// Amounts are read as any, so that a bare number is told that it needs a unit.
type feesEntry struct {
	Chain  any `toml:"chain"`
	PerTx  any `toml:"per_tx"`
	PerDay any `toml:"per_day"`
}

type limitEntry struct {
	feesEntry
	Asset string `toml:"asset"`
}

type allowEntry struct {
	Chain     any      `toml:"chain"`
	Contract  string   `toml:"contract"`
	Functions []string `toml:"functions"`
}

// Load reads the policy file at path. Whatever is unclear in it is an error, never a wider policy.
func Load(path string, family Family) (*Policy, error) {
	var f file
	if err := tomlfile.Read(path, manual, &f); err != nil {
		// TOML gives a key to the table above it.
		if cause := fault.From(err).Message; strings.HasSuffix(cause, `.recipients"`) || strings.HasSuffix(cause, `.sign_in"`) {
			return nil, invalid("It holds for the whole policy: move it above the first [[table]].", "%s", cause)
		}
		return nil, err
	}
	l := loader{Family: family, path: path, policy: &Policy{chains: map[string]*Rules{}}}
	if err := l.read(f); err != nil {
		return nil, err
	}
	return l.policy, nil
}

type loader struct {
	Family
	path   string
	policy *Policy
}

func (l loader) read(f file) error {
	if f.Recipients != nil {
		l.policy.Recipients = []string{}
		if err := each(l, "recipients", *f.Recipients, l.recipient); err != nil {
			return err
		}
	}
	return cmp.Or(
		each(l, "sign_in", f.SignIn, l.domain),
		each(l, "[[limit]]", f.Limit, l.limit),
		each(l, "[[allow]]", f.Allow, l.allow),
		each(l, "[[fees]]", f.Fees, l.fees),
	)
}

func each[E any](l loader, name string, entries []E, read func(entry E, where string) error) error {
	for i, entry := range entries {
		where := fmt.Sprintf("%s, %s number %d", l.path, name, i+1)
		if err := read(entry, where); err != nil {
			cause := fault.From(err)
			return fault.Wrap(err, fault.InvalidConfig, cause.Next+" See "+manual+".", "%s: %s", where, cause.Message)
		}
	}
	return nil
}

func invalid(next, format string, args ...any) error {
	return fault.New(fault.InvalidConfig, next, format, args...)
}

func (l loader) recipient(entry, _ string) error {
	address, err := l.Address(entry)
	l.policy.Recipients = append(l.policy.Recipients, address)
	return err
}

func (l loader) domain(entry, _ string) error {
	if u, err := url.Parse("https://" + entry); err != nil || entry == "" || u.Host != entry || strings.Contains(entry, "*") {
		return invalid(`Give a host, with its port if it has one, as in "app.example.org".`, "%s is not a domain", text.Quote(entry, 80))
	}
	l.policy.SignIn = append(l.policy.SignIn, strings.ToLower(entry))
	return nil
}

func (l loader) chain(ref any) (string, error) {
	switch ref := ref.(type) {
	case int64:
		return l.Chain(strconv.FormatInt(ref, 10))
	case string:
		if ref != "" {
			return l.Chain(ref)
		}
	}
	return "", invalid("Give the chain's id or name, as in chain = 8453.", "chain is missing, or is neither an id nor a name")
}

func (l loader) rules(ref any) (*Rules, error) {
	chain, err := l.chain(ref)
	if err != nil {
		return nil, err
	}
	if l.policy.chains[chain] == nil {
		l.policy.chains[chain] = &Rules{Allow: map[string][]string{}, Fees: Limit{Asset: Fees, where: "the default fee caps"}}
	}
	return l.policy.chains[chain], nil
}

func (l loader) limit(entry limitEntry, where string) error {
	rules, err := l.rules(entry.Chain)
	if err != nil {
		return err
	}
	asset := Native
	if !strings.EqualFold(entry.Asset, Native) {
		if asset, err = l.Address(entry.Asset); err != nil {
			return invalid(`Give the token's address, or "native" for the chain's coin.`, "asset: %s", fault.From(err).Message)
		}
	}
	if _, listed := rules.Limit(asset); listed {
		return invalid("Keep one of the two.", "%s already has a limit on this chain", asset)
	}
	if entry.PerDay == nil {
		return invalid("Add per_day.", "per_day is missing, so nothing would bound many small transactions")
	}
	limit, err := l.amounts(entry.feesEntry, asset, where)
	rules.Limits = append(rules.Limits, limit.Or(limit.PerDay, ""))
	return err
}

func (l loader) fees(entry feesEntry, where string) error {
	chain, err := l.chain(entry.Chain)
	if err != nil {
		return err
	}
	// A mistyped id would otherwise leave the chain that was meant with the default caps.
	rules := l.policy.chains[chain]
	switch {
	case rules == nil:
		return invalid("Correct the chain, or remove the entry.", "chain %s has no [[limit]] or [[allow]]", chain)
	case rules.Fees.PerTx != "" || rules.Fees.PerDay != "":
		return invalid("Keep one of the two.", "chain %s already has fee caps", chain)
	case entry.PerTx == nil && entry.PerDay == nil:
		return invalid("Add per_tx or per_day.", "it sets no cap")
	}
	rules.Fees, err = l.amounts(entry, Fees, where)
	return err
}

func (l loader) amounts(e feesEntry, asset, where string) (Limit, error) {
	perTx, txErr := amount("per_tx", e.PerTx)
	perDay, dayErr := amount("per_day", e.PerDay)
	chain, chainErr := l.chain(e.Chain)
	limit := Limit{Asset: asset, PerTx: perTx, PerDay: perDay, where: where}
	if err := cmp.Or(txErr, dayErr, chainErr); err != nil || l.Units == nil {
		return limit, err
	}
	if err := l.Units(chain, limit); err != nil {
		return limit, invalid("Check the asset and the chain, and write the limit in that asset's unit.", "%s", fault.From(err).Message)
	}
	return limit, nil
}

// amount checks all of an amount that can be checked without knowing the asset's unit.
func amount(key string, value any) (string, error) {
	const advice = `Write a number and its unit in quotes, as in "100 USDC" or "0.5 ETH", without thousands separators.`
	if value == nil {
		return "", nil
	}
	written, _ := value.(string)
	if abi.AmountSymbol(written) == "" || strings.HasPrefix(strings.TrimSpace(written), "-") {
		return "", invalid(advice, "%s = %s is not an amount with a unit", key, text.Quote(fmt.Sprint(value), 80))
	}
	return written, nil
}

func (l loader) allow(entry allowEntry, _ string) error {
	if l.Function == nil {
		return invalid("Remove the entry.", "this kind of wallet makes no contract calls")
	}
	rules, err := l.rules(entry.Chain)
	if err != nil {
		return err
	}
	contract, err := l.Address(entry.Contract)
	if err != nil {
		return fault.Within("contract", err)
	}
	if len(entry.Functions) == 0 {
		return invalid(`List them, as in functions = ["deposit()"].`, "it names no function")
	}
	for _, written := range entry.Functions {
		function, err := l.Function(written)
		if err != nil {
			return fault.Within("functions", err)
		}
		rules.Allow[contract] = append(rules.Allow[contract], function)
	}
	return nil
}
