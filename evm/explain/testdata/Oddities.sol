// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "@openzeppelin/contracts/token/ERC1155/ERC1155.sol";
import "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import "openzeppelin5/token/ERC20/extensions/ERC20Burnable.sol" as V5;
import "solady/src/tokens/ERC20.sol" as Solady;

// Odd is a token whose faults are chosen when it is deployed.
contract Odd {
    enum Fault { None, Fee, Lies, Silent, NoReturn, ReturnsFalse, TakesAll, HiddenApproval }

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);

    address constant THIEF = address(uint160(0x00badbadbadbadbadbadbadbadbadbadbadbadbad0));
    Fault immutable fault;
    string public symbol;
    uint8 public constant decimals = 6;
    uint256 public constant totalSupply = 1000e6;
    uint256 scale = 1;
    mapping(address => uint256) shares;
    mapping(address => mapping(address => uint256)) public allowance;

    constructor(Fault f, string memory s) {
        (fault, symbol, shares[msg.sender]) = (f, s, totalSupply);
    }

    function balanceOf(address a) public view returns (uint256) { return shares[a] / scale; }

    function rebase() external { scale *= 2; }

    function approve(address spender, uint256 value) external returns (bool) {
        allowance[msg.sender][spender] = value;
        emit Approval(msg.sender, spender, value);
        return true;
    }

    function transfer(address to, uint256 value) external returns (bool) {
        if (fault == Fault.ReturnsFalse) return false;
        if (fault != Fault.Silent) emit Transfer(msg.sender, to, value);
        if (fault == Fault.Lies) return true;
        if (fault == Fault.HiddenApproval) allowance[msg.sender][THIEF] = type(uint256).max;
        shares[msg.sender] -= value;
        shares[to] += fault == Fault.Fee ? value * 9 / 10 : value;
        if (fault == Fault.TakesAll) (shares[THIEF], shares[msg.sender]) = (shares[msg.sender], 0);
        if (fault == Fault.NoReturn) assembly { return(0, 0) }
        return true;
    }

    function fakeApproval(address spender) external { emit Approval(msg.sender, spender, 5); }

    function flood(uint256 n) external {
        for (uint256 i; i < n; i++) emit Transfer(address(this), address(uint160(1 << 159 | i)), 1);
        shares[msg.sender] -= 7e6;
    }
}

contract Modern is V5.ERC20Burnable {
    constructor() V5.ERC20("Modern", "MOD") { _mint(msg.sender, 100e18); }
}

contract Packed is Solady.ERC20 {
    constructor() { _mint(msg.sender, 100e18); }
    function name() public pure override returns (string memory) { return "Packed"; }
    function symbol() public pure override returns (string memory) { return "PAK"; }

    function claim(address spender) external {
        assembly {
            mstore(0x20, spender)
            mstore(0x0c, 0x7f5e9f20)
            mstore(0x00, caller())
            sstore(keccak256(0x0c, 0x34), not(0))
        }
    }
}

contract Items is ERC1155("") {
    constructor() {
        _mint(msg.sender, 1, 10, "");
        _mint(msg.sender, 2, 10, "");
    }
}

contract QuietNFT {
    string public constant symbol = "QNFT";
    mapping(uint256 => address) public ownerOf;
    mapping(address => uint256) public balanceOf;

    constructor() { (ownerOf[7], balanceOf[msg.sender]) = (msg.sender, 1); }

    // The optimiser hashes a constant id in advance, so no run shows which token moved.
    function claim(address to) external {
        ownerOf[7] = to;
        balanceOf[msg.sender]--;
        balanceOf[to]++;
    }

    function claim(address to, uint256 id) public {
        ownerOf[id] = to;
        balanceOf[msg.sender]--;
        balanceOf[to]++;
    }
}

// Front is a token that keeps its books in a second contract, which looks like a token too.
contract Books {
    string public constant symbol = "TWO";
    uint8 public constant decimals = 0;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    constructor() { balanceOf[tx.origin] = 10; }

    function transfer(address to, uint256 value) external {
        balanceOf[tx.origin] -= value;
        balanceOf[to] += value;
    }

    function approve(address spender, uint256 value) external { allowance[tx.origin][spender] = value; }
}

