package inspect

import (
	"math"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/internal/text"
)

// MessageKind says which standard a piece of typed data follows.
type MessageKind string

// The kinds of typed data. A message is recognised by its whole type, never by its name alone.
const (
	// ERC2612 and DAIPermit set a token's allowance.
	ERC2612   MessageKind = "erc2612"
	DAIPermit MessageKind = "daiPermit"
	// ERC4494 approves one ERC-721 token.
	ERC4494 MessageKind = "erc4494"
	// ERC3009 authorises one transfer, to the permit's Spender.
	ERC3009 MessageKind = "erc3009"
	// Permit2Allowance sets allowances within Permit2; Permit2Transfer lets the spender take tokens once.
	Permit2Allowance MessageKind = "permit2Allowance"
	Permit2Transfer  MessageKind = "permit2Transfer"
	// SafeTx is an owner's consent to a Safe transaction.
	SafeTx MessageKind = "safeTx"
	// Generic is any other message: what it authorises is not known.
	Generic MessageKind = "generic"
)

// Never is the deadline of what does not expire.
const Never = math.MaxUint64

// TypedData is an EIP-712 message, read strictly by its declared types.
type TypedData struct {
	PrimaryType string
	Kind        MessageKind
	// Understood is set when Permits is all that a signature grants, provided that
	// VerifyingContract is the token or the Permit2 that it claims to be.
	Understood bool
	// ChainID and VerifyingContract are nil unless they are signed.
	ChainID           *big.Int
	VerifyingContract *common.Address
	// Digest is the hash that is signed, and DomainHash the domain separator within it.
	Digest, DomainHash common.Hash
	Permits            []Permit
	// Unsigned lists fields that are present but not declared, and so count for nothing.
	Unsigned []string
	// Domain and Message hold the declared fields.
	Domain, Message []abi.Value

	message record
}

// Permit is a right over tokens that a signature grants.
type Permit struct {
	Token common.Address
	// Owner is zero where the message leaves it to be whoever signs.
	Owner, Spender common.Address
	// Amount is nil for an ERC-721 token, and TokenID for any other.
	Amount, TokenID *big.Int
	// Deadline is the Unix time until which the signature can be used, and Expires that at which
	// a Permit2 allowance ends (0: in the block in which it is used). Either may be [Never].
	Deadline, Expires uint64
}

// ParseTypedData reads the JSON that eth_signTypedData_v4 takes. It makes no request.
func ParseTypedData(data []byte) (*TypedData, error) {
	object, err := decodeObject(data)
	if err != nil {
		return nil, err
	}
	rawDomain, ok := object["domain"].(map[string]any)
	if !ok {
		return nil, badTypedData("domain is missing")
	}
	s, err := readSchema(object["types"], rawDomain)
	if err != nil {
		return nil, err
	}
	primary, _ := object["primaryType"].(string)
	if s.types[primary] == nil {
		return nil, badTypedData("primaryType %s is not among the types", text.Quote(primary, 64))
	}
	domain, err := s.readStruct("domain", domainType, rawDomain, 0)
	if err != nil {
		return nil, err
	}
	t := &TypedData{PrimaryType: primary, Domain: s.values(domainType, domain), Message: []abi.Value{}}
	var message item
	if primary != domainType {
		if message, err = s.read("message", primary, object["message"], 0); err != nil {
			return nil, err
		}
		t.Message, t.message = s.values(primary, message), message.plain.(record)
	}
	t.Digest, t.Unsigned = crypto.Keccak256Hash([]byte{0x19, 0x01}, domain.encoded, message.encoded), s.unsigned
	t.DomainHash = common.Hash(domain.encoded)
	t.ChainID, _ = domain.plain.(record)["chainId"].(*big.Int)
	if contract, ok := domain.plain.(record)["verifyingContract"].(common.Address); ok {
		t.VerifyingContract = &contract
	}
	t.recognise(s)
	return t, nil
}

func (s *schema) values(typ string, it item) []abi.Value {
	values := []abi.Value{}
	for i, f := range it.shown.(abi.Record) {
		values = append(values, abi.Value{Name: f.Name, Type: s.types[typ][i].typ, Value: f.Value})
	}
	return values
}

