// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

/// A token whose name, symbol and revert string are markup.
contract MarkupToken {
    string public constant name = "<script>alert(1)</script>\"><meta http-equiv=refresh content=0>";
    string public constant symbol = "<img src=x onerror=alert(1)>";
    uint8 public constant decimals = 0;
    mapping(address => uint256) public balanceOf;
    uint256 public totalSupply;

    event Transfer(address indexed from, address indexed to, uint256 value);

    function mint(address to, uint256 amount) external {
        balanceOf[to] += amount;
        totalSupply += amount;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        require(balanceOf[msg.sender] >= amount, "<img src=y onerror=alert(2)>");
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
        emit Transfer(msg.sender, to, amount);
        return true;
    }
}

/// Keeps a share of what it is paid, which anyone can change between a simulation and a signature.
contract Shop {
    struct Order {
        address buyer;
        uint256[] amounts;
        bool urgent;
    }

    uint256 public percent = 10;

    function setPercent(uint256 value) external {
        percent = value;
    }

    function buy() external payable {
        payable(msg.sender).transfer(msg.value - msg.value * percent / 100);
    }

    function total(Order[] calldata orders, string calldata note) external pure returns (uint256 sum, string memory echo) {
        for (uint256 i; i < orders.length; i++) {
            for (uint256 j; j < orders[i].amounts.length; j++) {
                sum += orders[i].amounts[j] * (orders[i].urgent ? 2 : 1);
            }
        }
        echo = note;
    }
}

/// What an EIP-7702 account delegates to, to run a batch.
contract Executor {
    struct Call {
        address to;
        uint256 value;
        bytes data;
    }

    function execute(Call[] calldata calls) external {
        require(msg.sender == address(this));
        for (uint256 i; i < calls.length; i++) {
            (bool ok,) = calls[i].to.call{value: calls[i].value}(calls[i].data);
            require(ok);
        }
    }
}
