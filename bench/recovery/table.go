package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// report is the scorer's output: by language and measure, a tally.
type report map[string]map[string]json.RawMessage

type tally struct{ Count, Of int }

func (b bench) score(t tool, p part) report {
	output, _ := b.run(nil, "python3", "bench/recovery/corpus/score", p.path, t.results, "--json")
	var r report
	b.check(json.Unmarshal(output, &r))
	return r
}

// sum adds up a measure over languages.
func (b bench) sum(r report, measure string, languages ...string) (total tally) {
	for _, language := range languages {
		if raw, ok := r[language][measure]; ok {
			var t tally
			b.check(json.Unmarshal(raw, &t))
			total = tally{total.Count + t.Count, total.Of + t.Of}
		}
	}
	return total
}

// percents shows measures side by side. A tool that gets all wrong or finds none gives no such thing.
func (b bench) percents(r report, languages []string, measures ...string) string {
	var shown []string
	for _, measure := range measures {
		t := b.sum(r, measure, languages...)
		if isRecall := strings.HasSuffix(measure, "_recall"); t.Of == 0 || isRecall && t.Count == 0 || !isRecall && t.Count == t.Of {
			return "none"
		}
		shown = append(shown, fmt.Sprintf("%.2f", 100*float64(t.Count)/float64(t.Of)))
	}
	return strings.Join(shown, " / ") + "%"
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func printHeader(cells ...string) {
	printRow(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func (b bench) printAccuracy(tools []tool, parts ...part) {
	solidity, vyper, both := []string{"solidity"}, []string{"vyper"}, []string{"solidity", "vyper"}
	header, selectors := []string{"without names"}, []string{"selectors missed or invented"}
	var reports []report
	for _, t := range tools {
		for _, p := range parts {
			r := b.score(t, p)
			reports, header = append(reports, r), append(header, fmt.Sprintf("%s, %s (%d)", t.name, p.name, p.contracts))
			selectors = append(selectors, fmt.Sprint(b.sum(r, "selector_fp", both...).Count+b.sum(r, "selector_fn", both...).Count))
		}
	}
	printHeader(header...)
	printRow(selectors...)
	for _, row := range []struct {
		title     string
		languages []string
		measures  string
	}{
		{"Solidity arguments wrong, exact / layout", solidity, "inputs_exact inputs_layout"},
		{"Solidity mutability wrong, payable / strict", solidity, "payable strict"},
		{"Solidity returns wrong, exact / layout", solidity, "outputs_exact outputs_layout"},
		{"events found / not in the ABI", both, "event_recall event_extra"},
		{"errors found / not in the ABI", both, "error_recall error_extra"},
		{"Vyper arguments wrong, exact / layout", vyper, "inputs_exact inputs_layout"},
		{"Vyper mutability wrong, payable / strict", vyper, "payable strict"},
		{"Vyper returns wrong, exact / layout", vyper, "outputs_exact outputs_layout"},
	} {
		cells := []string{row.title}
		for _, r := range reports {
			cells = append(cells, b.percents(r, row.languages, strings.Fields(row.measures)...))
		}
		printRow(cells...)
	}
}

// printPackages scores each package apart, since a large one can dominate the total.
func (b bench) printPackages(tools []tool, corpus []byte) {
	packages := map[string][]byte{}
	for line := range bytes.Lines(corpus) {
		name, _, _ := strings.Cut(b.contract(line).ID, ":")
		packages[name] = append(packages[name], line...)
	}
	fmt.Println()
	printHeader("Solidity arguments wrong, exact, by package", "least", "median", "most")
	for _, t := range tools {
		var shares []float64
		for _, lines := range packages {
			if wrong := b.sum(b.score(t, part{path: b.save("package", lines)}), "inputs_exact", "solidity"); wrong.Of > 0 {
				shares = append(shares, 100*float64(wrong.Count)/float64(wrong.Of))
			}
		}
		slices.Sort(shares)
		last := len(shares) - 1
		fmt.Printf("| %s | %.2f%% | %.2f%% | %.2f%% |\n", t.name, shares[0], (shares[last/2]+shares[(last+1)/2])/2, shares[last])
	}
}

// printNamed scores the mainnet contracts alone, since the packages feed the table of names.
func (b bench) printNamed(tools []tool, mainnet part) {
	fmt.Println()
	printHeader(fmt.Sprintf("%d mainnet contracts", mainnet.contracts), "functions with wrong arguments", "exact / layout", "returns wrong, exact / layout")
	both := []string{"solidity", "vyper"}
	for _, t := range tools {
		r := b.score(t, mainnet)
		wrong := b.sum(r, "inputs_exact", both...)
		printRow(t.name, fmt.Sprintf("%d of %d", wrong.Count, wrong.Of),
			b.percents(r, both, "inputs_exact", "inputs_layout"), b.percents(r, both, "outputs_exact", "outputs_layout"))
	}
}
