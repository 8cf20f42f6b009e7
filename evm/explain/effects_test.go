package explain_test

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

const (
	transfer = "transfer(address,uint256)"
	approve  = "approve(address,uint256)"
	ether    = 1_000_000_000_000_000_000
)

func TestReadyCallsMatchAnvilAndRaiseNoAlarm(t *testing.T) {
	l := newLab(t)
	for _, c := range l.Calls {
		t.Run(c.Name, func(t *testing.T) {
			o := l.run(t, l.ready(c.Name)).wantAlarms().wantApprovals().wantControl()
			var got, want []string
			for _, change := range o.AssetChanges {
				got = append(got, change.Asset+change.Holder+change.Delta)
			}
			for _, change := range c.Expected.BalanceChanges {
				asset := l.Addresses[change.Token].Hex()
				if change.Token == "ETH" {
					asset = explain.Native
				}
				want = append(want, asset+change.Holder.Hex()+change.Delta)
			}
			o.same("balances", got, want)
			if len(o.Events) != c.Expected.LogCount || o.EffectsUnknown || len(o.Unknown) > 0 {
				t.Errorf("%d events, want %d; unknown: %q", len(o.Events), c.Expected.LogCount, o.Unknown)
			}
			if strings.Contains(asJSON(o.Events), "unknown event") || strings.Contains(asJSON(o.Calls), `"inferred"`) {
				t.Errorf("not all is decoded: %s", asJSON(o.Brief(true)))
			}
		})
	}
	l.run(t, l.ready("erc20-transfer")).
		wantSummary("The sender would send 250 USD6 to "+stranger.Hex(), "USD6 is "+l.Addresses["USD6"].Hex(), "The fee would be about", "not verified").
		wantDiff("balanceOf["+stranger.Hex()[:6], "0 USD6 → 250 USD6")
	l.run(t, l.ready("v2-eth-in")).wantSummary("The sender would pay 1 ETH and receive ")
	l.run(t, l.ready("safe-exec")).wantSummary(l.Addresses["safe"].Hex() + " would send 5000 USD6 to " + stranger.Hex())
}

func TestBalancesDecideOverEvents(t *testing.T) {
	l := newLab(t)
	send := func(fault int) outcome {
		return l.run(t, message(deployer, l.odd(t, fault, "ODD"), transfer, stranger, 100_000_000))
	}
	plain := []string{held(deployer, "-100 ODD"), held(stranger, "+100 ODD")}
	send(honest).wantAssets(plain...).wantAlarms()
	send(silent).wantAssets(plain...).wantAlarms(explain.RiskMisreported)
	if o := send(noReturn).wantAssets(plain...).wantAlarms(); !o.Success || o.ReturnedFalse {
		t.Errorf("no return value must be success: %s", o.summary)
	}
	if o := send(returnsFalse).wantAssets().wantAlarms(explain.RiskReturnedFalse).wantSummary("return false"); !o.ReturnedFalse {
		t.Error("ReturnedFalse is not set")
	}
	o := send(takesFee).wantAssets(held(deployer, "-100 ODD"), held(stranger, "+90 ODD")).wantAlarms(explain.RiskShortDelivery).wantSummary("90 ODD at")
	if o.AssetChanges[1].Claimed != "100000000" {
		t.Errorf("claimed: %+v", o.AssetChanges[1])
	}
	if o := send(lies).wantAssets().wantAlarms(explain.RiskShortDelivery); len(o.Unknown) == 0 {
		t.Error("the lie is not mentioned")
	}
	send(takesAll).wantAssets(held(deployer, "-1000 ODD"), held(stranger, "+100 ODD"), held(thief, "+900 ODD")).
		wantAlarms(explain.RiskExtraLoss, explain.RiskMisreported)
	l.run(t, message(deployer, l.odd(t, honest, "ODD"), "rebase()")).wantAssets(held(deployer, "-500 ODD")).
		wantAlarms(explain.RiskNothingBack, explain.RiskMisreported)
	l.run(t, message(deployer, l.deploy(t, "QuietNFT"), "claim(address,uint256)", thief, 7)).
		wantAssets(held(deployer, "-1 QNFT #7"), held(thief, "+1 QNFT #7")).wantAlarms(explain.RiskNothingBack)
	l.run(t, message(deployer, l.deploy(t, "QuietNFT"), "claim(address)", thief)).
		wantAssets(held(deployer, "-1 QNFT (ids unknown)"), held(thief, "+1 QNFT (ids unknown)"))

	front := l.deploy(t, "Front")
	l.run(t, message(deployer, front, transfer, stranger, 3)).wantAssets(held(deployer, "-3 TWO"), held(stranger, "+3 TWO")).wantAlarms()
	l.run(t, message(deployer, front, approve, front, 3)).wantApprovals("erc20 " + front.Hex() + " 3 TWO").wantAlarms()

	bank := l.deploy(t, "Bank")
	l.run(t, paying(message(deployer, bank, "deposit()"), ether)).
		wantAssets(held(deployer, "-1 ETH"), held(bank, "+1 ETH")).wantAlarms(explain.RiskNothingBack)
	l.run(t, message(deployer, bank, "spoof()")).wantAssets().wantAlarms(explain.RiskEffectsUnknown)
}

