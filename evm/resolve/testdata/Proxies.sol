// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC1967Proxy} from "openzeppelin5/proxy/ERC1967/ERC1967Proxy.sol";
import {TransparentUpgradeableProxy} from "openzeppelin5/proxy/transparent/TransparentUpgradeableProxy.sol";
import {BeaconProxy} from "openzeppelin5/proxy/beacon/BeaconProxy.sol";
import {UpgradeableBeacon} from "openzeppelin5/proxy/beacon/UpgradeableBeacon.sol";
import {UUPSUpgradeable} from "openzeppelin5/proxy/utils/UUPSUpgradeable.sol";
import {Clones} from "openzeppelin5/proxy/Clones.sol";
import {LibClone} from "solady/src/utils/LibClone.sol";
import {LibCWIA} from "solady/src/utils/legacy/LibCWIA.sol";
import {ERC1967Factory} from "solady/src/utils/ERC1967Factory.sol";

contract Coin {
    event Transfer(address indexed from, address indexed to, uint256 value);
    error TooPoor(uint256 short);
    mapping(address => uint256) public balanceOf;
    function name() external pure returns (string memory) { return "Test Coin"; }
    function symbol() external pure returns (string memory) { return "COIN"; }
    function decimals() external pure returns (uint8) { return 6; }
    function transfer(address recipient, uint256 coins) external returns (bool) {
        if (balanceOf[msg.sender] < coins) revert TooPoor(coins - balanceOf[msg.sender]);
        balanceOf[msg.sender] -= coins;
        balanceOf[recipient] += coins;
        emit Transfer(msg.sender, recipient, coins);
        return true;
    }
}

contract OwnedCoin is Coin, UUPSUpgradeable {
    address public immutable owner = msg.sender;
    function _authorizeUpgrade(address) internal view override { require(msg.sender == owner); }
}

contract UnguardedCoin is Coin, UUPSUpgradeable {
    function _authorizeUpgrade(address) internal view override {}
}

contract Counter {
    uint256 public count;
    function increment() external { count++; }
    function owner() external pure returns (address) { return address(0xabcdef); }
}

contract Obscure {
    event Qzxv(address indexed who, uint256 much);
    address keeper = msg.sender;
    function qzxvWibble(address to, uint256 much) external {
        require(msg.sender == keeper, "keeper only");
        emit Qzxv(to, much);
        payable(to).transfer(much);
    }
    function burn(uint256 much) external { keeper = address(uint160(much + 1)); }
}

contract Cloner {
    address public implementation;
    mapping(uint256 => address) public made;
    constructor(address logic, address beacon) {
        implementation = logic;
        made[0] = Clones.clone(logic);
        made[1] = Clones.cloneWithImmutableArgs(logic, "args");
        made[2] = LibClone.clone(logic);
        made[3] = LibClone.clone_PUSH0(logic);
        made[4] = LibCWIA.clone(logic, "args");
        made[5] = LibClone.deployERC1967(logic);
        made[6] = LibClone.deployERC1967I(logic);
        made[7] = LibClone.deployERC1967BeaconProxy(beacon);
        made[8] = LibClone.deployERC1967IBeaconProxy(beacon);
        made[9] = new ERC1967Factory().deploy(logic, msg.sender);
    }
    function clone() external returns (address) { return Clones.clone(implementation); }
    function proxy() external returns (address) { return address(new ERC1967Proxy(implementation, hex"313ce567")); }
}

library Sums {
    function double(uint256 n) external pure returns (uint256) { return 2 * n; }
}

contract LibraryUser {
    function quadruple(uint256 n) external pure returns (uint256) { return Sums.double(Sums.double(n)); }
    function multicall(bytes calldata data) external { (bool ok,) = address(this).delegatecall(data); require(ok); }
    fallback() external { Sums.double(1); }
}

abstract contract Forwarding {
    function next() internal view virtual returns (address);
    function put(bytes32 slot, address value) internal { assembly { sstore(slot, value) } }
    function get(bytes32 slot) internal view returns (address value) { assembly { value := sload(slot) } }
    fallback() external payable {
        (bool ok, bytes memory data) = next().delegatecall(msg.data);
        assembly {
            if ok { return(add(data, 32), mload(data)) }
            revert(add(data, 32), mload(data))
        }
    }
}

contract InSlot is Forwarding {
    bytes32 immutable slot;
    constructor(bytes32 where, address logic) { put(slot = where, logic); }
    function next() internal view override returns (address) { return get(slot); }
}

contract Zeppelin is Forwarding {
    constructor(address logic) {
        put(keccak256("org.zeppelinos.proxy.implementation"), logic);
        put(keccak256("org.zeppelinos.proxy.admin"), msg.sender);
    }
    function next() internal view override returns (address) {
        require(msg.sender != get(keccak256("org.zeppelinos.proxy.admin")));
        return get(keccak256("org.zeppelinos.proxy.implementation"));
    }
}

contract Sequence is Forwarding {
    constructor(address logic) { put(bytes32(uint256(uint160(address(this)))), logic); }
    function next() internal view override returns (address) { return get(bytes32(uint256(uint160(address(this))))); }
}

// The target is stored nowhere as it is, and the standard slot holds a decoy.
contract Homemade is Forwarding {
    mapping(uint256 => uint160) hidden;
    constructor(address logic, address decoy) {
        hidden[7] = ~uint160(logic);
        put(bytes32(uint256(keccak256("eip1967.proxy.implementation")) - 1), decoy);
    }
    function next() internal view override returns (address) { return address(~hidden[7]); }
    function version() external pure returns (uint256) { return 1; }
}

