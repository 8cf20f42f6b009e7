package resolve

import (
	"bytes"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	maxSymbol = 32
	maxName   = 64
)

func (s *survey) readToken() {
	// A price feed has decimals too, but neither a symbol nor transfers.
	transfers := s.mayOffer(selTransfer) && s.mayOffer(selDecimals)
	if !transfers && !s.mayOffer(selSymbol) {
		return
	}
	symbol, _ := s.need(callOf(s.address, selSymbol[:]))
	decimals, _ := s.need(callOf(s.address, selDecimals[:]))
	token := Token{Symbol: text.Clean(decodeText(symbol.Output), maxSymbol)}
	if word := decimals.Output; len(word) >= 32 && [31]byte(word) == [31]byte{} {
		token.Decimals = new(word[31])
	}
	// A fallback that returns zeros answers decimals() too, so zero alone makes no token.
	if token.Symbol != "" || transfers && token.Decimals != nil && *token.Decimals > 0 {
		s.token = &token
	}
}

func (s *survey) readTokenName() {
	if s.token != nil {
		name, _ := s.need(callOf(s.address, selName[:]))
		s.token.Name = text.Clean(decodeText(name.Output), maxName)
	}
}

// decodeText reads a string, or the bytes32 that early tokens such as MKR return.
func decodeText(output []byte) string {
	if len(output) >= 32 && output[0] != 0 {
		if short := bytes.TrimRight(output[:32], "\x00"); bytes.IndexByte(short, 0) < 0 {
			return strings.TrimSpace(string(short))
		}
	}
	if len(output) == maxCallReply && common.Hash(output) == (common.Hash{31: 32}) {
		// The end may have been cut off, and only the start is shown anyway.
		start, _, _ := bytes.Cut(output[64:], []byte{0})
		return strings.TrimSpace(string(start))
	}
	values, err := abi.Unpack([]abi.Param{{Type: "string"}}, output)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(values[0].(string))
}

// checkLists compares what a token says of itself with the token lists.
func (r *Resolver) checkLists(c *Contract, chainID uint64) {
	if c.Token == nil || r.names == nil {
		return
	}
	if _, c.Token.Listed = r.names.TokenAt(chainID, c.Address); c.Token.Listed {
		return
	}
	if listed, is := r.names.LookAlike(chainID, c.Address, c.Token.Symbol); is {
		c.Token.LookAlike = &listed.Address
		c.Notes = append(c.Notes, "Look-alike: it calls itself "+text.Quote(c.Token.Symbol, maxSymbol)+
			", but the listed token of that symbol is "+listed.Address.Hex()+".")
	}
}