func TestATokenWhoseBalancesAreHardToRead(t *testing.T) {
	l := newLab(t)
	far := l.deploy(t, "Distant")
	l.run(t, message(deployer, far, "claim()")).wantAssets(held(deployer, "-100 FAR")).wantAlarms(explain.RiskNothingBack, explain.RiskMisreported)
	if got := l.run(t, message(deployer, far, "stumble(uint256)", 0)).Revert; got.Reason != "panic 0x12: division by zero" {
		t.Errorf("a failure that was caught is blamed: %+v", got)
	}
	for gas, confirmed := range map[int]bool{1_000_000: true, 5_000_000: false} {
		l.mine(t, message(deployer, far, "toil(uint256)", gas))
		o := l.run(t, message(deployer, far, transfer, stranger, 3)).wantAssets(held(deployer, "-3 FAR"), held(stranger, "+3 FAR"))
		if o.EffectsUnknown == confirmed {
			t.Errorf("at %d gas: %q", gas, o.Unknown)
		}
	}
}

func TestALiquidityPositionIsOneItem(t *testing.T) {
	l := newLab(t)
	manager, count := l.Addresses["v3Positions"], "1 UNI-V3-POS #1"
	l.run(t, message(deployer, manager, "transferFrom(address,address,uint256)", deployer, stranger, 1)).
		wantAssets(held(deployer, "-"+count), held(stranger, "+"+count)).wantAlarms()
	const increase = "increaseLiquidity((uint256,uint256,uint256,uint256,uint256,uint256))"
	add := message(deployer, manager, increase, []any{1, ether, ether, 0, 0, infinite})
	l.run(t, add).wantAlarms().wantSummary("into its position UNI-V3-POS #1")
	l.mine(t, message(deployer, manager, "transferFrom(address,address,uint256)", deployer, thief, 1))
	l.run(t, add).wantAlarms(explain.RiskNothingBack)
}

func TestEtherWrappingAndItems(t *testing.T) {
	l := newLab(t)
	alice, weth := l.Accounts["alice"], l.Addresses["WETH"]
	l.run(t, fork.Message{From: alice, To: &stranger, Value: big.NewInt(ether / 2)}).
		wantAssets(held(alice, "-0.5 ETH"), held(stranger, "+0.5 ETH")).wantAlarms().wantSummary("would send 0.5 ETH to " + stranger.Hex())
	l.run(t, paying(message(alice, weth, "deposit()"), ether)).
		wantAssets(held(alice, "-1 ETH"), held(alice, "+1 WETH"), held(weth, "+1 ETH")).wantAlarms()
	l.run(t, message(alice, weth, "withdraw(uint256)", ether)).
		wantAssets(held(alice, "+1 ETH"), held(alice, "-1 WETH"), held(weth, "-1 ETH")).wantAlarms()
	l.run(t, message(alice, l.Addresses["v2Router"], "swapExactTokensForETH(uint256,uint256,address[],address,uint256)",
		1000_000_000, 0, []common.Address{l.Addresses["USD6"], weth}, alice, infinite)).wantAlarms().wantSummary("pay 1000 USD6 and receive 0.5")

	// What a failed frame did is undone, though the transaction succeeds.
	middleman := l.deploy(t, "Middleman")
	l.mine(t, message(alice, weth, approve, middleman, 5))
	o := l.run(t, paying(message(alice, middleman, "swallow(address)", weth), ether)).wantAssets(held(alice, "-0.5 ETH"), held(middleman, "+0.5 ETH"))
	if len(o.Events) != 0 || o.Calls[0].Calls[0].Error != "undone" {
		t.Errorf("%s", asJSON(o.Report))
	}

	items := l.deploy(t, "Items")
	name := "token " + items.Hex()
	l.run(t, message(deployer, items, "safeBatchTransferFrom(address,address,uint256[],uint256[],bytes)", deployer, stranger, []int{1, 2}, []int{3, 4}, []byte{})).
		wantAssets(held(deployer, "-3 "+name+" #1"), held(deployer, "-4 "+name+" #2"), held(stranger, "+3 "+name+" #1"), held(stranger, "+4 "+name+" #2")).
		wantAlarms().wantApprovals().wantSummary("#2 to " + stranger.Hex())
}

