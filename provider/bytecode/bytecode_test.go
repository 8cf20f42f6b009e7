package bytecode_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/provider/bytecode"
)

func analyze(t *testing.T, input any) (*bytecode.Output, error) {
	kit, err := action.NewKit(action.Options{}, bytecode.New())
	if err != nil {
		t.Fatal(err)
	}
	return kit.Run[*bytecode.Output](t.Context(), "analyze_bytecode", input)
}

func TestExample(t *testing.T) {
	out, err := analyze(t, json.RawMessage(bytecode.New().Actions[0].Example))
	if err != nil || len(out.Functions) != 1 || out.Functions[0].Signature != "function totalSupply() view returns (uint256)" {
		t.Errorf("got %+v, %v", out, err)
	}
}

func TestNamesAndBehaviour(t *testing.T) {
	artifact := testchain.Compile(t, `pragma solidity ^0.8.26;
		import "openzeppelin5/access/Ownable.sol";
		contract Box is Ownable(msg.sender) {
			uint64 n;
			function zxqvPlugh(uint64 to) external onlyOwner { n = to; }
		}`)["Box"]
	out, err := analyze(t, bytecode.Input{Code: artifact.Code.String(), Detail: "full"})
	if err != nil {
		t.Fatal(err)
	}
	shown := fmt.Sprint(out.Functions, out.Notes)
	for _, want := range []string{
		"function renounceOwnership() named [only a stored address may call it writes storage can emit OwnershipTransferred",
		"(uint64) inferred [only a stored address may call it writes storage can raise OwnableUnauthorizedAccount]",
		"This is creation code",
	} {
		if !strings.Contains(shown, want) {
			t.Errorf("%q is not in %s", want, shown)
		}
	}
	if len(out.ABI) != len(out.Functions)+len(out.Events)+len(out.Errors) {
		t.Errorf("the ABI has %d entries", len(out.ABI))
	}

	plain, err := analyze(t, bytecode.Input{Code: artifact.Runtime.String(), NoNames: true})
	if err != nil || len(plain.Functions) != len(out.Functions) || plain.ABI != nil ||
		slices.ContainsFunc(plain.Functions, func(f bytecode.Function) bool { return f.Confidence != "inferred" }) {
		t.Errorf("without names: %+v, %v", plain, err)
	}
}

func TestLongListsAreCutAndSaySo(t *testing.T) {
	code := "0x6005565b005b5f3560e01c" // then, for each selector: DUP1 PUSH4 n EQ PUSH1 3 JUMPI
	for i := range 200 {
		code += fmt.Sprintf("8063%08x14600357", i+1)
	}
	out, err := analyze(t, bytecode.Input{Code: code, NoNames: true})
	if err != nil || len(out.Functions) != 150 || !strings.Contains(fmt.Sprint(out.Notes), "50 more functions") {
		t.Errorf("got %+v, %v", out, err)
	}
}

func TestBadInput(t *testing.T) {
	for in, want := range map[bytecode.Input]fault.Code{
		{Code: "0x"}:                     fault.InvalidInput,
		{Code: "0xzz"}:                   fault.InvalidInput,
		{Code: "0x00", Detail: "longer"}: fault.InvalidInput,
		{Code: "0xeff00000"}:             fault.Unsupported,
	} {
		if _, err := analyze(t, in); !fault.Is(err, want) {
			t.Errorf("%+v: got %v, want %s", in, err, want)
		}
	}
}
