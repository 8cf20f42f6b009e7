package call

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// holder says whose units an amount is in.
type holder int

const (
	unknown holder = iota
	// namedToken is a token among the arguments.
	namedToken
	// calledToken is the contract that is called, if that is a token.
	calledToken
	// vaultAsset is what the called contract's asset() returns, if it has that.
	vaultAsset
)

// claim is what is known of the asset that an amount counts.
type claim struct {
	holder holder
	token  common.Address
	// strict is for transfers and approvals, which take their token's own unit and no other.
	strict bool
}

// isTokenMovement reports whether e is a standard function that moves or approves the called token.
// Its addresses are accounts, whatever an ABI calls them.
func isTokenMovement(e abi.Entry) bool {
	return slices.Contains(tokenMovements(), e.Selector())
}

var tokenMovements = sync.OnceValue(func() (selectors [][4]byte) {
	for _, signature := range []string{
		"transfer(address,uint256)", "transferFrom(address,address,uint256)", "approve(address,uint256)",
		"increaseAllowance(address,uint256)", "decreaseAllowance(address,uint256)",
		"increaseApproval(address,uint256)", "decreaseApproval(address,uint256)", "burnFrom(address,uint256)",
		"permit(address,address,uint256,uint256,uint8,bytes32,bytes32)", "permit(address,address,uint256,uint256,bytes)",
		"transferAndCall(address,uint256)", "transferAndCall(address,uint256,bytes)",
		"approveAndCall(address,uint256)", "approveAndCall(address,uint256,bytes)",
		"transferFromAndCall(address,address,uint256)", "transferFromAndCall(address,address,uint256,bytes)",
		"transferWithAuthorization(address,address,uint256,uint256,uint256,bytes32,uint8,bytes32,bytes32)",
		"transferWithAuthorization(address,address,uint256,uint256,uint256,bytes32,bytes)",
		"receiveWithAuthorization(address,address,uint256,uint256,uint256,bytes32,uint8,bytes32,bytes32)",
		"receiveWithAuthorization(address,address,uint256,uint256,uint256,bytes32,bytes)",
		"safeTransferFrom(address,address,uint256)", "safeTransferFrom(address,address,uint256,bytes)",
		"safeTransferFrom(address,address,uint256,uint256,bytes)", "setApprovalForAll(address,bool)",
	} {
		selectors = append(selectors, abi.MustParse(signature).Selector())
	}
	return selectors
})

// holderBySignature covers the functions of ERC-4626 and the usual minting, burning and unwrapping.
func holderBySignature(e abi.Entry) holder {
	switch e.Canonical() {
	case "deposit(uint256,address)", "withdraw(uint256,address,address)",
		"convertToShares(uint256)", "previewDeposit(uint256)", "previewWithdraw(uint256)":
		return vaultAsset
	case "mint(uint256,address)", "redeem(uint256,address,address)",
		"convertToAssets(uint256)", "previewMint(uint256)", "previewRedeem(uint256)",
		"mint(address,uint256)", "burn(uint256)", "burn(address,uint256)", "withdraw(uint256)":
		return calledToken
	default:
		return unknown
	}
}

// claimsOf says for each number among values which asset it counts, where the function shows that.
func claimsOf(e abi.Entry, values []any) map[*big.Int]claim {
	claims := map[*big.Int]claim{}
	whole, name := claim{holder: holderBySignature(e)}, words(e.Name)
	moves := slices.ContainsFunc(name, func(w string) bool { return slices.Contains([]string{"transfer", "approve", "permit", "allowance"}, w) })
	// Uniswap V3 writes the path of an exact-output swap backwards.
	backwards := slices.Contains(name, "exact") && slices.Contains(name, "output")

	var visit func(p abi.Param, value any, c claim)
	visitScope := func(params []abi.Param, values []any) {
		tokens := tokensIn(params, values, backwards)
		for i, p := range params {
			c := whole
			if c.holder == unknown {
				c = claimByName(p.Name, tokens, moves)
			}
			visit(p, values[i], c)
		}
	}
	visit = func(p abi.Param, value any, c claim) {
		items, isList := value.([]any)
		if elem, isArray := p.Elem(); isArray {
			for _, item := range items {
				visit(elem, item, c)
			}
		} else if isList {
			visitScope(p.Components, items)
		} else if n, ok := value.(*big.Int); ok {
			claims[n] = c
		}
	}
	visitScope(e.Inputs, values)
	return claims
}

