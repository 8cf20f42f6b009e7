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
