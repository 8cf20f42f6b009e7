// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

/// A registry with only the original interface, and its quirks: no count or paging, an owner that
/// anyone may claim, and a tool stored once for each time that it names a category.
contract Original {
    struct Tool {
        uint256 idx;
        string name;
        string desc;
        string[] abitypes;
        bytes32[] categories;
        address target;
        address owner;
    }

    Tool[] private all;
    bytes32[] private seen;
    mapping(bytes32 => uint256[]) public toolIdxsByCategory;

    event ToolRegistered(uint256 idx, string name, address target, address indexed owner, bytes32 indexed category);
    event CategoryRegistered(uint256 idx, bytes32 indexed category);

    error OutOfBounds();
    error MissingAbiTypes();
    error InvalidAbiType();
    error MissingCategories();

    function register(
        string memory name,
        string memory desc,
        string[] memory abitypes,
        bytes32[] memory categories,
        address target,
        address owner
    ) external returns (uint256 idx) {
        require(abitypes.length > 0, MissingAbiTypes());
        for (uint256 i; i < abitypes.length; i++) {
            require(bytes(abitypes[i]).length >= 8 && bytes(abitypes[i])[0] == "f", InvalidAbiType());
        }
        require(categories.length > 0, MissingCategories());
        idx = all.length;
        all.push(Tool(idx, name, desc, abitypes, categories, target, owner));
        for (uint256 i; i < categories.length; i++) {
            if (toolIdxsByCategory[categories[i]].length == 0) {
                seen.push(categories[i]);
                emit CategoryRegistered(idx, categories[i]);
            }
            toolIdxsByCategory[categories[i]].push(idx);
            emit ToolRegistered(idx, name, target, owner, categories[i]);
        }
    }

    function getTool(uint256 idx) public view returns (Tool memory) {
        require(idx < all.length, OutOfBounds());
        return all[idx];
    }

    function getAllTools() external view returns (Tool[] memory) {
        return all;
    }

    function getRegisteredCategories() external view returns (bytes32[] memory) {
        return seen;
    }

    function getToolsByCategory(bytes32 category) public view returns (Tool[] memory tools) {
        tools = new Tool[](toolIdxsByCategory[category].length);
        for (uint256 i; i < tools.length; i++) {
            tools[i] = all[toolIdxsByCategory[category][i]];
        }
    }

    function getToolsByCategories(bytes32 category) external view returns (Tool[] memory) {
        return getToolsByCategory(category);
    }

    function getToolsByCategories(bytes32[] memory categories) external view returns (Tool[] memory tools) {
        uint256 count;
        for (uint256 i; i < categories.length; i++) {
            count += toolIdxsByCategory[categories[i]].length;
        }
        tools = new Tool[](count);
        count = 0;
        for (uint256 i; i < categories.length; i++) {
            Tool[] memory some = getToolsByCategory(categories[i]);
            for (uint256 j; j < some.length; j++) {
                tools[count++] = some[j];
            }
        }
    }

    function getDescriptions(uint256[] memory idxs) external view returns (string[] memory descs) {
        descs = new string[](idxs.length);
        for (uint256 i; i < idxs.length; i++) {
            descs[i] = getTool(idxs[i]).desc;
        }
    }
}

/// Makes many calls in one transaction, as its own sender.
contract Relay {
    function relay(address to, bytes[] calldata calls) external {
        for (uint256 i; i < calls.length; i++) {
            (bool ok,) = to.call(calls[i]);
            require(ok);
        }
    }
}
