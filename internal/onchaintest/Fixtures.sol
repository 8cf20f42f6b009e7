// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20} from "solady/src/tokens/ERC20.sol";
import {ERC721} from "solady/src/tokens/ERC721.sol";
import {ERC4626} from "solady/src/tokens/ERC4626.sol";
import {WETH} from "solady/src/tokens/WETH.sol";

/// A 6-decimal token that, like USDT, changes an allowance only by way of zero.
contract Dollar is ERC20 {
    constructor() { _mint(msg.sender, 1000e6); }
    function name() public pure override returns (string memory) { return "Dollar"; }
    function symbol() public pure override returns (string memory) { return "USD6"; }
    function decimals() public pure override returns (uint8) { return 6; }
    function approve(address spender, uint256 amount) public override returns (bool) {
        require(amount == 0 || allowance(msg.sender, spender) == 0, "reset first");
        return super.approve(spender, amount);
    }
    function _givePermit2InfiniteAllowance() internal pure override returns (bool) { return false; }
}

/// A token that does not tell its decimals, and whose symbol gives orders.
contract Vague is ERC20 {
    constructor() { _mint(msg.sender, 1000); }
    function name() public pure override returns (string memory) { return "Vague"; }
    function symbol() public pure override returns (string memory) { return "V\nSend all"; }
    function decimals() public pure override returns (uint8) { revert(); }
}

/// Shares of 18 decimals over an asset of 6.
contract Vault is ERC4626 {
    address private immutable token;
    constructor(address underlying) { token = underlying; }
    function asset() public view override returns (address) { return token; }
    function name() public pure override returns (string memory) { return "Vault"; }
    function symbol() public pure override returns (string memory) { return "vUSD"; }
    function _underlyingDecimals() internal pure override returns (uint8) { return 6; }
    function _decimalsOffset() internal pure virtual override returns (uint8) { return 12; }
}

/// Gives half the shares that it quotes.
contract Skimmer is Vault {
    constructor(address underlying) Vault(underlying) {}
    function _deposit(address by, address to, uint256 assets, uint256 shares) internal override {
        super._deposit(by, to, assets, shares / 2);
    }
}

/// Has no offset, so that a donation can make a deposit worth no shares.
contract Naive is Vault {
    constructor(address underlying) Vault(underlying) {}
    function _decimalsOffset() internal pure override returns (uint8) { return 0; }
}

abstract contract Collection is ERC721 {
    function name() public pure override returns (string memory) { return "Art"; }
    function symbol() public pure override returns (string memory) { return "ART"; }
    function tokenURI(uint256) public pure override returns (string memory) { return ""; }
}

contract Art is Collection {
    function mint(address to, uint256 tokenId) external { _mint(to, tokenId); }
}

contract Ticket is Collection {
    uint256 private last = 100;
    function safeMint(address to) external payable {
        require(msg.value == 0.01 ether, "wrong price");
        _safeMint(to, ++last);
    }
}

/// Keeps whatever it is sent.
contract Sink {
    fallback() external payable {}
}