func TestApprovals(t *testing.T) {
	l := newLab(t)
	alice, dai, nft, router := l.Accounts["alice"], l.Addresses["DAI"], l.Addresses["NFT"], l.Addresses["v2Router"]
	middleman := l.deploy(t, "Middleman")
	granted := func(kind string, spender common.Address, rest string) string {
		return kind + " " + spender.Hex() + " " + rest
	}
	exact, pull := message(alice, dai, approve, middleman, 5*ether), "pull(address,uint256)"

	l.run(t, exact).wantApprovals(granted("erc20", middleman, "5 DAI")).wantAlarms().
		wantSummary("would approve "+middleman.Hex()+" to spend 5 DAI").wantDiff("allowance[", "0 DAI → 5 DAI")
	l.run(t, message(alice, dai, approve, middleman, infinite)).wantApprovals(granted("erc20", middleman, "unlimited DAI")).wantAlarms(explain.RiskUnlimitedApproval)
	l.run(t, message(alice, dai, approve, router, infinite)).wantAlarms(explain.RiskUnlimitedApproval) // it was unlimited before
	l.run(t, message(alice, dai, approve, router, ether)).wantApprovals(granted("erc20", router, "1 DAI")).wantAlarms()
	l.run(t, message(alice, l.Addresses["USD6"], approve, middleman, new(big.Int).Lsh(big.NewInt(1), 100))).wantAlarms(explain.RiskUnlimitedApproval)
	l.run(t, message(alice, dai, approve, stranger, ether)).wantAlarms(explain.RiskApprovalToAccount)
	l.run(t, message(alice, dai, approve, router, 0)).wantApprovals(granted("erc20", router, "0 DAI revoked")).wantAlarms().wantSummary("would revoke the approval of")
	l.run(t, exact, message(alice, middleman, pull, dai, 5*ether)).wantApprovals().wantAlarms(explain.RiskNothingBack).wantSummary("approve 5 DAI")
	l.run(t, exact, message(alice, middleman, pull, dai, 2*ether)).wantApprovals(granted("erc20", middleman, "3 DAI"))
	l.mine(t, exact)
	l.run(t, message(alice, middleman, pull, dai, 2*ether)).wantApprovals()
	l.run(t, message(alice, middleman, pull, dai, 5*ether)).wantApprovals()

	l.run(t, message(alice, nft, "setApprovalForAll(address,bool)", middleman, true)).wantApprovals(granted("operator", middleman, "all of NFT")).wantAlarms(explain.RiskOperatorApproval)
	l.run(t, message(alice, nft, approve, middleman, 1)).wantApprovals(granted("erc721", middleman, "NFT #1")).wantAlarms()
	l.mine(t, message(alice, nft, approve, middleman, 1))
	l.run(t, message(alice, nft, approve, common.Address{}, 1)).wantApprovals(granted("erc721", middleman, "NFT #1 revoked"))
	l.run(t, message(alice, nft, "transferFrom(address,address,uint256)", alice, stranger, 1)).wantApprovals().wantAlarms()

	hidden := []string{explain.RiskUnlimitedApproval, explain.RiskHiddenApproval, explain.RiskApprovalToAccount}
	l.run(t, message(deployer, l.odd(t, hiddenApproval, "ODD"), transfer, stranger, 1)).wantApprovals(granted("erc20", thief, "unlimited ODD silent")).wantAlarms(hidden...)
	l.run(t, message(deployer, l.deploy(t, "Packed"), "claim(address)", thief)).wantApprovals(granted("erc20", thief, "unlimited PAK silent")).wantAlarms(hidden...)
	l.run(t, message(deployer, l.odd(t, honest, "ODD"), "fakeApproval(address)", thief)).wantApprovals()
}

func TestLostTokensAndMissingCode(t *testing.T) {
	l := newLab(t)
	alice, weth := l.Accounts["alice"], l.Addresses["WETH"]
	l.run(t, message(alice, weth, transfer, weth, ether)).wantAlarms(explain.RiskLostRecipient)
	l.run(t, message(alice, weth, transfer, common.Address{}, ether)).wantAlarms(explain.RiskLostRecipient)
	l.run(t, fork.Message{From: alice, To: &common.Address{}, Value: big.NewInt(1)}).wantAlarms(explain.RiskLostRecipient)
	l.run(t, message(alice, stranger, transfer, alice, 1)).wantAlarms(explain.RiskNoCode).wantSummary("there is no contract at")
	l.run(t, message(deployer, l.odd(t, honest, "LISTED"), transfer, stranger, 1)).wantAlarms(explain.RiskLookAlike).wantSummary(`"LISTED" (look-alike token 0x`)
	l.run(t, message(deployer, l.odd(t, honest, "ETH"), transfer, stranger, 1)).wantAlarms(explain.RiskLookAlike)
	l.run(t, message(alice, l.Addresses["GOV"], transfer, stranger, ether)).wantAlarms().wantSummary("1 LISTED to")

	l.Call(t, nil, "anvil_setBalance", stranger, "0x64")
	l.run(t, fork.Message{From: stranger, To: &alice, Value: big.NewInt(100)}).wantAlarms(explain.RiskInsufficientFunds)
}

