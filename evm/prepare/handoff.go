package prepare

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/resolve"
)

func (p *Preparer) handoff(ctx context.Context, plan *Plan, l *link) *Handoff {
	h := &Handoff{
		URL:     strings.TrimSuffix(p.opts.BaseURL(), "/") + "/sign#" + l.token(),
		Expires: l.expiry(),
		Request: new(walletRequest(plan.unsigned())),
		Note:    p.opts.Note,
	}
	if l.Calls[len(l.Calls)-1].To == nil {
		return h // none of the other forms can create a contract
	}
	// Neither of these can carry a sequence.
	if len(plan.Calls) == 1 {
		h.ABINinja, h.ERC681 = abiNinjaURL(plan), erc681(plan)
	}
	if p.senderIsSafe(ctx, plan) {
		h.SafeBatch = safeBatch(l, p.opts.Now())
	}
	return h
}

func walletRequest(txs []UnsignedTx) WalletRequest {
	if len(txs) == 1 {
		return WalletRequest{Method: "eth_sendTransaction", Params: []any{txs[0]}}
	}
	calls := make([]map[string]string, len(txs))
	for i, tx := range txs {
		calls[i] = map[string]string{"data": tx.Data, "value": tx.Value}
		if tx.To != "" {
			calls[i]["to"] = tx.To
		}
	}
	return WalletRequest{Method: "wallet_sendCalls", Params: []any{map[string]any{
		"version": "2.0.0", "chainId": txs[0].ChainID, "from": txs[0].From, "atomicRequired": false, "calls": calls,
	}}}
}

// abiNinjaChains are built into abi.ninja. For any other chain its page would send on mainnet.
var abiNinjaChains = []uint64{1, 10, 100, 137, 324, 8453, 10143, 31337, 42161, 80001, 84532, 534351, 534352, 11155111}

func abiNinjaURL(plan *Plan) string {
	c := plan.Calls[0]
	if c.Function == nil || c.Function.Name == "" || !slices.Contains(abiNinjaChains, plan.Chain.ID) {
		return ""
	}
	// The site numbers overloads in Etherscan's order, which we may not share, so all are opened.
	var overloads []string
	if c.Contract != nil {
		for _, e := range c.Contract.Entries {
			if e.Kind == abi.Function && e.Name == c.Function.Name && (len(e.Inputs) > 0 || !e.ReadOnly()) {
				overloads = append(overloads, fmt.Sprintf("%s_%d", url.QueryEscape(e.Name), len(overloads)))
			}
		}
	}
	if len(overloads) < 2 {
		overloads = []string{url.QueryEscape(c.Function.Name)}
	}
	return fmt.Sprintf("https://abi.ninja/%s/%d?methods=%s", c.To, plan.Chain.ID, strings.Join(overloads, ","))
}

// erc681 is given only for the two forms that wallets read alike: coin and token transfers.
func erc681(plan *Plan) string {
	const transferBytes = 4 + 2*32
	c := plan.Calls[0]
	target := fmt.Sprintf("ethereum:%s@%d", c.To, plan.Chain.ID)
	if len(c.Data) == 0 {
		return fmt.Sprintf("%s?value=%s", target, valueOf(c))
	}
	a := transfer.args(c.Data)
	if a == nil || len(c.Data) != transferBytes || valueOf(c).Sign() != 0 || common.BytesToHash(c.Data[4:36]) != common.BytesToHash(c.Data[16:36]) {
		return ""
	}
	return fmt.Sprintf("%s/transfer?address=%s&uint256=%s", target, a[0], a[1])
}

func (p *Preparer) senderIsSafe(ctx context.Context, plan *Plan) bool {
	if !plan.senderIsContract() {
		return false
	}
	// The file is a convenience beside the link, so a failed look-up only leaves it out.
	sender, err := p.opts.Resolver.Interface(ctx, plan.Client, plan.From, chain.BlockRef{})
	return err == nil && slices.ContainsFunc(sender.Proxy, func(hop resolve.Hop) bool { return hop.Kind == resolve.KindSafe })
}
