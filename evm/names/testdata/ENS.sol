// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

// Stand-ins for ENS and Basenames, written from ENSIP-10, 19, 21 and 23 and ERC-3668.

error OffchainLookup(address sender, string[] urls, bytes callData, bytes4 callback, bytes extraData);

contract Registry {
    mapping(bytes32 => address) public resolver;
    mapping(uint256 => uint256) public nameExpires;
    mapping(address => string) public nameForAddr;

    function setResolver(bytes32 node, address to) external { resolver[node] = to; }
    function setExpiry(uint256 label, uint256 time) external { nameExpires[label] = time; }
    function setNameForAddr(address account, string calldata name) external { nameForAddr[account] = name; }
}

contract Resolver {
    mapping(bytes32 => mapping(uint256 => bytes)) records;
    mapping(bytes32 => string) public name;

    function setAddr(bytes32 node, uint256 coinType, bytes calldata value) external { records[node][coinType] = value; }
    function setName(bytes32 node, string calldata value) external { name[node] = value; }
    function addr(bytes32 node) external view returns (address) { return address(bytes20(records[node][60])); }
    function addr(bytes32 node, uint256 coinType) external view returns (bytes memory) { return records[node][coinType]; }
}

// Answers for every subname: from gateways, or with its own address if it has none.
contract Wildcard {
    enum Mode { Batched, Direct, Endless, Impostor }

    Mode public mode;
    string[] urls;

    constructor(Mode m, string[] memory u) { mode = m; urls = u; }

    function resolve(bytes calldata name, bytes calldata) external view returns (bytes memory) {
        if (urls.length == 0) return abi.encode(address(this));
        revert OffchainLookup(address(this), urls, name, this.answer.selector, name);
    }

    function answer(bytes calldata response, bytes calldata name) external view returns (bytes memory) {
        if (mode == Mode.Endless) revert OffchainLookup(address(this), urls, name, this.answer.selector, name);
        return response;
    }
}

interface BatchGateway {
    struct Request { address sender; string[] urls; bytes data; }
    function query(Request[] calldata) external view returns (bool[] memory, bytes[] memory);
}

contract UniversalResolver is Registry {
    error ResolverNotFound(bytes name);
    error ResolverError(bytes data);
    error ReverseAddressMismatch(string name, bytes resolved);

    mapping(bytes => mapping(uint256 => string)) claims;

    function claim(bytes calldata account, uint256 coinType, string calldata name) external { claims[account][coinType] = name; }

    // Unlike the real one it checks only "mismatch.eth", so that the client's own check is tested.
    function reverseWithGateways(bytes calldata account, uint256 coinType, string[] calldata) external view returns (string memory name, address, address) {
        name = claims[account][coinType];
        if (keccak256(bytes(name)) == keccak256("mismatch.eth")) revert ReverseAddressMismatch(name, "");
        return (name, address(this), address(this));
    }

    function resolveWithGateways(bytes calldata name, bytes calldata data, string[] memory gateways) external view returns (bytes memory, address) {
        (, address found, bool exact) = find(name);
        if (found == address(0)) revert ResolverNotFound(name);
        (bool wildcard,) = found.staticcall(abi.encodeWithSignature("mode()"));
        if (wildcard) return forward(found, abi.encodeCall(Wildcard.resolve, (name, data)), gateways);
        if (!exact) revert ResolverNotFound(name);
        (, bytes memory result) = found.staticcall(data);
        return (result, found);
    }

    function resume(bytes memory response, bytes calldata state) external view returns (bytes memory, address) {
        (address found, bytes4 callback, bytes memory extra, string[] memory gateways) = abi.decode(state, (address, bytes4, bytes, string[]));
        if (Wildcard(found).mode() == Wildcard.Mode.Batched) {
            (bool[] memory failed, bytes[] memory responses) = abi.decode(response, (bool[], bytes[]));
            response = responses[0];
            if (failed[0]) assembly ("memory-safe") { revert(add(response, 32), mload(response)) }
        }
        return forward(found, abi.encodeWithSelector(callback, response, extra), gateways);
    }

    function forward(address found, bytes memory data, string[] memory gateways) internal view returns (bytes memory, address) {
        (bool ok, bytes memory result) = found.staticcall(data);
        if (ok) return (abi.decode(result, (bytes)), found);
        if (bytes4(result) != OffchainLookup.selector) revert ResolverError(result);
        (, string[] memory urls, bytes memory request, bytes4 callback, bytes memory extra) =
            abi.decode(this.arguments(result), (address, string[], bytes, bytes4, bytes));
        Wildcard.Mode mode = Wildcard(found).mode();
        if (mode == Wildcard.Mode.Batched) {
            BatchGateway.Request[] memory batch = new BatchGateway.Request[](1);
            batch[0] = BatchGateway.Request(found, urls, request);
            (urls, request) = (gateways, abi.encodeCall(BatchGateway.query, (batch)));
        }
        address sender = mode == Wildcard.Mode.Impostor ? found : address(this);
        revert OffchainLookup(sender, urls, request, this.resume.selector, abi.encode(found, callback, extra, gateways));
    }

    function arguments(bytes calldata data) external pure returns (bytes memory) { return data[4:]; }

    function find(bytes calldata name) internal view returns (bytes32 node, address found, bool exact) {
        uint256 end = 1 + uint8(name[0]);
        if (end == 1) return (0, address(0), false);
        (node, found,) = find(name[end:]);
        node = keccak256(abi.encode(node, keccak256(name[1:end])));
        if (resolver[node] != address(0)) return (node, resolver[node], true);
    }
}
