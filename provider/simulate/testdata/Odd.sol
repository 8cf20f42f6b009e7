// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

/// Moves ether in ways that no event shows, and keeps token balances as shares.
contract Odd {
    string public constant symbol = "ODD";
    uint8 public constant decimals = 0;
    uint256 private index = 1;
    mapping(address => uint256) private shares;
    uint256 private transient depth;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Done(uint256 value);

    error Holding(uint256 balance);

    constructor() { shares[msg.sender] = 1000; }

    receive() external payable {}

    function balanceOf(address holder) external view returns (uint256) { return shares[holder] * index; }

    function transfer(address to, uint256 value) external returns (bool) {
        shares[msg.sender] -= value;
        shares[to] += value;
        emit Transfer(msg.sender, to, value);
        return true;
    }

    function rebase() external { index *= 2; }

    function sweep() external {
        emit Done(0);
        payable(msg.sender).transfer(address(this).balance);
    }

    function complain() external view { revert Holding(address(this).balance); }

    function pay(address payable to, uint256 value) external { to.transfer(value); }

    function nest() external {
        if (++depth < 3) this.nest();
        emit Done(depth);
    }

    function burn() external payable { new Mayfly{value: msg.value}(payable(0)); }

    function bequeath(address payable heir) external payable { new Mayfly{value: msg.value, salt: 0}(heir); }
}

contract Mayfly {
    constructor(address payable heir) payable { selfdestruct(heir == address(0) ? payable(address(this)) : heir); }
}

/// Acts on a contract that neither its calldata nor any event names.
contract Hand {
    Odd private odd;

    function hold(Odd target) external { odd = target; }

    function meddle() external payable {
        odd.rebase();
        payable(odd).transfer(msg.value);
    }
}
