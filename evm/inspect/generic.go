package inspect

import (
	"cmp"
	"context"
	"maps"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/internal/text"
)

// generic says what can be said of a message of no known standard, by the forms that are found in it at any depth.
func (r *reading) generic(ctx context.Context, t *TypedData) error {
	var orders []record
	var carried []*node
	contracts := []common.Address{orZero(t.VerifyingContract)}
	t.message.walk(func(m record) {
		r.permitForms(m)
		if m["offerer"] != nil && len(m.list("offer")) > 0 && m["consideration"] != nil {
			orders = append(orders, m)
			for _, item := range slices.Concat(m.list("offer"), m.list("consideration")) {
				contracts = append(contracts, item.address("token"))
			}
		}
		if n := carriedCall(m, orZero(r.From)); n != nil {
			carried = append(carried, n)
		}
	})
	if err := r.learn(ctx, contracts, nil); err != nil {
		return err
	}
	where := "no contract in particular"
	if t.VerifyingContract != nil {
		if where = "the contract " + t.VerifyingContract.Hex(); r.codeless(*t.VerifyingContract) {
			r.unknown("There is no contract at %s on this chain.", t.VerifyingContract.Hex())
		}
	}
	r.say("this is a message of type %s for %s. It follows no standard that we know, so what it authorises is up to whoever receives it", text.Quote(t.PrimaryType, 64), where)
	r.risk(explain.Medium, RiskUnknownMessage, "A signed message can authorise transfers, orders or log-ins, and we cannot tell which this does. Sign only if you trust the site and recognise every field.")
	r.orders(orders)
	if len(carried) == 0 {
		return nil
	}
	root := carried[0]
	if len(carried) > 1 {
		root = &node{anywhere: true, children: carried}
	}
	r.notSimulated("how its receiver would make the calls in it is unknown")
	return r.explainCalls(ctx, root, nil, nil)
}

func (r record) walk(visit func(record)) {
	visit(r)
	var descend func(value any)
	descend = func(value any) {
		switch v := value.(type) {
		case record:
			v.walk(visit)
		case []any:
			for _, item := range v {
				descend(item)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r)) {
		descend(r[name])
	}
}

// permitForms finds the many permits that depart from the standards by a field or two.
func (r *reading) permitForms(m record) {
	spender, isPermit := m["spender"].(common.Address)
	for _, name := range []string{"value", "amount"} {
		if n, ok := m[name].(*big.Int); ok && isPermit && explain.IsUnlimited(n) {
			r.risk(explain.High, explain.RiskUnlimitedApproval, "It names a spender, %s, and an unlimited amount, as an unlimited approval does.", spender.Hex())
		}
	}
	if operator, ok := m["operator"].(common.Address); ok && m["approved"] == true {
		r.risk(explain.High, explain.RiskOperatorApproval, "It names an approved operator, %s, as an approval of a whole collection does.", operator.Hex())
	}
}

// carriedCall returns the call in an ERC-4337 operation, a meta-transaction or their like, if it is one that we can read.
func carriedCall(m record, signer common.Address) *node {
	n := &node{caller: cmp.Or(m.address("from"), signer), to: cmp.Or(m.address("to"), m.address("target")), value: m.number("value"), data: m.bytes("data")}
	if account := cmp.Or(m.address("sender"), m.address("safe")); m["callData"] != nil && n.to == (common.Address{}) {
		n = &node{to: account, data: m.bytes("callData"), nonce: m.number("nonce")}
	}
	if len(n.data) < 4 || n.to == (common.Address{}) || intents()[[4]byte(n.data)].Name+wrappers()[[4]byte(n.data)].Name == "" {
		return nil
	}
	return n
}

// orders words what has the form of Seaport's orders: the most that each gives, and the least that it gets.
func (r *reading) orders(orders []record) {
	var phrases []string
	for _, order := range orders {
		offerer := order.address("offerer")
		var gives, gets []string
		for _, item := range order.list("offer") {
			gives = append(gives, r.item(item, slices.MaxFunc(amountsOf(item), (*big.Int).Cmp)))
		}
		for _, item := range order.list("consideration") {
			if least := slices.MinFunc(amountsOf(item), (*big.Int).Cmp); item.address("recipient") == offerer && least.Sign() > 0 {
				gets = append(gets, r.item(item, least))
			}
		}
		if len(gets) == 0 {
			gets = []string{"nothing"}
			r.risk(explain.High, explain.RiskNothingBack, "It has the form of a Seaport order that gives away %s of %s with nothing coming back.", explain.List(gives), offerer.Hex())
		}
		phrases = append(phrases, explain.List(gives)+" for "+explain.List(gets))
	}
	if len(phrases) > 0 {
		r.say("read as Seaport would, it offers %s", explain.List(phrases))
	}
}

func amountsOf(item record) []*big.Int {
	return []*big.Int{item.number("startAmount"), item.number("endAmount")}
}

func (r *reading) item(item record, amount *big.Int) string {
	const coin, erc20, erc721, erc1155 = 0, 1, 2, 3
	token, id := item.address("token"), " #"+item.number("identifierOrCriteria").String()
	switch item.number("itemType").Uint64() {
	case coin:
		return r.amount(leg{amount: amount})
	case erc20:
		return r.token(token).Amount(amount)
	case erc721:
		return r.token(token).String() + id
	case erc1155:
		return amount.String() + " " + r.token(token).String() + id
	default:
		return amount.String() + " of the taker's choice of " + r.token(token).String()
	}
}
