// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20} from "openzeppelin5/token/ERC20/ERC20.sol";
import {IERC20} from "openzeppelin5/token/ERC20/IERC20.sol";
import {ERC4626} from "openzeppelin5/token/ERC20/extensions/ERC4626.sol";

contract Token is ERC20 {
    uint8 immutable places;
    constructor(string memory ticker, uint8 decimals_) ERC20("Token", ticker) {
        places = decimals_;
        _mint(msg.sender, 1234567890123456789);
    }
    function decimals() public view override returns (uint8) { return places; }
    function mint(address to, uint256 amount) external { _mint(to, amount); }
    function setCap(uint256 cap) external {}
}

contract Vault is ERC4626 {
    constructor(IERC20 asset_) ERC20("Vault", "SHARE") ERC4626(asset_) {}
    function _decimalsOffset() internal pure override returns (uint8) { return 12; }
}

contract NoDecimals {
    string public constant symbol = "BARE";
    function transfer(address to, uint256 amount) external {}
    function approve(address token, uint256 amount) external {}
}

contract Market {
    struct Single { address tokenIn; address tokenOut; uint24 fee; address recipient; uint256 amountIn; uint256 amountOutMinimum; }
    struct Multi { bytes path; address recipient; uint256 amountOut; uint256 amountInMaximum; }
    struct Payment { address token; address to; uint96 amount; }
    function swapExactTokensForTokens(uint256 amountIn, uint256 amountOutMin, address[] calldata path, address to, uint256 deadline) external {}
    function exactInputSingle(Single calldata params) external {}
    function exactOutput(Multi calldata params) external {}
    function addLiquidityETH(address token, uint256 amountTokenDesired, uint256 amountETHMin) external {}
    function pay(Payment[] calldata payments) external {}
    function approve(address token, address spender, uint160 amount, uint48 expiration) external {}
    function sweepToken(address token, uint256 amount) external {}
    function setLimit(uint256 limit) external {}
    function qzxvGive(address, address tokenOwner) external {}
    function set(string calldata) external {}
    function set(address) external {}
    function withdraw(address to) external {}
}

contract Reads {
    error Qzxv(address who, uint256 much);
    struct Page { uint256 total; address[] items; }
    uint256 count;
    function qzxvPlus(uint256 n) external view returns (uint256) { return count + n + 1; }
    function bump() external returns (uint256) { return ++count; }
    function caller() external view returns (address) { return msg.sender; }
    function many(uint256 n) external pure returns (Page memory page) {
        page = Page(n, new address[](n));
        for (uint256 i; i < n; i++) page.items[i] = address(uint160(i));
    }
    function raw(bytes calldata data) external pure {
        assembly { calldatacopy(0, data.offset, data.length) return(0, data.length) }
    }
    function say(string calldata reason) external pure { revert(reason); }
    function refuse() external view { revert Qzxv(msg.sender, 7); }
    function divide(uint256 n) external pure returns (uint256) { return 1 / n; }
    function pull(IERC20 token) external { token.transferFrom(msg.sender, address(this), 5); }
}

contract Narrow {
    function qzxv(uint8 n) external pure returns (uint256) { return n + 1; }
}

contract Wide {
    function qzxv(uint256 n) external pure returns (uint256) { return n + 2; }
}

// Stands in for the Universal Resolver, and gives every name the address in its first slot.
contract EveryName {
    address holder;
    fallback(bytes calldata) external returns (bytes memory) { return abi.encode(abi.encode(holder), address(this)); }
}
