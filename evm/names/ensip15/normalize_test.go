package ensip15

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

func TestKnownNames(t *testing.T) {
	for name, want := range map[string]string{"Nick.ETH": "nick.eth", "_ab.eth": "_ab.eth", "faß.eth": "faß.eth", "\u2764\ufe0f.eth": "\u2764.eth"} {
		if got, err := Normalize(name); err != nil || got != want {
			t.Errorf("%q: got %q, %v", name, got, err)
		}
	}
	for _, name := range []string{"a_b.eth", "ab--c.eth", "xn--ls8h.eth", "a..eth", " a.eth", "a\u200db.eth", "vit\u0430lik.eth", "\u0430\u0440\u0435.eth", "\xff.eth"} {
		if got, err := Normalize(name); err == nil {
			t.Errorf("%q was accepted as %q", name, got)
		}
	}
}

func TestAgreesWithTheReferenceLibrary(t *testing.T) {
	script, err := os.ReadFile("testdata/reference-cases.mjs")
	if err != nil {
		t.Fatal(err)
	}
	var cases [][2]*string
	if err := json.Unmarshal(testchain.NodeJS(t, string(script), tablesJSON), &cases); err != nil {
		t.Fatal(err)
	}
	valid, wrong := 0, 0
	for _, c := range cases {
		got, err := Normalize(*c[0])
		if c[1] != nil {
			valid++
		}
		if (err == nil) != (c[1] != nil) || err == nil && got != *c[1] {
			want, _ := json.Marshal(c[1])
			t.Errorf("%+q: got %+q, %v; want %+q", *c[0], got, err, want)
			if wrong++; wrong == 10 {
				t.FailNow()
			}
		}
	}
	t.Logf("%d of %d names are valid", valid, len(cases))
	if len(cases) < 100_000 || valid < len(cases)/4 || valid > len(cases)*3/4 {
		t.Error("the names do not cover both outcomes")
	}
}

func FuzzNormalize(f *testing.F) {
	f.Add("Nick.ETH")
	f.Add("e\u0301\u2764\ufe0f\u1100\u1161.eth")
	f.Fuzz(func(t *testing.T, name string) {
		once, err := Normalize(name)
		if err != nil {
			return
		}
		if twice, err := Normalize(once); err != nil || twice != once {
			t.Fatalf("%+q became %+q and then %+q, %v", name, once, twice, err)
		}
	})
}
