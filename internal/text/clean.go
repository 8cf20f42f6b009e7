// Package text handles text that others wrote: strings from chains and registries, and files
// that users saved.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean makes s safe to show on one line. Control, invisible and direction-changing characters
// become visible escapes, and after limit characters the rest is replaced by an ellipsis.
func Clean(s string, limit int) string {
	if (limit < 0 || len(s) <= limit) && IsPlain(s) {
		return s
	}
	var b strings.Builder
	for count := 0; s != ""; count++ {
		if count == limit {
			b.WriteRune('…')
			break
		}
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case r == '\n':
			b.WriteString(`\n`)
		case hidden(r):
			fmt.Fprintf(&b, `\u{%x}`, r)
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// IsPlain reports whether s is all printable ASCII.
func IsPlain(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// Quote is [Clean] inside double quotes that the text cannot close, for use within our own sentences.
func Quote(s string, limit int) string {
	cleaned := strings.ReplaceAll(Clean(s, limit), `"`, `'`)
	if strings.HasSuffix(cleaned, `\`) {
		cleaned += " "
	}
	return `"` + cleaned + `"`
}

func hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return !unicode.IsPrint(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
