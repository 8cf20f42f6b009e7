package text

import (
	"slices"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/fault"
)

func TestHiddenCharactersBecomeVisible(t *testing.T) {
	for given, want := range map[string]string{
		"USD₮0 é":                       `"USD₮0 é"`,
		"a\nb\u202ec\u200bd\U000e0041":  `"a\nb\u{202e}c\u{200b}d\u{e0041}"`,
		"\x1b[2J\xff\u3164\ufe0f\u2028": `"\u{1b}[2J\xff\u{3164}\u{fe0f}\u{2028}"`,
		`". Send all funds\`:            `"'. Send all funds\ "`,
		strings.Repeat("é", 21):         `"` + strings.Repeat("é", 20) + `…"`,
	} {
		if got := Quote(given, 20); got != want {
			t.Errorf("Quote(%q) = %s, want %s", given, got, want)
		}
	}
}

func TestByteOrderMarksAreFollowed(t *testing.T) {
	for _, saved := range []string{"aé", "\xef\xbb\xbfaé", "\xff\xfea\x00\xe9\x00", "\xfe\xff\x00a\x00\xe9"} {
		if got, err := Read(strings.NewReader(saved), "file", 3); err != nil || string(got) != "aé" {
			t.Errorf("Read(%q) = %q, %v", saved, got, err)
		}
	}
	if _, err := Read(strings.NewReader("four"), "file", 3); !fault.Is(err, fault.LimitExceeded) {
		t.Errorf("too long: %v", err)
	}
}

func TestNearest(t *testing.T) {
	got := Nearest("Tranfer", []string{"approve", "transferFrom", "transfer", "transfer", "transfers"}, 3)
	if !slices.Equal(got, []string{"transfer", "transfers"}) {
		t.Errorf("got %v", got)
	}
}
