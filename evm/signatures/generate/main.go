// Command generate writes the signature table and its vocabulary from standards.txt and the
// packages in package.json. It runs in the signatures package's directory.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/signatures/internal/table"
	"github.com/chaintool-go/chaintool/evm/signatures/internal/vocabulary"
	"github.com/chaintool-go/chaintool/internal/npm"
)

const maxTableBytes = 2_000_000

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	specs, err := npm.Sources("generate/package.json")
	if err != nil {
		return err
	}
	packages := make([]abi.ABI, len(specs))
	var group errgroup.Group
	group.SetLimit(2)
	for i, spec := range specs {
		group.Go(func() (err error) {
			if packages[i], err = readPackage(spec); err == nil && len(packages[i]) == 0 {
				log.Printf("%s declares nothing", spec)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	source, err := os.ReadFile("generate/standards.txt")
	if err != nil {
		return err
	}
	standards, err := abi.Parse(source)
	if err != nil {
		return err
	}
	items := agree(standards, packages)
	encoded := table.Encode(items)
	counts := map[abi.Kind]int{}
	for _, item := range items {
		counts[item.Kind]++
	}
	fmt.Printf("%d functions, %d events and %d errors from %d packages, in %d bytes\n",
		counts[abi.Function], counts[abi.Event], counts[abi.Error], len(specs), len(encoded))
	if len(encoded) > maxTableBytes {
		return fmt.Errorf("the table is larger than %d bytes", maxTableBytes)
	}
	names := vocabulary.Of(encoded)
	return errors.Join(
		os.WriteFile("table.bin", []byte(encoded), 0o644),
		os.WriteFile("vocabulary.txt", []byte(names), 0o644),
		os.WriteFile("selectors.bin", []byte(names.Selectors()), 0o644),
	)
}

// readPackage returns the distinct declarations in a package's artifacts, scripts and sources.
func readPackage(spec string) (abi.ABI, error) {
	// Tests, mocks and their frameworks are not deployed; the other files repeat what is read anyway.
	skipped := regexp.MustCompile(`(?i:(^|[/._-])(tests?|mocks?|mocked|fuzz\w*|echidna|certora|forge-std|ds-test|build-info)[/._-])` +
		`|(Mock|Test|Tester|Harness|Stub)(s?[A-Z0-9_./])|/(Std[A-Z]\w+|Vm|VmSafe|(safe)?console2?)\.|\.[ts]\.sol|\.d\.[cm]?ts$|\.dbg\.json$`)
	want := func(name string) bool {
		return slices.Contains([]string{".sol", ".json", ".abi", ".js", ".mjs", ".cjs", ".ts"}, path.Ext(name)) && !skipped.MatchString(name)
	}
	literals, sources := newLiterals(), newSolidity()
	err := npm.Walk(spec, want, func(name string, content []byte) {
		if path.Ext(name) == ".sol" {
			sources.read(name, string(content))
		} else {
			literals.read(content)
		}
	})
	return slices.DeleteFunc(append(literals.entries, sources.entries()...), func(e abi.Entry) bool { return !usable(e) }), err
}

func usable(e abi.Entry) bool {
	if e.Name == "" || e.Anonymous || !table.Storable(e) {
		return false
	}
	_, err := abi.ParseSignature(e.String())
	return err == nil
}
