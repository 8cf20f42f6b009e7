// SPDX-License-Identifier: MIT
pragma solidity ^0.8.26;

// Every word whose type compiles like another's is used in a way that shows it.
contract Shapes {
    struct Point { int64 x; int64 y; }
    struct Order { address maker; uint96 amount; bytes data; Point[] path; }
    enum Side { Buy, Sell, Hold }

    address public owner;
    uint32 public epoch;
    bool public paused;
    uint256 public total;
    int256 public drift;
    string public title;
    mapping(bytes32 => uint256) public votes;
    mapping(address => bool) public admins;
    address[] members;
    Point origin;

    event Voted(bytes32 indexed topic, address indexed voter, uint256 total);
    event Placed(address maker, uint96 amount, bytes data);
    event Joined(address[] members);
    error Denied(address caller);
    error TooMuch(uint256 total, uint32 epoch);
    error Closed();

    function narrow(uint8 a, int24 b, bytes4 c, bool d, address e, Side f) external { epoch++; }
    function nested(uint16[][] memory a, address[3] memory b, Point memory c, bool d) external { epoch++; }
    function batch(Order[] memory orders) external { epoch++; }
    function place(Order calldata order) external payable {
        for (uint256 i; i < order.path.length; i++) drift += order.path[i].x - order.path[i].y;
        emit Placed(order.maker, order.amount, order.data);
    }
    function vote(bytes32 topic, uint256 weight) external {
        if (paused) revert Closed();
        if ((total += weight) > 1e30) revert TooMuch(total, epoch);
        votes[topic] += weight;
        emit Voted(topic, msg.sender, total);
    }
    function nudge(int256 by) external { drift += by; }
    function rename(string calldata name) external {
        require(msg.sender == owner, "not the owner");
        title = name;
    }
    function pause() external {
        if (msg.sender != owner && !admins[msg.sender]) revert Denied(msg.sender);
        paused = true;
    }
    function leave(uint256 fee) external {
        if (msg.sender != owner) total += fee;
        epoch++;
    }
    function join(address member) external {
        members.push(member);
        emit Joined(members);
    }
    function pay(address payable to, uint256 amount) external { to.transfer(amount); }
    function run(address target, bytes calldata data) external returns (bytes memory result) {
        require(msg.sender == address(this));
        (, result) = target.delegatecall(data);
    }
    function close() external {
        require(msg.sender == 0x70997970C51812dc3A010C7d01b50e0d17dc79C8);
        selfdestruct(payable(msg.sender));
    }
    function adopt(address heir) external {
        owner = heir;
        total++;
        _requireOwner();
    }
    function _requireOwner() internal view { require(msg.sender == owner); }
    function free(address member) external payable {
        if (msg.value != 0) revert();
        members.push(member);
    }
    function retired() external { revert("retired"); }
    function list() external view returns (address[] memory, uint32) { return (members, epoch); }
    function where() external view returns (Point memory) { return origin; }
    function echo(Order memory order) external pure returns (Order memory) { return order; }
    function digest(uint256 a, uint256 b) external pure returns (bytes32) { return keccak256(abi.encode(a + b)); }
    function steps(uint256 n) public pure returns (uint256) { return n < 2 ? n : steps(n - 1) + steps(n - 2); }

    receive() external payable {}
}
