package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// draftBytes of abitypes cost about 6 million gas to store, which any chain allows.
const draftBytes = 6000

// Draft is an entry that is yet to be registered.
type Draft struct {
	Name       string   `json:"name"`
	Desc       string   `json:"desc"`
	ABITypes   []string `json:"abitypes"`
	Categories []string `json:"categories"`
	Target     string   `json:"target"`
	// Notes say what was left out or is doubtful.
	Notes []string `json:"notes,omitempty"`
	// Words are the categories as the contract takes them. Given, they stand in for an empty
	// Categories, so that an update keeps their case, and those that are not text.
	Words []common.Hash `json:"-"`
}

// standards tell a contract's categories by the functions that it has.
var standards = []struct{ title, categories, functions string }{
	{"ERC-4626 vault", "defi erc20 erc4626", "asset() deposit(uint256,address) redeem(uint256,address,address)"},
	{"ERC-20 token", "defi erc20", "balanceOf(address) transfer(address,uint256) approve(address,uint256)"},
	{"ERC-721 collection", "nft erc721", "ownerOf(uint256) safeTransferFrom(address,address,uint256)"},
	{"ERC-1155 collection", "nft erc1155", "balanceOfBatch(address[],uint256[]) setApprovalForAll(address,bool)"},
	{"swap router", "defi swap", "swapExactTokensForTokens(uint256,uint256,address[],address,uint256)"},
	{"swap router", "defi swap", "exactInput((bytes,address,uint256,uint256,uint256))"},
	{"price feed", "oracle", "latestRoundData()"},
}

// administrative functions serve a contract's deployer, not its users.
const administrative = " initialize upgradeTo upgradeToAndCall changeAdmin admin implementation proxiableUUID transferOwnership renounceOwnership acceptOwnership "

// Draft fills in whatever given leaves empty from what is known of target, and checks the whole.
func (r *Registry) Draft(ctx context.Context, target common.Address, given Draft) (*Draft, error) {
	contract, err := r.service.opts.Resolver.Resolve(ctx, r.Client, target, chain.BlockRef{})
	if err != nil {
		return nil, err
	}
	d := &Draft{Target: target.Hex()}
	if len(given.ABITypes) == 0 {
		err = d.draftFunctions(contract)
	} else {
		err = d.takeFunctions(contract, given.ABITypes)
	}
	if err != nil {
		return nil, err
	}

	title, categories := standardOf(contract)
	if len(given.Categories) > 0 {
		categories = strings.Split(strings.Join(given.Categories, ","), ",")
	} else if len(given.Words) > 0 {
		categories, d.Words = nil, given.Words
		for _, word := range d.Words {
			d.Categories = append(d.Categories, categoryName(word))
		}
	}
	for _, category := range categories {
		var word common.Hash
		name := strings.ToLower(strings.TrimSpace(category))
		if copy(word[:], name); categoryName(word) != name || name == "all" {
			return nil, fault.New(fault.InvalidInput, `Use up to 32 bytes of visible text other than "all".`, "%s cannot be a category", text.Quote(category, 60))
		}
		if !slices.Contains(d.Categories, name) {
			d.Categories, d.Words = append(d.Categories, name), append(d.Words, word)
		}
	}

	token := cmp.Or(contract.Token, &resolve.Token{})
	d.Name = cmp.Or(given.Name, token.Name, token.Symbol, contract.Name, "Contract "+target.Hex()[:10])
	d.Desc = cmp.Or(given.Desc, contract.Doc, d.describe(title, token))
	return d, nil
}