contract Scheduled is Forwarding {
    address current;
    address pending;
    uint256 fromBlock = block.number + 100;
    uint256 fromTime = block.timestamp + 1 days;
    constructor(address first, address second) { (current, pending) = (first, second); }
    function next() internal view override returns (address) {
        return block.number >= fromBlock && block.timestamp >= fromTime ? pending : current;
    }
}

contract Guarded is Forwarding {
    address keeper = msg.sender;
    address logic;
    constructor(address to) { logic = to; }
    function next() internal view override returns (address) { require(msg.sender == keeper); return logic; }
}

contract Unitroller is Forwarding {
    address public admin = msg.sender;
    address public pendingAdmin;
    address public comptrollerImplementation;
    constructor(address logic) { comptrollerImplementation = logic; }
    function next() internal view override returns (address) { return comptrollerImplementation; }
}

contract Eip897 is Forwarding {
    address public implementation;
    uint256 public constant proxyType = 2;
    constructor(address logic) { implementation = logic; }
    function next() internal view override returns (address) { return implementation; }
}

contract Directory {
    address public owner = msg.sender;
    mapping(bytes32 => address) entries;
    constructor(address logic) { entries[keccak256("Coin")] = logic; }
    function getAddress(string memory entry) external view returns (address) { return entries[keccak256(bytes(entry))]; }
    function getApp(bytes32, bytes32 id) external view returns (address) { return entries[id]; }
    function getImplementation(bytes4 selector) external view returns (address) {
        return selector == Coin.symbol.selector || selector == Coin.decimals.selector ? entries[keccak256("Coin")] : address(0);
    }
}

contract AragonApp is Forwarding {
    Directory public kernel;
    bytes32 public appId = keccak256("Coin");
    uint256 public constant proxyType = 2;
    constructor(Directory to) { kernel = to; }
    function next() internal view override returns (address) { return kernel.getApp("base", appId); }
}

contract ResolvedDelegate is Forwarding {
    mapping(address => string) entry;
    mapping(address => Directory) manager;
    constructor(Directory to) { entry[address(this)] = "Coin"; manager[address(this)] = to; }
    function next() internal view override returns (address) { return manager[address(this)].getAddress(entry[address(this)]); }
}

contract BySelector is Forwarding {
    Directory dictionary;
    constructor(Directory to) { dictionary = to; }
    function next() internal view override returns (address to) { require((to = dictionary.getImplementation(msg.sig)) != address(0)); }
}

contract ChugSplash is Forwarding {
    constructor(address logic) {
        put(bytes32(uint256(keccak256("eip1967.proxy.implementation")) - 1), logic);
        put(bytes32(uint256(keccak256("eip1967.proxy.admin")) - 1), msg.sender);
    }
    function setCode(bytes calldata) external view {
        require(msg.sender == get(0xb53127684a568b3173ae13b9f8a6016e243e63b6e8ee1178d6a717850b5d6103));
    }
    function next() internal view override returns (address) { return get(bytes32(uint256(keccak256("eip1967.proxy.implementation")) - 1)); }
}

contract Synth is Coin {
    address messageSender;
    function setMessageSender(address sender) external { messageSender = sender; }
}

contract SynthProxy {
    address public owner = msg.sender;
    Synth public target;
    constructor(Synth to) { target = to; }
    fallback(bytes calldata input) external returns (bytes memory) {
        target.setMessageSender(msg.sender);
        (bool ok, bytes memory output) = address(target).call(input);
        require(ok);
        return output;
    }
}

// Its loupe can be made to lie, and facets() to fail.
contract Diamond is Forwarding {
    struct Facet { address facet; bytes4[] selectors; }
    struct Cut { address facet; uint8 action; bytes4[] selectors; }
    address immutable keeper = msg.sender;
    uint256[8] gap;
    mapping(bytes4 => address) routes;
    Facet[] claimed;
    bool tooLarge;
    function claim(address facet, bytes4[] calldata selectors) external {
        claimed.push(Facet(facet, selectors));
        for (uint256 i; i < selectors.length; i++) routes[selectors[i]] = facet;
    }
    function route(bytes4 selector, address facet) external { routes[selector] = facet; }
    function grow() external { tooLarge = true; }
    function diamondCut(Cut[] calldata, address, bytes calldata) external view { require(msg.sender == keeper); }
    function owner() external view returns (address) { return keeper; }
    function facets() external view returns (Facet[] memory) { require(!tooLarge); return claimed; }
    function facetAddresses() external view returns (address[] memory all) {
        all = new address[](claimed.length);
        for (uint256 i; i < all.length; i++) all[i] = claimed[i].facet;
    }
    function facetFunctionSelectors(address facet) external view returns (bytes4[] memory none) {
        for (uint256 i; i < claimed.length; i++) if (claimed[i].facet == facet) return claimed[i].selectors;
    }
    function next() internal view override returns (address to) { require((to = routes[msg.sig]) != address(0)); }
}

// Each slot that it reads names the next, without end.
contract Endless is Forwarding {
    function next() internal view override returns (address to) {
        for (uint256 i; ; i++) if ((to = get(bytes32(i))) != address(0)) return to;
    }
}

contract OldToken {
    bytes32 public constant symbol = "MKR";
    bytes32 public constant name = "Maker";
    uint256 public constant decimals = 18;
}

contract Named {
    string public symbol;
    string public name;
    uint8 public decimals = 18;
    constructor(string memory s, string memory n) { (symbol, name) = (s, n); }
}

contract Feed {
    uint8 public decimals = 8;
}
