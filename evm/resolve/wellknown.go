package resolve

import "github.com/ethereum/go-ethereum/common"

// Selectors by which proxies and tokens are known and asked.
var (
	selSymbol              = [4]byte{0x95, 0xd8, 0x9b, 0x41} // symbol()
	selName                = [4]byte{0x06, 0xfd, 0xde, 0x03} // name()
	selDecimals            = [4]byte{0x31, 0x3c, 0xe5, 0x67} // decimals()
	selOwner               = [4]byte{0x8d, 0xa5, 0xcb, 0x5b} // owner()
	selAdmin               = [4]byte{0xf8, 0x51, 0xa4, 0x40} // admin()
	selTransfer            = [4]byte{0xa9, 0x05, 0x9c, 0xbb} // transfer(address,uint256)
	selBalanceOf           = [4]byte{0x70, 0xa0, 0x82, 0x31} // balanceOf(address)
	selSupportsInterface   = [4]byte{0x01, 0xff, 0xc9, 0xa7} // supportsInterface(bytes4)
	selImplementation      = [4]byte{0x5c, 0x60, 0xda, 0x1b} // implementation()
	selChildImplementation = [4]byte{0xda, 0x52, 0x57, 0x16} // childImplementation()
	selMasterCopy          = [4]byte{0xa6, 0x19, 0x48, 0x6e} // masterCopy()
	selProxyType           = [4]byte{0x45, 0x55, 0xd5, 0xc9} // proxyType()
	selProxiableUUID       = [4]byte{0x52, 0xd1, 0x90, 0x2d} // proxiableUUID()
	selUpgradeTo           = [4]byte{0x36, 0x59, 0xcf, 0xe6} // upgradeTo(address)
	selUpgradeToAndCall    = [4]byte{0x4f, 0x1e, 0xf2, 0x86} // upgradeToAndCall(address,bytes)
	selComptroller         = [4]byte{0xbb, 0x82, 0xaa, 0x5e} // comptrollerImplementation()
	selSetImplementation   = [4]byte{0x55, 0x5b, 0xcc, 0x40} // _setImplementation(address,bool,bytes)
	selTarget              = [4]byte{0xd4, 0xb8, 0x39, 0x92} // target()
	selSetCode             = [4]byte{0x6c, 0x5d, 0x4a, 0xd0} // setCode(bytes)
	selGetAddress          = [4]byte{0xbf, 0x40, 0xfa, 0xc1} // getAddress(string)
	selKernel              = [4]byte{0xd4, 0xaa, 0xe0, 0xc4} // kernel()
	selAppID               = [4]byte{0x80, 0xaf, 0xde, 0xa8} // appId()
	selFacets              = [4]byte{0x7a, 0x0e, 0xd6, 0x27} // facets()
	selFacetAddresses      = [4]byte{0x52, 0xef, 0x6b, 0x2c} // facetAddresses()
	selFacetSelectors      = [4]byte{0xad, 0xfc, 0xa1, 0x5e} // facetFunctionSelectors(address)
	selDiamondCut          = [4]byte{0x1f, 0x93, 0x1c, 0x1c} // diamondCut((address,uint8,bytes4[])[],address,bytes)
)

// Slots in which proxies keep their target or their admin.
var (
	// keccak256("eip1967.proxy.implementation") - 1
	slotImplementation = common.HexToHash("0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc")
	// keccak256("eip1967.proxy.beacon") - 1
	slotBeacon = common.HexToHash("0xa3f0ad74e5423aebfd80d3ef4346578335a9a72aeaee59ff6cb3582b35133d50")
	// keccak256("eip1967.proxy.admin") - 1
	slotAdmin = common.HexToHash("0xb53127684a568b3173ae13b9f8a6016e243e63b6e8ee1178d6a717850b5d6103")
	// keccak256("org.zeppelinos.proxy.implementation")
	slotZeppelin = common.HexToHash("0x7050c9e0f4ca769c69bd3a8ef740bc37934f8e2c036e5a723fd8ee048ed3f8c3")
	// keccak256("org.zeppelinos.proxy.admin")
	slotZeppelinAdmin = common.HexToHash("0x10d6a54a4754c8869d6886b5f5d7fbfa5b4522237ea5c60d11bc4e7a1ff9390b")
	// keccak256("fallback_manager.handler.address")
	slotSafeHandler = common.HexToHash("0x6c9a6c4a39284e37ed1cf53d337577d14212a4870fb976a4366c693b939918d5")
	// keccak256("PROXIABLE")
	slotProxiable = common.HexToHash("0xc5f16f0fcc639fa48a6947836d9850f504798523bf8c9a3a87d5876cf622bcf7")
	// keccak256("matic.network.proxy.implementation")
	slotPolygon = common.HexToHash("0xbaab7dbf64751104133af04abc7d9979f0fda3b059a322a8333f533d3f32bf7f")
	// keccak256("matic.network.proxy.owner")
	slotPolygonOwner = common.HexToHash("0x44f6e2e8884cba1236b7f22f351fa5d88b17292b7e0225ca47e5ecdf6055cdd6")
)