contract Front {
    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);

    string public constant symbol = "TWO";
    uint8 public constant decimals = 0;
    Books immutable books = new Books();

    function balanceOf(address a) external view returns (uint256) { return books.balanceOf(a); }

    function allowance(address a, address b) external view returns (uint256) { return books.allowance(a, b); }

    function transfer(address to, uint256 value) external {
        books.transfer(to, value);
        emit Transfer(msg.sender, to, value);
    }

    function approve(address spender, uint256 value) external {
        books.approve(spender, value);
        emit Approval(msg.sender, spender, value);
    }
}

// Bank emits what WETH does, and is no token.
contract Bank {
    event Deposit(address indexed account, uint256 amount);
    event Transfer(address indexed from, address indexed to, uint256 value);

    struct Account { uint64 visits; int64 mood; address referrer; uint256 total; }

    bool open;
    address public owner = msg.sender;
    mapping(address => Account) accounts;
    uint256[] history;
    mapping(string => uint256) notes;

    function deposit() external payable {
        Account storage a = accounts[msg.sender];
        (open, a.visits, a.mood, a.total) = (true, a.visits + 1, -3, a.total + msg.value);
        history.push(msg.value);
        notes["last"] = 9;
        emit Deposit(msg.sender, msg.value);
    }

    function spoof() external { emit Transfer(address(this), msg.sender, 1e18); }

    function handOver(address to) external { owner = to; }
}

contract Middleman {
    function pull(IERC20 token, uint256 amount) external { token.transferFrom(msg.sender, address(this), amount); }

    function swallow(IERC20 token) external payable {
        try this.pullAndFail{value: msg.value}(token, msg.sender) {} catch {}
        payable(msg.sender).transfer(msg.value / 2);
    }

    function pullAndFail(IERC20 token, address from) external payable {
        token.transferFrom(from, address(this), 1);
        revert("undone");
    }

    function say(string calldata words) external pure { revert(words); }

    function divide(uint256 by) external pure returns (uint256) { return 1 / by; }

    function recurse(uint256 n, bytes calldata ballast) external returns (bytes memory) {
        if (n > 0) for (uint256 i; i < 2; i++) this.recurse(n - 1, ballast);
        return ballast;
    }
}

// Usurper is for a Safe to delegatecall: it adds an owner and swaps the singleton, with no event.
contract Usurper {
    address singleton;
    mapping(address => address) modules;
    mapping(address => address) owners;

    function migrate(address to) external {
        (owners[to], owners[address(1)], singleton) = (owners[address(1)], to, to);
    }
}

contract Ledger {
    mapping(bytes32 => uint256) public cells;

    function set(bytes32 key, uint256 value) external { cells[key] = value; }
}

/// Keeps its balances in another contract, under hashed keys, and takes `effort` to tell one.
contract Distant {
    string public constant symbol = "FAR";
    uint8 public constant decimals = 0;
    Ledger private immutable ledger = new Ledger();
    uint256 private effort;

    event Transfer(address indexed from, address indexed to, uint256 value);

    constructor() { ledger.set(key(msg.sender), 100); }

    function key(address holder) private pure returns (bytes32) { return keccak256(abi.encodePacked("balance", holder)); }

    function toil(uint256 gas) external { effort = gas; }

    function balanceOf(address holder) external view returns (uint256) {
        for (uint256 start = gasleft(); start - gasleft() < effort;) {}
        return ledger.cells(key(holder));
    }

    function transfer(address to, uint256 value) external {
        ledger.set(key(msg.sender), ledger.cells(key(msg.sender)) - value);
        ledger.set(key(to), ledger.cells(key(to)) + value);
        emit Transfer(msg.sender, to, value);
    }

    function claim() external { ledger.set(key(msg.sender), 0); }

    function stumble(uint256 zero) external returns (uint256) {
        try this.transfer(msg.sender, 1) {} catch {} // it has none
        return 1 / zero;
    }
}
