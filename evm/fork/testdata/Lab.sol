// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Calls that are hard to simulate.
contract Lab {
    uint256 public count;
    mapping(uint256 => uint256) public cells;

    event Counted(uint256 count);
    event Tried(bool ok);
    event Transfer(address indexed from, address indexed to, uint256 value);

    function set(uint256 value) external { count = value; }

    function bump() external { emit Counted(++count); }

    function hand(address to) external returns (uint256) {
        emit Transfer(msg.sender, to, 1);
        return count;
    }

    function below(uint256 limit) external view { require(count < limit, "too high"); }

    function poke(Lab other) external { other.set(7); }

    function pokeStored() external { Lab(address(uint160(count))).set(7); }

    function add(address to) external {
        count += 100;
        emit Transfer(msg.sender, to, 100);
    }

    function reset(address to) external {
        count = 100;
        emit Transfer(msg.sender, to, 100);
    }

    function sweep(address payable to) external { to.transfer(address(this).balance); }

    function spend(address payable to, uint256 value) external { to.transfer(value); }

    function context() external view returns (uint256, uint256, uint256, bytes32, bytes32, uint256) {
        return (block.number, block.timestamp, block.basefee, blockhash(block.number - 1), blockhash(block.number - 2), msg.sender.balance);
    }

    function fill(uint256 from, uint256 n) public {
        for (uint256 i = from; i < from + n; i++) cells[i] = 1;
    }

    /// Succeeds even when the inner call runs out of gas.
    function swallow(uint256 from) external {
        require(gasleft() > 400_000, "reserve");
        (bool ok,) = address(this).call{gas: gasleft() / 4}(abi.encodeCall(this.fill, (from, 10)));
        emit Tried(ok);
    }

    function spawn() external returns (address) { return address(new Child()); }

    function spin() external pure { while (true) {} }

    function scan() external view returns (uint256 sum) {
        for (uint256 i; ; i++) sum += cells[i];
    }

    function link(uint256 n) external {
        for (uint256 i; i < n; i++) cells[i * 1000] = (i + 1) * 1000;
    }

    function chase() external view returns (uint256 place) {
        while (cells[place] != 0) place = cells[place];
    }

    function flood() external view {
        assembly { for {} 1 {} { pop(staticcall(0, 0xdead, 0, 500000, 0, 0)) } }
    }

    function ask(address target) external view returns (bytes memory answer) {
        bool ok;
        (ok, answer) = target.staticcall(hex"a3b1b31d");
        require(ok);
    }
}

contract Child {
    uint256 public born = block.number;
}
