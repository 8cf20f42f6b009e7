// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20, IERC20} from "openzeppelin5/token/ERC20/ERC20.sol";
import {ERC20Permit} from "openzeppelin5/token/ERC20/extensions/ERC20Permit.sol";
import {ERC4626} from "openzeppelin5/token/ERC20/extensions/ERC4626.sol";

/// A token whose calls take and return lists of any length.
contract Payroll is ERC20("Payroll", "PAY"), ERC20Permit("Payroll") {
    struct Payment {
        address to;
        uint256 amount;
    }

    function mint(address to, uint256 amount) external {
        _mint(to, amount);
    }

    function pay(Payment[] calldata payments) external {
        for (uint256 i; i < payments.length; i++) transfer(payments[i].to, payments[i].amount);
    }

    function allow(Payment[] calldata payments) external {
        for (uint256 i; i < payments.length; i++) approve(payments[i].to, payments[i].amount);
    }

    function squares(uint256 count) external pure returns (uint256[] memory list) {
        list = new uint256[](count);
        for (uint256 i; i < count; i++) list[i] = i * i;
    }
}

contract Vault is ERC4626 {
    constructor(IERC20 asset) ERC20("Vault", "vPAY") ERC4626(asset) {}
}
