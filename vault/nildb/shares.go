package nildb

import (
	"crypto/subtle"
	"errors"
	"io"
	"slices"
	"unicode/utf8"
)

// Blindfold puts one byte before a value to give its type, and takes 4,096 bytes in all.
const (
	stringTag     = 0x01
	maxChunkBytes = 4095
)

// Share is one node's part of a value, as it stands in a record.
type Share struct {
	Bytes []byte `json:"%share"`
}

// Chunks cuts text into pieces that fit one share each. Other clients decode the pieces one by
// one, so no character is cut.
func Chunks(text string) []string {
	var chunks []string
	for len(text) > maxChunkBytes {
		end := maxChunkBytes
		for end > maxChunkBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
		chunks, text = append(chunks, text[:end]), text[end:]
	}
	return append(chunks, text)
}

// Split shares one of [Chunks] among nodes as blindfold's cluster key does for storage: all shares
// but the last are read from masks, and the last makes their XOR the text.
func Split(chunk string, nodes int, masks io.Reader) ([]Share, error) {
	last := append([]byte{stringTag}, chunk...)
	shares := make([]Share, nodes-1, nodes)
	for i := range shares {
		shares[i].Bytes = make([]byte, len(last))
		if _, err := io.ReadFull(masks, shares[i].Bytes); err != nil {
			return nil, err
		}
		subtle.XORBytes(last, last, shares[i].Bytes)
	}
	return append(shares, Share{last}), nil
}

// Join undoes [Split], given every share in any order. It cannot tell that a share was altered.
func Join(shares []Share) (string, error) {
	if len(shares) == 0 {
		return "", errors.New("there are no shares")
	}
	value := slices.Clone(shares[0].Bytes)
	for _, share := range shares[1:] {
		if len(share.Bytes) != len(value) {
			return "", errors.New("the shares differ in length")
		}
		subtle.XORBytes(value, value, share.Bytes)
	}
	if len(value) == 0 || value[0] != stringTag {
		return "", errors.New("the shares are not those of a string")
	}
	return string(value[1:]), nil
}
