# shapes-VERSION.json is this file through that Vyper: vyper -f combined_json, keeping abi and bytecode_runtime.

event Paid:
    payer: indexed(address)
    amount: uint256
    note: String[64]

owner: public(address)
total: public(uint256)
title: public(String[64])
allowed: public(HashMap[address, bool])
members: DynArray[address, 8]

@internal
def _add(amount: uint256):
    self.total += amount

@external
@payable
def pay(note: String[64], tip: uint256 = 1):
    self._add(msg.value + tip)
    log Paid(msg.sender, self.total, note)

@external
def hand_over(owner: address, title: String[64]):
    assert msg.sender == self.owner, "not the owner"
    self.owner = owner
    self.title = title

@external
def allow(members: DynArray[address, 8], flag: bool) -> bool:
    self.members = members
    for member in members:
        self.allowed[member] = flag
    return True

@external
@view
def list_members() -> DynArray[address, 8]:
    return self.members

@external
@pure
def pick(amounts: uint256[4], i: uint256, small: uint8, signed: int128, rate: decimal) -> uint256:
    return amounts[i] * 2

@external
def forward(target: address, data: Bytes[2048]):
    raw_call(target, data)

@external
@payable
def __default__():
    self._add(msg.value)
