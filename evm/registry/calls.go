package registry

import (
	"bytes"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
)

const toolType = "(uint256,string,string,string[],bytes32[],address,address)"

var (
	getTool    = abi.Lazy("getTool(uint256) returns (" + toolType + ")")
	getRecords = abi.Lazy("getRecords(uint256,uint256) returns ((" + toolType + ",address,address,bool)[], bytes32)")
	getJournal = abi.Lazy("getJournal(uint256,uint256) returns (bytes32[], uint256, bytes32)")

	outOfBounds    = abi.Lazy("error OutOfBounds()")
	toolRegistered = abi.Lazy("event ToolRegistered(uint256 idx, string name, address target, address indexed owner, bytes32 indexed category)")
)

// call returns the request that calls one of the getters, whose arguments are all numbers.
func (r *Registry) call(block chain.BlockRef, getter abi.Entry, numbers ...uint64) chain.Request {
	selector := getter.Selector()
	data := selector[:]
	for _, n := range numbers {
		data = append(data, common.BigToHash(new(big.Int).SetUint64(n)).Bytes()...)
	}
	return chain.NewRequest(new(hexutil.Bytes), "eth_call", chain.CallArgs{To: &r.Address, Data: data}, block)
}

// errUndecodable is a call that succeeded with something else than the getter returns.
var errUndecodable = errors.New("the reply does not decode")

// returned decodes the reply to a request that [Registry.call] made.
func returned(request chain.Request, getter abi.Entry) ([]any, error) {
	if request.Err != nil {
		return nil, request.Err
	}
	values, err := abi.Unpack(getter.Outputs, *request.Result.(*hexutil.Bytes))
	if err != nil {
		return nil, errUndecodable
	}
	return values, nil
}

// contractFailed tells what the contract did, such as running out of gas, from what the node did.
func contractFailed(err error) bool {
	var revert *chain.RevertError
	return errors.As(err, &revert) || errors.Is(err, errUndecodable) || chain.TooLarge(err)
}

func isOutOfBounds(err error) bool {
	var revert *chain.RevertError
	selector := outOfBounds().Selector()
	return errors.As(err, &revert) && bytes.Equal(revert.Data, selector[:])
}

// decodeTool reads a value of toolType. The index is the one asked for, whatever the entry says.
func decodeTool(index uint64, value any) *Tool {
	tuple := value.([]any)
	t := &Tool{Index: index, Name: tuple[1].(string), Desc: tuple[2].(string), Target: tuple[5].(common.Address), Owner: tuple[6].(common.Address)}
	for _, abitype := range tuple[3].([]any) {
		t.ABITypes = append(t.ABITypes, abitype.(string))
	}
	t.Categories = words(tuple[4])
	return t.prepare()
}

func unreadable(index uint64) *Tool { return (&Tool{Index: index, Unreadable: true}).prepare() }

func words(array any) []common.Hash {
	var hashes []common.Hash
	for _, word := range array.([]any) {
		hashes = append(hashes, common.BytesToHash(word.([]byte)))
	}
	return hashes
}

func (r *Registry) notARegistry() error {
	return fault.New(fault.NoContract, "Check the registry's address and chain, or deploy one with `chaintool registry deploy`.",
		"%s on %s does not answer as a tool registry", r.Address, r.Chain.Name)
}

func (r *Registry) tooLong() error {
	return fault.New(fault.LimitExceeded, "Use a smaller registry.", "the registry %s has more than %d entries and changes", r.Address, MaxChanges)
}
