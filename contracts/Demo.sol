// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

/// @notice An ERC-20 token with 6 decimals, made to sit behind a proxy.
contract DemoToken {
    string public constant name = "Demo Dollar";
    string public constant symbol = "DUSD";
    uint8 public constant decimals = 6;

    uint256 public totalSupply;
    mapping(address account => uint256) public balanceOf;
    mapping(address owner => mapping(address spender => uint256)) public allowance;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);

    error InvalidInitialization();
    error ERC20InvalidReceiver(address receiver);
    error ERC20InsufficientBalance(address sender, uint256 balance, uint256 needed);
    error ERC20InsufficientAllowance(address spender, uint256 allowance, uint256 needed);

    /// @notice Mints the whole supply, once.
    function initialize(address holder, uint256 supply) external {
        require(totalSupply == 0, InvalidInitialization());
        totalSupply = supply;
        balanceOf[holder] = supply;
        emit Transfer(address(0), holder, supply);
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        emit Approval(msg.sender, spender, amount);
        return true;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        move(msg.sender, to, amount);
        return true;
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        uint256 allowed = allowance[from][msg.sender];
        require(allowed >= amount, ERC20InsufficientAllowance(msg.sender, allowed, amount));
        if (allowed != type(uint256).max) allowance[from][msg.sender] = allowed - amount;
        move(from, to, amount);
        return true;
    }

    function move(address from, address to, uint256 amount) private {
        require(to != address(0), ERC20InvalidReceiver(to));
        require(balanceOf[from] >= amount, ERC20InsufficientBalance(from, balanceOf[from], amount));
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
    }
}

/// @notice An EIP-1967 proxy whose implementation is set once.
contract DemoProxy {
    bytes32 private constant IMPLEMENTATION_SLOT = 0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc;

    event Upgraded(address indexed implementation);

    constructor(address implementation, bytes memory setup) {
        assembly {
            sstore(IMPLEMENTATION_SLOT, implementation)
        }
        emit Upgraded(implementation);
        (bool ok,) = implementation.delegatecall(setup);
        require(ok, "setup failed");
    }

    fallback() external payable {
        assembly {
            calldatacopy(0, 0, calldatasize())
            let ok := delegatecall(gas(), sload(IMPLEMENTATION_SLOT), 0, calldatasize(), 0, 0)
            returndatacopy(0, 0, returndatasize())
            if iszero(ok) { revert(0, returndatasize()) }
            return(0, returndatasize())
        }
    }
}

/// @notice Keeps tokens for their depositors. The demo gives chaintool only its bytecode.
contract PiggyBank {
    DemoToken public immutable token;

    /// No table of signatures knows this name, so the demo shows a function with types alone.
    mapping(address account => uint256) public coinsInThePiggyOf;

    event Deposit(address indexed account, uint256 amount);
    event Withdrawal(address indexed account, uint256 amount);

    constructor(DemoToken kept) {
        token = kept;
    }

    function deposit(uint256 amount) external {
        coinsInThePiggyOf[msg.sender] += amount;
        emit Deposit(msg.sender, amount);
        require(token.transferFrom(msg.sender, address(this), amount));
    }

    function withdraw(uint256 amount) external {
        require(coinsInThePiggyOf[msg.sender] >= amount, "more than was deposited");
        coinsInThePiggyOf[msg.sender] -= amount;
        emit Withdrawal(msg.sender, amount);
        require(token.transfer(msg.sender, amount));
    }
}

/// @notice The smallest useful tool.
contract Adder {
    function add(int256 a, int256 b) external pure returns (int256 sum) {
        return a + b;
    }
}
