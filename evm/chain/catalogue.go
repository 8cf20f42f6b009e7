package chain

import (
	"strconv"
	"strings"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// Catalogue returns the built-in chains, with their keyless endpoints.
func Catalogue() []Chain {
	rows := []struct {
		id                 uint64
		names, title, coin string
		family             Family
		explorer, rpc      string
	}{
		{1, "ethereum mainnet eth", "Ethereum", "ETH", Ethereum, "etherscan.io", "ethereum.reth.rs/rpc ethereum-rpc.publicnode.com"},
		{10, "optimism op", "OP Mainnet", "ETH", OP, "optimistic.etherscan.io", "mainnet.optimism.io"},
		{56, "bsc bnb", "BNB Smart Chain", "BNB", Other, "bscscan.com", "bsc-dataseed.bnbchain.org"},
		{100, "gnosis", "Gnosis", "XDAI", Ethereum, "gnosisscan.io", "rpc.gnosischain.com"},
		{130, "unichain", "Unichain", "ETH", OP, "uniscan.xyz", "mainnet.unichain.org"},
		{137, "polygon matic", "Polygon", "POL", Polygon, "polygonscan.com", "polygon.drpc.org"},
		{143, "monad", "Monad", "MON", Other, "monadscan.com", "rpc.monad.xyz"},
		{146, "sonic", "Sonic", "S", Other, "sonicscan.org", "rpc.soniclabs.com"},
		{324, "zksync", "ZKsync Era", "ETH", ZkSync, "explorer.zksync.io", "mainnet.era.zksync.io"},
		{480, "worldchain", "World Chain", "ETH", OP, "worldscan.org", "worldchain-mainnet.g.alchemy.com/public"},
		{999, "hyperevm", "HyperEVM", "HYPE", Other, "hyperevmscan.io", "rpc.hyperliquid.xyz/evm"},
		{2741, "abstract", "Abstract", "ETH", ZkSync, "abscan.org", "api.mainnet.abs.xyz"},
		{5000, "mantle", "Mantle", "MNT", Other, "mantlescan.xyz", "rpc.mantle.xyz"},
		{8453, "base", "Base", "ETH", OP, "basescan.org", "mainnet.base.org"},
		{9745, "plasma", "Plasma", "XPL", Other, "plasmascan.to", "rpc.plasma.to"},
		{42161, "arbitrum arb", "Arbitrum One", "ETH", Arbitrum, "arbiscan.io", "arb1.arbitrum.io/rpc"},
		{42220, "celo", "Celo", "CELO", OP, "celoscan.io", "forno.celo.org"},
		{43114, "avalanche avax", "Avalanche", "AVAX", Other, "snowtrace.io", "api.avax.network/ext/bc/C/rpc"},
		{57073, "ink", "Ink", "ETH", OP, "explorer.inkonchain.com", "rpc-gel.inkonchain.com"},
		{59144, "linea", "Linea Mainnet", "ETH", Other, "lineascan.build", "rpc.linea.build"},
		{80094, "berachain", "Berachain", "BERA", Other, "berascan.com", "rpc.berachain.com"},
		{81457, "blast", "Blast", "ETH", Other, "blastscan.io", "rpc.blast.io"},
		{534352, "scroll", "Scroll", "ETH", Other, "scrollscan.com", "rpc.scroll.io"},
		{84532, "base-sepolia", "Base Sepolia", "ETH", OP, "sepolia.basescan.org", "sepolia.base.org"},
		{421614, "arbitrum-sepolia", "Arbitrum Sepolia", "ETH", Arbitrum, "sepolia.arbiscan.io", "sepolia-rollup.arbitrum.io/rpc"},
		{11155420, "optimism-sepolia op-sepolia", "OP Sepolia", "ETH", OP, "optimism-sepolia.blockscout.com", "sepolia.optimism.io"},
		{11155111, "sepolia", "Sepolia", "ETH", Ethereum, "sepolia.etherscan.io", "11155111.rpc.thirdweb.com"},
	}
	chains := make([]Chain, 0, len(rows)+1)
	for _, row := range rows {
		names := strings.Fields(row.names)
		c := Chain{
			ID: row.id, Name: names[0], Aliases: names[1:], Title: row.title, Family: row.family,
			Coin: abi.Unit{Symbol: row.coin, Decimals: 18}, Explorer: "https://" + row.explorer,
			Testnet: strings.HasSuffix(names[0], "sepolia"),
		}
		for host := range strings.FieldsSeq(row.rpc) {
			c.RPC = append(c.RPC, "https://"+host)
		}
		chains = append(chains, c)
	}
	return append(chains, Chain{
		ID: LocalID, Name: "local", Aliases: []string{"anvil", "hardhat", "localhost"}, Title: "Local node",
		Coin: abi.Unit{Symbol: "ETH", Decimals: 18}, Family: Ethereum, Testnet: true,
		RPC: []string{"http://127.0.0.1:8545"},
	})
}

// gethDevID is the chain id of geth's development mode.
const gethDevID = 1337

// unlisted describes a chain of which only the id is known. Its coin is not called ETH, which
// would misstate what a transfer is worth.
func unlisted(id uint64) Chain {
	name := strconv.FormatUint(id, 10)
	c := Chain{ID: id, Name: name, Title: "Chain " + name, Coin: abi.Unit{Symbol: "native", Decimals: 18}, Family: Other}
	if id == gethDevID {
		c.Coin.Symbol, c.Family, c.Testnet = "ETH", Ethereum, true
	}
	return c
}