func (d *Draft) draftFunctions(contract *resolve.Contract) error {
	var unnamed, size int
	var leftOut []string
	guessed := false
	for _, e := range contract.Entries {
		if e.Kind != abi.Function {
			continue
		}
		abitype := e.String()
		_, unfit := ParseABIType(abitype)
		switch {
		case e.Name == "":
			unnamed++
		case unfit != nil || strings.Contains(administrative, " "+e.Name+" ") || size+len(abitype) > draftBytes:
			leftOut = append(leftOut, e.Name)
		default:
			d.ABITypes, size, guessed = append(d.ABITypes, abitype), size+len(abitype), guessed || e.Guessed
		}
	}
	if len(d.ABITypes) == 0 {
		return fault.New(fault.InvalidInput, "Give the abitypes yourself.", "no function of %s has a known name to draft from", d.Target)
	}
	if guessed {
		d.Notes = append(d.Notes, "The target is not verified: result types and mutability were recovered from its bytecode.")
	}
	if unnamed > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("Left out for want of a name: %d of the functions.", unnamed))
	}
	if len(leftOut) > 0 {
		d.Notes = append(d.Notes, "Left out as administrative, or to save gas: "+text.Clean(strings.Join(leftOut, ", "), 500)+".")
	}
	return nil
}

func (d *Draft) takeFunctions(contract *resolve.Contract, abitypes []string) error {
	for i, abitype := range abitypes {
		entry, err := ParseABIType(abitype)
		if err != nil {
			return fault.Within(fmt.Sprintf("abitypes[%d]", i), err)
		}
		f := Function{Entry: entry}
		if f.compare(contract); f.Verdict != OK {
			d.Notes = append(d.Notes, fmt.Sprintf("Clients will mark %s as %s: %s.", entry.Label(), f.Verdict, f.Note))
		}
		if !strings.HasPrefix(abitype, "function ") {
			abitype = entry.String() // the contract and other clients need the keyword
		}
		d.ABITypes = append(d.ABITypes, abitype)
	}
	return nil
}

func standardOf(contract *resolve.Contract) (title string, categories []string) {
	lacks := func(signature string) bool {
		_, found := contract.Function(abi.MustParse(signature).Selector())
		return !found
	}
	for _, standard := range standards {
		if !slices.ContainsFunc(strings.Fields(standard.functions), lacks) {
			return standard.title, strings.Fields(standard.categories)
		}
	}
	return "contract", []string{"misc"}
}

// describe stands in for NatSpec.
func (d *Draft) describe(title string, token *resolve.Token) string {
	desc := strings.ToUpper(title[:1]) + title[1:]
	if token.Symbol != "" {
		desc += " " + token.Symbol
	}
	if token.Decimals != nil {
		desc += fmt.Sprintf(" (%d decimals)", *token.Decimals)
	}
	var names []string
	for _, abitype := range d.ABITypes {
		names = append(names, abi.MustParse(abitype).Label())
	}
	return desc + " with " + text.Clean(strings.Join(slices.Compact(names), ", "), 200) + "."
}

// The registry's writes.
const (
	registerSignature = "function register(string name, string desc, string[] abitypes, bytes32[] categories, address target, address owner) returns (uint256 idx)"
	updateSignature   = "function update(uint256 idx, string name, string desc, string[] abitypes, bytes32[] categories, address target)"
	retireSignature   = "function retire(uint256 idx)"
)

// Write is a call of the registry, in the form that a transaction is prepared from.
type Write struct {
	Fn   string
	Args []string
}

// Register returns the call that adds the entry.
func (d *Draft) Register(owner common.Address) Write {
	return Write{registerSignature, append(d.args(), owner.Hex())}
}

// Update returns the call that puts the entry in place of a tool.
func (d *Draft) Update(index uint64) Write {
	return Write{updateSignature, append([]string{strconv.FormatUint(index, 10)}, d.args()...)}
}

// Retire returns the call that withdraws a tool.
func Retire(index uint64) Write {
	return Write{retireSignature, []string{strconv.FormatUint(index, 10)}}
}

func (d *Draft) args() []string {
	// Neither type can fail to marshal.
	abitypes, _ := json.Marshal(d.ABITypes)
	words, _ := json.Marshal(d.Words)
	return []string{d.Name, d.Desc, string(abitypes), string(words), d.Target}
}