// throughSafe has the Safe's owners approve a transaction on chain, and returns its execution.
func (l *lab) throughSafe(t *testing.T, inner fork.Message, operation, safeTxGas int) fork.Message {
	const fields = "address,uint256,bytes,uint8,uint256,uint256,uint256,address,address"
	safe, none := l.Addresses["safe"], common.Address{}
	args := []any{*inner.To, 0, inner.Data, operation, safeTxGas, 0, 0, none, none}
	var hash common.Hash
	ask := message(none, safe, "getTransactionHash("+fields+",uint256)", append(slices.Clone(args), 1)...)
	l.Call(t, &hash, "eth_call", testchain.Tx{To: &safe, Data: ask.Data}, "latest")
	owners := []common.Address{l.Accounts["alice"], l.Accounts["bob"]}
	slices.SortFunc(owners, common.Address.Cmp)
	var signatures []byte
	for _, owner := range owners {
		l.mine(t, message(owner, safe, "approveHash(bytes32)", hash))
		signatures = slices.Concat(signatures, common.LeftPadBytes(owner[:], 32), make([]byte, 32), []byte{1})
	}
	return message(owners[0], safe, "execTransaction("+fields+",bytes)", append(args, signatures)...)
}

func TestControl(t *testing.T) {
	l := newLab(t)
	safe, beacon, bank := l.Addresses["safe"], l.Addresses["beacon"], l.deploy(t, "Bank")
	change := func(kind string, from, to common.Address) string { return fmt.Sprintf("%s %s > %s", kind, from, to) }

	l.run(t, message(deployer, beacon, "transferOwnership(address)", thief)).wantControl(change("owner", deployer, thief)).wantAlarms(explain.RiskControl).wantSummary("new owner of")
	l.run(t, message(deployer, beacon, "transferOwnership(address)", deployer)).wantControl()
	l.run(t, message(deployer, beacon, "upgradeTo(address)", bank)).wantControl(change("implementation", l.Addresses["tokenLogic"], bank))
	l.run(t, message(deployer, bank, "handOver(address)", thief)).wantControl(change("owner", deployer, thief))
	l.run(t, message(deployer, l.Addresses["NFT"], "grantRole(bytes32,address)", crypto.Keccak256([]byte("MINTER_ROLE")), thief)).wantControl("role MINTER_ROLE > " + thief.Hex())
	if o := l.run(t, fork.Message{From: deployer, Data: l.artifacts["Bank"].Code}).wantAlarms().wantSummary("new contract's address"); o.Created == "" {
		t.Error("no created address")
	}

	l.run(t, l.throughSafe(t, message(safe, safe, "addOwnerWithThreshold(address,uint256)", thief, 1), 0, 0)).
		wantControl("safeOwner > "+thief.Hex(), "safeThreshold 2 > 1").wantAlarms(explain.RiskControl)
	l.run(t, l.throughSafe(t, message(safe, safe, "enableModule(address)", thief), 0, 0)).wantControl("safeModule > " + thief.Hex())
	l.run(t, l.throughSafe(t, message(safe, safe, "setFallbackHandler(address)", bank), 0, 0)).wantControl(change("safeFallbackHandler", l.Addresses["safeHandler"], bank))
	l.run(t, l.throughSafe(t, message(safe, l.deploy(t, "Usurper"), "migrate(address)", thief), 1, 0)).
		wantControl("safeOwner > "+thief.Hex(), change("implementation", l.Addresses["safeSingleton"], thief)).
		wantAlarms(explain.RiskControl, explain.RiskSafeDelegatecall)

	o := l.run(t, l.throughSafe(t, message(safe, l.Addresses["DAI"], transfer, stranger, 1), 0, 100_000)).
		wantAlarms(explain.RiskFailedOperation).wantSummary("1 of 1 operations inside it would fail", `"ERC20: transfer amount exceeds balance"`)
	if !o.Success || o.Operations[0].Success {
		t.Errorf("%+v", o.Operations)
	}
}
