//go:build unix

// Command faces times every action through the library, the CLI, REST and MCP, beside its peers,
// and checks the speed targets. Run it with "make bench"; docs/benchmarks.md gives the method.
package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

//go:embed peers.mjs
var peersScript string

func main() {
	only := flag.String("only", "", "run only the actions that match this `pattern`; \"targets\" names the targets")
	profile := flag.String("cpuprofile", "", "write the library's CPU profile to this `file`")
	flag.Parse()
	testchain.Program(func(t testchain.TB) {
		w := newWorld(t)
		chosen, err := regexp.Compile(*only)
		w.check(err)
		keyless, signing := w.deploy(false), w.deploy(true)
		jobs := keyless.jobs()
		requireEveryAction(w, jobs)
		if *profile != "" {
			file, err := os.Create(*profile)
			w.check(err)
			w.check(pprof.StartCPUProfile(file))
			defer pprof.StopCPUProfile()
		}
		if chosen.MatchString("targets") {
			keyless.targets()
		}
		table(keyless, signing, slices.DeleteFunc(jobs, func(j job) bool { return !chosen.MatchString(j.action) }))
	})
}

func requireEveryAction(t testchain.TB, jobs []job) {
	for _, a := range chaintool.Catalogue().Actions() {
		if cannotRun[a.Name] == "" && !slices.ContainsFunc(jobs, func(j job) bool { return j.action == a.Name }) {
			t.Fatalf("%s has no job: add one in bench/faces/cases.go, or give the reason in cannotRun", a.Name)
		}
	}
}

func table(keyless, signing *deployment, jobs []job) {
	scripts := keyless.timeScripts(jobs)
	fmt.Println("| action | input | library | REST | MCP | peer in Node | CLI | cast | library CPU | allocated | growth |")
	fmt.Println("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
	var previous cost
	for i, j := range jobs {
		d := keyless
		if _, err := d.app.Kit.Find(j.action); err != nil {
			d = signing
		}
		library, rest, cast, growth := measure(d.runner(j, d.library)), "-", "", ""
		// REST keeps no state between requests, so it cannot load tools.
		if j.action != "load_chaintool" {
			rest = ms(measure(d.runner(j, d.rest)).wall)
		}
		if j.cast != nil {
			cast = ms(measure(d.process(d.cast, j.cast...)).wall)
		}
		if j.tenfold {
			growth = fmt.Sprintf("%.1fx", library.cpu.Seconds()/previous.cpu.Seconds())
		}
		fmt.Printf("| %s | %s | %s | %s | %s | %s | %s | %s | %s | %d KB | %s |\n", j.action, j.title, ms(library.wall), rest,
			ms(measure(d.runner(j, d.mcp.call)).wall), scripts[i], ms(measure(d.runner(j, d.cli)).wall), cast, ms(library.cpu), library.allocated>>10, growth)
		previous = library
	}
	fmt.Println()
	for _, name := range slices.Sorted(maps.Keys(cannotRun)) {
		fmt.Printf("- `%s` is not run: it %s.\n", name, cannotRun[name])
	}
}

// runner returns what runs a job once, and stops the benchmark unless the work was done.
func (w *world) runner(j job, through face) func() {
	input, want := w.json(j.input), []byte(j.want)
	return func() {
		output, err := through(j.action, strings.Replace(input, uniqueKey, rand.Text(), 1))
		if err != nil || !bytes.Contains(output, want) {
			w.Fatalf("%s %s: %v: %.2000s", j.action, j.title, cmp.Or(err, fmt.Errorf("the output lacks %.80s", want)), output)
		}
	}
}

// timeScripts returns the cell of each job's peer in Node.
func (w *world) timeScripts(jobs []job) []string {
	scripts, cells := make([][]any, len(jobs)), make([]string, len(jobs))
	for i, j := range jobs {
		scripts[i] = j.script
	}
	var results []*struct {
		Peer         string
		Milliseconds float64
	}
	w.check(json.Unmarshal(testchain.NodeJS(w, peersScript, []byte(w.json(object{"url": w.URL, "jobs": scripts}))), &results))
	for i, result := range results {
		if result != nil {
			cells[i] = result.Peer + " " + ms(time.Duration(result.Milliseconds*float64(time.Millisecond)))
		}
	}
	return cells
}
