// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {AllowList, IAuthorizer} from "./Authorizer.sol";
import {Owned} from "./Owned.sol";

/// @title A registry of contracts that agents can use as tools
/// @notice Callers of the original AgentToolRegistry work unchanged. Entries are not vetted.
/// @dev The registry's owner chooses the authorizer and has no power over tools.
contract AgentToolRegistry is Owned {
    struct Tool {
        uint256 idx;
        string name;
        string desc;
        string[] abitypes;
        bytes32[] categories;
        address target;
        /// Whoever the registrant named. It may update and retire the tool, and proves nothing.
        address owner;
    }

    struct Record {
        Tool tool;
        /// The sender of `register`.
        address registrant;
        /// The sender of the last `update`, or else the registrant.
        address author;
        bool retired;
    }

    /// @notice Who may register and update. The zero address admits everybody.
    IAuthorizer public authorizer;

    /// @notice Every tool that was ever in a category, in order of joining it.
    mapping(bytes32 category => uint256[]) public toolIdxsByCategory;

    Record[] private records;
    bytes32[] private knownCategories;
    mapping(bytes32 category => mapping(uint256 idx => bool)) private joined;

    /// One word a change: 28 bytes of a hash over all changes so far, then the tool's index.
    /// A client whose last word matches has seen this very history, so it can follow the
    /// registry through reorganisations with calls alone.
    bytes32[] private journal;

    event ToolRegistered(uint256 idx, string name, address target, address indexed owner, bytes32 indexed category);
    event CategoryRegistered(uint256 idx, bytes32 indexed category);
    event ToolUpdated(uint256 indexed idx, address indexed author);
    event ToolRetired(uint256 indexed idx);
    event AuthorizerChanged(address indexed authorizer);

    error OutOfBounds();
    error MissingAbiTypes();
    error InvalidAbiType();
    error MissingCategories();
    error NotAuthorized(address sender);
    error NotToolOwner(address sender);
    error Retired(uint256 idx);

    function setAuthorizer(IAuthorizer newAuthorizer) public onlyOwner {
        authorizer = newAuthorizer;
        emit AuthorizerChanged(address(newAuthorizer));
    }

    /// @notice Adds a tool.
    /// @param abitypes Human-readable signatures, each starting with "function".
    /// @param categories UTF-8 text, padded with zeros on the right.
    function register(
        string memory name,
        string memory desc,
        string[] memory abitypes,
        bytes32[] memory categories,
        address target,
        address owner
    ) external returns (uint256 idx) {
        idx = records.length;
        records.push().registrant = msg.sender;
        write(Tool(idx, name, desc, abitypes, categories, target, owner));
        for (uint256 i; i < categories.length; i++) {
            join(idx, categories[i]);
            emit ToolRegistered(idx, name, target, owner, categories[i]);
        }
    }

    /// @notice Replaces a tool's entry. Only its owner may, and only while authorized.
    function update(
        uint256 idx,
        string memory name,
        string memory desc,
        string[] memory abitypes,
        bytes32[] memory categories,
        address target
    ) external {
        requireToolOwner(idx);
        write(Tool(idx, name, desc, abitypes, categories, target, msg.sender));
        for (uint256 i; i < categories.length; i++) {
            join(idx, categories[i]);
        }
        emit ToolUpdated(idx, msg.sender);
    }

    /// @notice Withdraws a tool for good. Lists leave it out; it keeps its index.
    function retire(uint256 idx) external {
        requireToolOwner(idx);
        records[idx].retired = true;
        noteChange(idx);
        emit ToolRetired(idx);
    }

    /// @notice The number of tools, retired ones included.
    function toolCount() external view returns (uint256) {
        return records.length;
    }

    function getTool(uint256 idx) external view returns (Tool memory) {
        return stored(idx).tool;
    }

    function getRecord(uint256 idx) external view returns (Record memory) {
        return stored(idx);
    }

    /// @notice Up to `limit` records from index `offset` on, retired ones included.
    /// @return page The records.
    /// @return head The journal's last word, which tells whether two pages are of one state.
    function getRecords(uint256 offset, uint256 limit) external view returns (Record[] memory page, bytes32 head) {
        page = new Record[](pageSize(records.length, offset, limit));
        for (uint256 i; i < page.length; i++) {
            page[i] = records[offset + i];
        }
        head = journalHead();
    }

    /// @notice Up to `limit` journal words from position `offset` on, with the journal's length and last word.
    function getJournal(uint256 offset, uint256 limit)
        external
        view
        returns (bytes32[] memory page, uint256 length, bytes32 head)
    {
        page = new bytes32[](pageSize(journal.length, offset, limit));
        for (uint256 i; i < page.length; i++) {
            page[i] = journal[offset + i];
        }
        return (page, journal.length, journalHead());
    }

    /// @notice All tools that are not retired. Prefer `getRecords`, whose cost is bounded.
    function getAllTools() external view returns (Tool[] memory tools) {
        tools = new Tool[](records.length);
        uint256 count;
        for (uint256 idx; idx < tools.length; idx++) {
            if (!records[idx].retired) tools[count++] = records[idx].tool;
        }
        shorten(tools, count);
    }

    /// @notice Every category that was ever used, in order of first use.
    function getRegisteredCategories() external view returns (bytes32[] memory) {
        return knownCategories;
    }

    function getToolsByCategory(bytes32 category) public view returns (Tool[] memory) {
        bytes32[] memory one = new bytes32[](1);
        one[0] = category;
        return getToolsByCategories(one);
    }

    function getToolsByCategories(bytes32 category) external view returns (Tool[] memory) {
        return getToolsByCategory(category);
    }

    /// @notice The tools of each category in turn, so a tool in two of them comes twice.
    function getToolsByCategories(bytes32[] memory categories) public view returns (Tool[] memory tools) {
        uint256 count;
        for (uint256 i; i < categories.length; i++) {
            count += toolIdxsByCategory[categories[i]].length;
        }
        tools = new Tool[](count);
        count = 0;
        for (uint256 i; i < categories.length; i++) {
            uint256[] storage idxs = toolIdxsByCategory[categories[i]];
            for (uint256 j; j < idxs.length; j++) {
                Record storage record = records[idxs[j]];
                if (isListedIn(record, categories[i])) tools[count++] = record.tool;
            }
        }
        shorten(tools, count);
    }

    function getDescriptions(uint256[] calldata idxs) external view returns (string[] memory descs) {
        descs = new string[](idxs.length);
        for (uint256 i; i < idxs.length; i++) {
            descs[i] = stored(idxs[i]).tool.desc;
        }
    }

    function write(Tool memory tool) private {
        require(
            address(authorizer) == address(0) || authorizer.mayRegister(msg.sender, tool.target),
            NotAuthorized(msg.sender)
        );
        require(tool.abitypes.length > 0, MissingAbiTypes());
        for (uint256 i; i < tool.abitypes.length; i++) {
            bytes memory abitype = bytes(tool.abitypes[i]);
            require(abitype.length >= 8 && abitype[0] == "f", InvalidAbiType());
        }
        require(tool.categories.length > 0, MissingCategories());

        Record storage record = records[tool.idx];
        record.tool = tool;
        record.author = msg.sender;
        noteChange(tool.idx);
    }

    /// A category's list only grows, so that leaving a large one costs no more than leaving a small one.
    function join(uint256 idx, bytes32 category) private {
        if (joined[category][idx]) return;
        joined[category][idx] = true;
        if (toolIdxsByCategory[category].length == 0) {
            knownCategories.push(category);
            emit CategoryRegistered(idx, category);
        }
        toolIdxsByCategory[category].push(idx);
    }

    function noteChange(uint256 idx) private {
        bytes28 digest = bytes28(keccak256(abi.encode(journalHead(), msg.sender, msg.data)));
        journal.push(bytes32(digest) | bytes32(idx));
    }

    function journalHead() private view returns (bytes32) {
        return journal.length == 0 ? bytes32(0) : journal[journal.length - 1];
    }

    function stored(uint256 idx) private view returns (Record storage) {
        require(idx < records.length, OutOfBounds());
        return records[idx];
    }

    function requireToolOwner(uint256 idx) private view {
        Record storage record = stored(idx);
        require(msg.sender == record.tool.owner, NotToolOwner(msg.sender));
        require(!record.retired, Retired(idx));
    }

    function isListedIn(Record storage record, bytes32 category) private view returns (bool) {
        if (record.retired) return false;
        bytes32[] storage categories = record.tool.categories;
        for (uint256 i; i < categories.length; i++) {
            if (categories[i] == category) return true;
        }
        return false;
    }

    function pageSize(uint256 total, uint256 offset, uint256 limit) private pure returns (uint256) {
        if (offset >= total) return 0;
        return total - offset < limit ? total - offset : limit;
    }

    function shorten(Tool[] memory tools, uint256 length) private pure {
        assembly ("memory-safe") {
            mstore(tools, length)
        }
    }
}

/// @notice A registry that is closed from its first block to all but the given accounts.
/// Its deployer owns both it and the list.
contract AllowListRegistry is AgentToolRegistry {
    constructor(address[] memory accounts) {
        AllowList list = new AllowList(accounts);
        list.transferOwnership(msg.sender);
        setAuthorizer(list);
    }
}
