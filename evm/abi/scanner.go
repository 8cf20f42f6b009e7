package abi

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const signatureAdvice = "Write it like: function transfer(address to, uint256 amount) returns (bool)."

// scanner splits Solidity declarations into words and single characters.
type scanner struct {
	// token is the current one, and empty at the end.
	token string
	// startsLine says that a line break precedes the token.
	startsLine bool
	rest       string
}

func scan(source string) scanner {
	s := scanner{rest: source}
	s.next()
	return s
}

// next returns the current token and moves to the one after it.
func (s *scanner) next() string {
	current, before := s.token, s.rest
	s.skipBlank()
	s.startsLine = strings.ContainsAny(before[:len(before)-len(s.rest)], "\r\n")
	end := 0
	for end < len(s.rest) && isWordByte(s.rest[end]) {
		end++
	}
	if end == 0 {
		_, end = utf8.DecodeRuneInString(s.rest)
	}
	s.token, s.rest = s.rest[:end], s.rest[end:]
	return current
}

func (s *scanner) skipBlank() {
	for {
		s.rest = strings.TrimLeftFunc(s.rest, unicode.IsSpace)
		switch {
		case strings.HasPrefix(s.rest, "//"), strings.HasPrefix(s.rest, "#"):
			s.rest = strings.TrimLeftFunc(s.rest, func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(s.rest, "/*"):
			_, s.rest, _ = strings.Cut(s.rest[2:], "*/")
		default:
			return
		}
	}
}

func (s *scanner) accept(token string) bool {
	if s.token != token {
		return false
	}
	s.next()
	return true
}

// peek returns the token after the current one.
func (s *scanner) peek() string {
	ahead := *s
	ahead.next()
	return ahead.token
}

func (s *scanner) expected(what string) error {
	if s.token == "" {
		return fault.New(fault.InvalidInput, signatureAdvice, "expected %s, but the text ends", what)
	}
	return fault.New(fault.InvalidInput, signatureAdvice, "expected %s at %s", what, text.Quote(s.token+s.rest, 30))
}