// claimByName pairs amountIn with tokenIn, amount with token, and so on.
func claimByName(name string, tokens map[string][]common.Address, moves bool) claim {
	parts := words(name)
	paired := tokens[sideOf(parts)]
	isAmount := slices.ContainsFunc(parts, func(w string) bool {
		return slices.Contains([]string{"amount", "amounts", "wad", "quantity"}, w)
	})
	// In amountETHMin or feeAmount another word says whose amount it is, and that may be another asset.
	isPlain := !slices.ContainsFunc(parts, func(w string) bool { return sides[w] == "" && !slices.Contains(amountWords, w) })
	switch {
	case isAmount && isPlain && len(paired) == 1:
		return claim{holder: namedToken, token: paired[0], strict: moves}
	case len(tokens) > 0:
		return claim{}
	case slices.Equal(parts, []string{"assets"}):
		return claim{holder: vaultAsset}
	case slices.Equal(parts, []string{"shares"}), moves && (isAmount && isPlain || name == ""):
		return claim{holder: calledToken}
	default:
		return claim{}
	}
}

var (
	amountWords = []string{"amount", "amounts", "wad", "quantity", "token", "min", "max", "minimum", "maximum", "desired", "raw"}
	tokenWords  = []string{"token", "tokens", "asset", "assets", "currency", "underlying", "collateral", "erc", "coin"}
	// sides maps the words that tell a function's tokens apart to one spelling.
	sides = map[string]string{
		"in": "in", "input": "in", "src": "in", "sell": "in", "from": "in",
		"out": "out", "output": "out", "dst": "out", "dest": "out", "buy": "out", "to": "out",
		"a": "a", "b": "b", "x": "x", "y": "y", "0": "0", "1": "1",
	}
	wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]|[0-9]+`) })
)

// words splits camelCase and snake_case. Capitals in a row are one word, as in amountETHMin.
func words(name string) (parts []string) {
	end, capitals := 0, false
	for _, span := range wordPattern().FindAllStringIndex(name, -1) {
		word := name[span[0]:span[1]]
		capital := len(word) == 1 && 'A' <= word[0] && word[0] <= 'Z'
		if capital && capitals && span[0] == end {
			parts[len(parts)-1] += strings.ToLower(word)
		} else {
			parts = append(parts, strings.ToLower(word))
		}
		end, capitals = span[1], capital
	}
	return parts
}

func sideOf(parts []string) string {
	for _, w := range parts {
		if side := sides[w]; side != "" {
			return side
		}
	}
	return ""
}

// isToken reports whether a parameter's name says that it is a token: tokenIn and toToken do,
// tokenOwner and tokenTo do not.
func isToken(name string) bool {
	parts := words(name)
	for len(parts) > 1 && slices.Contains([]string{"in", "out", "a", "b", "x", "y", "0", "1", "20", "address", "addr", "contract"}, parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	return isPath(name) || len(parts) > 0 && slices.Contains(tokenWords, parts[len(parts)-1])
}

func isPath(name string) bool { return strings.Trim(name, "_") == "path" }

// tokensIn returns the tokens among one list of values, by side.
func tokensIn(params []abi.Param, values []any, backwards bool) map[string][]common.Address {
	tokens := map[string][]common.Address{}
	add := func(side string, value any) {
		if token, ok := value.(common.Address); ok {
			tokens[side] = append(tokens[side], token)
		}
	}
	for i, p := range params {
		if !isToken(p.Name) {
			continue
		}
		switch v := values[i].(type) {
		case []any:
			if isPath(p.Name) && len(v) > 1 {
				add("in", v[0])
				add("out", v[len(v)-1])
			}
		case []byte:
			// A token, then for each pool a 3-byte fee and a token.
			if hop := 3 + common.AddressLength; isPath(p.Name) && len(v) > hop && (len(v)-common.AddressLength)%hop == 0 {
				first, last := common.Address(v[:common.AddressLength]), common.BytesToAddress(v)
				if backwards {
					first, last = last, first
				}
				add("in", first)
				add("out", last)
			}
		default:
			add(sideOf(words(p.Name)), v)
		}
	}
	return tokens
}