func (t *TypedData) recognise(s *schema) {
	const (
		details       = "PermitDetails(address token,uint160 amount,uint48 expiration,uint48 nonce)"
		permissions   = "TokenPermissions(address token,uint256 amount)"
		transfer      = " permitted,address spender,uint256 nonce,uint256 deadline"
		authorisation = "WithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
		safeHead      = "SafeTx(address to,uint256 value,bytes data,uint8 operation,uint256 safeTxGas,uint256 "
		safeTail      = ",uint256 gasPrice,address gasToken,address refundReceiver,uint256 nonce)"
	)
	t.Kind = Generic
	if t.VerifyingContract == nil {
		return
	}
	m, p := t.message, Permit{Token: *t.VerifyingContract, Spender: t.message.address("spender"), Deadline: unixTime(t.message.number("deadline")), Expires: Never}
	typ := s.encodeType(t.PrimaryType)
	witnessed := s.declaration("TokenPermissions") == permissions &&
		(strings.HasPrefix(typ, "PermitWitnessTransferFrom(TokenPermissions"+transfer+",") ||
			strings.HasPrefix(typ, "PermitBatchWitnessTransferFrom(TokenPermissions[]"+transfer+","))
	switch {
	case typ == "Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)":
		p.Owner, p.Amount = m.address("owner"), m.number("value")
		t.Kind, t.Permits = ERC2612, []Permit{p}
	case typ == "Permit(address holder,address spender,uint256 nonce,uint256 expiry,bool allowed)":
		p.Owner, p.Amount, p.Deadline = m.address("holder"), allOrNothing(m["allowed"] == true), unixTime(m.number("expiry"))
		if p.Deadline == 0 {
			p.Deadline = Never
		}
		t.Kind, t.Permits = DAIPermit, []Permit{p}
	case typ == "Permit(address spender,uint256 tokenId,uint256 nonce,uint256 deadline)":
		p.TokenID = m.number("tokenId")
		t.Kind, t.Permits = ERC4494, []Permit{p}
	case typ == "Transfer"+authorisation || typ == "Receive"+authorisation:
		p.Owner, p.Spender, p.Amount, p.Deadline = m.address("from"), m.address("to"), m.number("value"), unixTime(m.number("validBefore"))
		t.Kind, t.Permits = ERC3009, []Permit{p}
	case typ == "PermitSingle(PermitDetails details,address spender,uint256 sigDeadline)"+details,
		typ == "PermitBatch(PermitDetails[] details,address spender,uint256 sigDeadline)"+details:
		t.Kind, t.Permits = Permit2Allowance, permit2Allowances(m)
	case typ == "PermitTransferFrom(TokenPermissions"+transfer+")"+permissions,
		typ == "PermitBatchTransferFrom(TokenPermissions[]"+transfer+")"+permissions, witnessed:
		t.Kind = Permit2Transfer
		for _, permitted := range m.list("permitted") {
			p.Token, p.Amount = permitted.address("token"), permitted.number("amount")
			t.Permits = append(t.Permits, p)
		}
	case typ == safeHead+"baseGas"+safeTail || typ == safeHead+"dataGas"+safeTail:
		t.Kind = SafeTx
	}
	t.Understood = t.Kind != Generic && t.Kind != SafeTx
}

// permit2Allowances reads a PermitSingle or a PermitBatch, from a message or from calldata.
func permit2Allowances(permit record) []Permit {
	var permits []Permit
	for _, d := range permit.list("details") {
		permits = append(permits, Permit{
			Token: d.address("token"), Spender: permit.address("spender"), Amount: d.number("amount"),
			Deadline: unixTime(permit.number("sigDeadline")), Expires: unixTime(d.number("expiration")),
		})
	}
	return permits
}

func allOrNothing(all bool) *big.Int {
	if all {
		return common.MaxHash.Big()
	}
	return new(big.Int)
}

func unixTime(n *big.Int) uint64 {
	if !n.IsUint64() {
		return Never
	}
	return n.Uint64()
}
