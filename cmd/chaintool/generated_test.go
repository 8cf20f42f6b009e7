package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/face/rest"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/skill"
)

var update = flag.Bool("update", false, "rewrite the generated files")

func TestGeneratedFiles(t *testing.T) {
	reference, err := rest.Markdown(chaintool.Catalogue())
	if err != nil {
		t.Fatal(err)
	}
	table := "| Name | Id | Coin |\n|---|---|---|\n"
	for _, c := range chain.Catalogue() {
		table += fmt.Sprintf("| %s | %d | %s |\n", c.Name, c.ID, c.Coin.Symbol)
	}
	marks := regexp.MustCompile(`(?s)(<!-- chains: .*? -->\n).*(<!-- end of chains -->)`)
	for name, want := range map[string]string{
		"docs/actions.md":          string(reference),
		"skill/chaintool/SKILL.md": marks.ReplaceAllString(skill.Text, "${1}"+table+"${2}"),
	} {
		path := filepath.Join(testchain.Root(t), name)
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); strings.ReplaceAll(string(got), "\r\n", "\n") != want {
			t.Errorf("%s is out of date: run go generate ./cmd/chaintool", name)
		}
	}
}
