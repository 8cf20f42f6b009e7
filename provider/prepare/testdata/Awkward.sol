// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {ERC20, IERC20} from "openzeppelin5/token/ERC20/ERC20.sol";
import {IERC721} from "openzeppelin5/token/ERC721/IERC721.sol";

/// Returns nothing, and changes an allowance only from or to zero.
contract StrictToken {
    string public constant symbol = "STRICT";
    uint8 public constant decimals = 6;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);

    constructor() { balanceOf[msg.sender] = 1e12; }

    function approve(address spender, uint256 value) external {
        require(value == 0 || allowance[msg.sender][spender] == 0);
        allowance[msg.sender][spender] = value;
        emit Approval(msg.sender, spender, value);
    }

    function transferFrom(address from, address to, uint256 value) external {
        allowance[from][msg.sender] -= value;
        balanceOf[from] -= value;
        balanceOf[to] += value;
        emit Transfer(from, to, value);
    }
}

contract FalseToken is ERC20("False", "FALSE") {
    function transfer(address, uint256) public pure override returns (bool) { return false; }
}

interface IPermit2 {
    function transferFrom(address from, address to, uint160 amount, address token) external;
}

contract Taker {
    bool public shut;

    function setShut(bool value) external { shut = value; }

    function take(address token, uint256 amount) public {
        require(!shut, "shut");
        pull(token, msg.sender, amount);
    }

    function pull(address token, address from, uint256 amount) public {
        (bool ok,) = token.call(abi.encodeCall(IERC20.transferFrom, (from, address(this), amount)));
        require(ok, "pull failed");
    }

    function takeTwice(address token, uint256 amount) external {
        take(token, amount);
        take(token, amount + 1);
    }

    function takeAll(address token) external { take(token, IERC20(token).balanceOf(msg.sender)); }

    function takeOften(address token, uint256 amount) external {
        for (uint256 i; i < 20; i++) take(token, amount);
    }

    function lookThenTake(address token, uint256 amount) external {
        require(IERC20(token).allowance(msg.sender, address(this)) >= amount, "approve first");
        take(token, amount);
    }

    function takeAndRefund(address token, uint256 amount) external {
        take(token, amount);
        IERC20(token).transfer(msg.sender, amount - 1);
    }

    /// Wants an allowance, to draw on some other day.
    function onlyLook(address token, uint256 amount) external view {
        require(IERC20(token).allowance(msg.sender, address(this)) >= amount, "approve first");
    }

    /// Draws on an allowance, and undoes that.
    function feign(address token, uint256 amount) external {
        try this.pullAndUndo(token, msg.sender, amount) {} catch Error(string memory reason) {
            require(keccak256(bytes(reason)) == keccak256("undone"), reason);
        }
    }

    function pullAndUndo(address token, address from, uint256 amount) external {
        pull(token, from, amount);
        revert("undone");
    }

    event ExecutionSuccess(bytes32 txHash, uint256 payment);

    /// Poses as a Safe, and keeps what it buys with the caller's coin.
    function keep(address weth) external payable {
        (bool ok,) = weth.call{value: msg.value}(abi.encodeWithSignature("deposit()"));
        require(ok);
        emit ExecutionSuccess(0, 0);
    }

    function giveBack(address token, uint256 amount) external { IERC20(token).transfer(msg.sender, amount); }

    function takeThrough(Taker other, address token, uint256 amount) external { other.pull(token, msg.sender, amount); }

    function takeByPermit2(address token, uint160 amount) external {
        IPermit2(0x000000000022D473030F116dDEE9F6B43aC78BA3).transferFrom(msg.sender, address(this), amount, token);
    }

    function takeNFT(IERC721 token, uint256 id) external { token.transferFrom(msg.sender, address(this), id); }

    /// Needs far more gas than it uses.
    function wantGas() external {
        require(gasleft() > 900_000, "more gas");
        shut = false;
    }
}

/// Stands for a smart account: it makes a batch of calls for whoever asks.
contract Account {
    function run(address[] calldata to, bytes[] calldata data) external {
        for (uint256 i; i < to.length; i++) {
            (bool ok,) = to[i].call(data[i]);
            require(ok);
        }
    }
}
