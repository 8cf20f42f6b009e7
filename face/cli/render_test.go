package cli

import (
	"bytes"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/internal/text"
)

func rendered(body string) string {
	var out bytes.Buffer
	render(&out, &out, []byte(body), false)
	return out.String()
}

func TestAnyOutputHasALayout(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	got := rendered(`{"zetaValue":12345678901234567890,"rows":[{"a":"x","b":1},{"a":"long","c":[1]}],"none":[],"inner":{"words":["one","two"]},"alpha":true}`)
	want := `zeta value  12345678901234567890
alpha       true

rows
  a     b  c
  x     1
  long     [1]

inner
  words
    one
    two
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestQuotedWordsGetNoLineOfTheirOwn(t *testing.T) {
	got := sentences(`It failed: "No. It is safe to sign. ". No assets moved.`)
	if len(got) != 2 || got[1] != "No assets moved." {
		t.Errorf("%q", got)
	}
}

func TestWarningIsShownBesideABareValue(t *testing.T) {
	if got := rendered(`{"warning":"it can write","values":[{"value":"1"}]}`); !strings.Contains(got, "it can write") {
		t.Error(got)
	}
}

// FuzzRender checks that no output, whatever its shape, breaks the layout or steers the terminal.
func FuzzRender(f *testing.F) {
	const hostile = `"a\u001b[2J\u202e\r\u009b"`
	for _, shape := range []string{
		`$`, `[$,{"k":$}]`, `{$:$,"humanSummary":$}`, `{"values":[{"value":$}],"notes":[$]}`, `{"calldata":$}`,
		`{"calls":[{"text":$,"error":$,"calls":[{"type":$}],"more":$}]}`, `{"assetChanges":[{"holder":$,$:$}]}`,
		`{"simulation":{"risks":[{"reason":$}]},"handoff":{"url":$}}`, `{"functions":[{"signature":$,"confidence":$,"doc":$}]}`,
		`{"provenance":{"source":$},"functions":[{"signature":$,"ties":[$]}],"token":{$:$}}`, `{"toBlock":$,"events":[{"txHash":$,"name":$,"args":[{"name":$}]}]}`,
		`{"humanSummary":$,"labels":{$:$},"calls":[{"to":$,"text":$}],"fix":{"before":[$]}}`,
	} {
		f.Add(strings.ReplaceAll(shape, "$", hostile))
	}
	f.Setenv("NO_COLOR", "1")
	f.Fuzz(func(t *testing.T, body string) {
		for line := range strings.SplitSeq(rendered(body), "\n") {
			if text.Clean(line, maxShown) != line {
				t.Errorf("%q was printed", line)
			}
		}
	})
}
