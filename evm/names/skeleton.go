package names

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// twins lists, for each Latin capital, characters that pass for it or for its small letter:
// Cyrillic, Greek, Armenian, Cherokee, Lisu, small capitals, digits and currency signs.
var twins = sync.OnceValue(func() map[rune]rune {
	table := map[rune]rune{}
	for row := range strings.FieldsSeq(`
		AАаΑαᎪꓮᴀɑ BВвЬΒᏴꓐʙ₿ CСсϹϲᏟꓚᴄ DԁԀᎠꓓᴅĐ EЕеЁΕΞᎬꓰᴇ FϜꓝꜰ GԌԍᏀꓖɢɡ HНнһΗᎻꓧʜհ I1lLІіӀӏΙιᏞꓲꓡɪʟı|
		JЈјᎫꓙᴊ KКкΚκᏦꓗᴋ MМмΜᎷꓟᴍ NΝꓠɴո O0ОоΟοՕօꓳᴏ PРрΡρᏢꓑᴘ QԚԛ RᎡᏒꓣʀ SЅѕՏᏚᏕꓢꜱ TТтΤτᎢꓔᴛ₮
		UՍսυꓴᴜ∪ VѴѵνᏙꓦᴠ WԜԝᎳꓪᴡ XХхΧχꓫ YУуҮΥγꓬʏ ZΖᏃꓜᴢ`) {
		for _, r := range row {
			table[r] = rune(row[0])
		}
	}
	return table
})

// escapes matches what text.Clean leaves in place of a hidden character.
var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\(u\{[0-9a-f]+\}|x[0-9a-f]{2}|n)`)
})

// skeleton reduces a symbol to how it reads, without case, accents, width, spaces, hidden
// characters or a leading dollar sign.
func skeleton(symbol string) string {
	if strings.Contains(symbol, `\`) {
		symbol = escapes().ReplaceAllString(symbol, "")
	}
	plain := strings.Map(func(r rune) rune {
		if twin, ok := twins()[r]; ok {
			return twin
		}
		return r
	}, symbol)
	return strings.TrimPrefix(strings.Map(func(r rune) rune {
		if twin, ok := twins()[r]; ok {
			return twin
		}
		if r == unicode.ReplacementChar || !unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) || unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, norm.NFKD.String(plain)), "$")
}
