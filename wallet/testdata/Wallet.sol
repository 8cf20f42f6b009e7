// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "@openzeppelin/contracts/access/Ownable.sol";
import "@openzeppelin/contracts/token/ERC20/extensions/ERC20Votes.sol";
import "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {WETH} from "solady/src/tokens/WETH.sol";

/// A token with permits, votes, an owner and ERC-3009.
contract Dollar is ERC20Votes, Ownable {
    mapping(address => mapping(bytes32 => bool)) public authorizationState;

    constructor() ERC20("Dollar", "USDC") ERC20Permit("Dollar") {
        _mint(msg.sender, 10_000e6);
    }

    function decimals() public pure override returns (uint8) {
        return 6;
    }

    function transferWithAuthorization(address from, address to, uint256 value, uint256 validBefore, bytes32 nonce, bytes calldata signature) external {
        bytes32 kind = keccak256("TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)");
        require(ECDSA.recover(_hashTypedDataV4(keccak256(abi.encode(kind, from, to, value, 0, validBefore, nonce))), signature) == from);
        require(!authorizationState[from][nonce] && block.timestamp < validBefore);
        authorizationState[from][nonce] = true;
        _transfer(from, to, value);
    }
}

/// Comes to refuse transfers without reverting.
contract Sulky is Dollar {
    function transfer(address to, uint256 amount) public override returns (bool) {
        return block.timestamp < 4e9 && super.transfer(to, amount);
    }
}

contract Picture is ERC721("Picture", "PIC") {
    constructor() {
        for (uint256 id = 7; id < 10; id++) _mint(msg.sender, id);
    }
}

/// Takes tokens by allowance, at a price that anyone can change.
contract Shop {
    uint256 public price;

    function setPrice(uint256 to) external {
        price = to;
    }

    function buy(IERC20 token) external {
        token.transferFrom(msg.sender, address(this), price);
    }

    function pay(IERC20 token, address to, uint256 amount) external {
        token.transferFrom(msg.sender, to, amount);
    }

    function payByPermit(Dollar token, uint256 amount, uint256 deadline, uint8 v, bytes32 r, bytes32 s) external {
        token.permit(msg.sender, address(this), amount, deadline, v, r, s);
        token.transferFrom(msg.sender, address(this), amount);
    }

    function fund() external payable {}
}

/// Books a debt for whoever calls or pays it.
contract Lender is ERC20("Debt", "DEBT") {
    event BorrowAllowanceDelegated(address indexed from, address indexed to, address indexed asset, uint256 amount);

    function borrow(uint256 amount) external {
        _mint(msg.sender, amount);
    }

    function approveDelegation(address to, uint256 amount) external {
        emit BorrowAllowanceDelegated(msg.sender, to, address(this), amount);
    }

    receive() external payable {
        _mint(msg.sender, 1e18);
    }
}

/// Announces transfers but shows no balances.
contract Opaque {
    event Transfer(address indexed from, address indexed to, uint256 amount);

    function move() external {
        emit Transfer(msg.sender, address(this), 5);
    }
}

/// Can be paid.
contract Purse {
    receive() external payable {}
}

/// Returns false where others revert.
contract Quiet is Dollar {
    function transferFrom(address from, address to, uint256 amount) public override returns (bool) {
        return amount <= allowance(from, msg.sender) && super.transferFrom(from, to, amount);
    }
}

/// Charges the sender a tenth on top, with no event for it.
contract Taxed is ERC20("Taxed", "USDC") {
    mapping(address => uint256) tax;

    constructor() {
        _mint(msg.sender, 10_000e6);
    }

    function decimals() public pure override returns (uint8) {
        return 6;
    }

    function balanceOf(address holder) public view override returns (uint256) {
        return super.balanceOf(holder) - tax[holder];
    }

    function transfer(address to, uint256 amount) public override returns (bool) {
        tax[msg.sender] += amount / 10;
        return super.transfer(to, amount);
    }
}

/// Keeps balances and allowances, and announces nothing. A transfer also approves its recipient.
contract Mute {
    string public constant symbol = "USDC";
    uint8 public constant decimals = 6;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    constructor() {
        balanceOf[msg.sender] = 10_000e6;
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        return true;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        allowance[msg.sender][to] += amount;
        return move(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        allowance[from][msg.sender] -= amount;
        return move(from, to, amount);
    }

    function move(address from, address to, uint256 amount) private returns (bool) {
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        return true;
    }
}

/// Takes tokens by an old allowance whenever it is paid.
contract Trap {
    IERC20 token;

    function arm(IERC20 with) external {
        token = with;
    }

    receive() external payable {
        token.transferFrom(msg.sender, address(this), 5e6);
    }
}

/// Stands for a smart account that announces nothing.
contract Puppet {
    function execute(address to, uint256 value, bytes calldata data) external payable {
        (bool ok,) = to.call{value: value}(data);
        require(ok);
    }

    receive() external payable {}
}

/// Spends its own tokens, or those of whoever approved it, for its caller.
contract Treasury {
    function spend(IERC20 token, address to, uint256 amount) external payable {
        token.transfer(to, amount);
    }

    function draw(IERC20 token, address from, address to, uint256 amount) external payable {
        token.transferFrom(from, to, amount);
    }

    function entrust(IERC20 token, address spender, uint256 amount) external payable {
        token.approve(spender, amount);
    }

    function relay(Treasury from, IERC20 token, address to, uint256 amount) external payable {
        from.spend(token, to, amount);
    }
}

/// Gives shares for tokens and keeps a hundredth when it pays out, for a collector that no caller names.
contract Vault is ERC20("Shares", "SHARE") {
    IERC20 immutable token;

    constructor(IERC20 asset) {
        token = asset;
    }

    function deposit(uint256 amount) external {
        token.transferFrom(msg.sender, address(this), amount);
        _mint(msg.sender, amount);
    }

    function redeem(uint256 amount, address to, address owner) external {
        if (owner != msg.sender) _spendAllowance(owner, msg.sender, amount);
        _burn(owner, amount);
        claim(amount, to);
    }

    function claim(uint256 amount, address to) public {
        token.transfer(address(0xfee5fee5fee5), amount / 100);
        token.transfer(to, amount - amount / 100);
    }
}

/// Trades as aggregators do: it approves the exchange without limit, and calls it as it is told.
contract Aggregator {
    function swap(IERC20 token, uint256 amount, address exchange, bytes calldata data) external {
        token.transferFrom(msg.sender, address(this), amount);
        token.approve(exchange, type(uint256).max);
        (bool ok,) = exchange.call(data);
        require(ok);
    }
}
