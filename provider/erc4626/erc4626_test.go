package erc4626_test

import (
	"testing"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/onchaintest"
	"github.com/chaintool-go/chaintool/provider/erc4626"
)

type in = onchaintest.In

func TestEachAmountIsInItsOwnTokensUnit(t *testing.T) {
	onchaintest.EachWallet(t, func(t *testing.T, w *onchaintest.World, start func(string)) {
		token := w.Create("Dollar")
		vault := w.Create("Vault", token)
		start(onchaintest.Limit(token, "350 USD6") + onchaintest.Limit(vault, "300 vUSD") +
			onchaintest.Allow(vault, "deposit(uint256,address)", "withdraw(uint256,address,address)", "redeem(uint256,address,address)"))

		w.Write("erc4626_deposit", in{"vaultAddress": vault, "assets": "250 USD6"})
		w.Holds("250000000000000000000", vault, "balanceOf(address)", w.Alice)
		w.Holds(0, token, "allowance(address,address)", w.Alice, vault)
		w.Write("erc4626_withdraw", in{"vaultAddress": vault, "assets": "100 USD6", "receiver": w.Bob}) // counts as spending USD6 too
		w.Holds(100000000, token, "balanceOf(address)", w.Bob)

		got := onchaintest.Run[*erc4626.Vault](w, "erc4626_get_vault", in{"vaultAddress": vault})
		if p := got.Position; got.TotalAssets.Asset != token.Hex() || p.Shares.Formatted != "150 vUSD" || p.Withdrawable.Formatted != "150 USD6" {
			t.Errorf("%s", onchaintest.Dump(got))
		}
		w.Write("erc4626_redeem", in{"vaultAddress": vault, "shares": got.Position.Shares.Formatted})
		w.Holds(900000000, token, "balanceOf(address)", w.Alice)

		w.Fails(fault.InvalidInput, "USD6", "erc4626_withdraw", in{"vaultAddress": vault, "assets": "100 vUSD"})
		w.Fails(fault.InvalidInput, "USD6", "erc4626_withdraw", in{"vaultAddress": vault, "assets": 100})
		w.Fails(fault.InvalidInput, "vUSD", "erc4626_redeem", in{"vaultAddress": vault, "shares": "100 USD6"})
	})
}

func TestApprovesOnlyWhatIsMissing(t *testing.T) {
	w := onchaintest.New(t)
	token := w.Create("Dollar")
	vault := w.Create("Vault", token)
	w.Do(w.Alice, token, "approve(address,uint256)", vault, 15000000)
	for _, approvals := range []int{0, 2, 1} {
		if out := w.Write("erc4626_deposit", in{"vaultAddress": vault, "assets": "10 USD6"}); len(out.Before) != approvals {
			t.Errorf("%d approvals, want %d", len(out.Before), approvals)
		}
	}
}

func TestGuards(t *testing.T) {
	w := onchaintest.New(t)
	token := w.Create("Dollar")
	w.Fails(fault.Unsupported, "ERC-4626", "erc4626_deposit", in{"vaultAddress": token, "assets": "1 USD6"})
	w.Refused(prepare.BreaksExpect, "erc4626_deposit", in{"vaultAddress": w.Create("Skimmer", token), "assets": "1 USD6"})
	w.Fails(fault.InvalidInput, "base units", "erc4626_deposit", in{"vaultAddress": w.Create("Vault", w.Create("Vague")), "assets": "1 V"})

	inflated := w.Create("Naive", token)
	w.Do(w.Alice, token, "transfer(address,uint256)", inflated, 100000000)
	w.Fails(fault.InvalidInput, "no shares", "erc4626_deposit", in{"vaultAddress": inflated, "assets": "50 USD6"})
}
