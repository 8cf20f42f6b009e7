// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {Owned} from "./Owned.sol";

/// @notice Decides who may write entries to a registry.
interface IAuthorizer {
    /// @param sender The account that registers or updates a tool.
    /// @param target The contract that the tool calls.
    function mayRegister(address sender, address target) external view returns (bool);
}

/// @notice Admits the accounts that its owner has listed.
contract AllowList is IAuthorizer, Owned {
    mapping(address account => bool) public allowed;

    event Allowed(address indexed account, bool allowed);

    constructor(address[] memory accounts) {
        for (uint256 i; i < accounts.length; i++) {
            set(accounts[i], true);
        }
    }

    function setAllowed(address account, bool isAllowed) external onlyOwner {
        set(account, isAllowed);
    }

    function mayRegister(address sender, address) external view returns (bool) {
        return allowed[sender];
    }

    function set(address account, bool isAllowed) private {
        allowed[account] = isAllowed;
        emit Allowed(account, isAllowed);
    }
}
