// Package testchain gives tests real things to run against: anvil, a DeFi world on it, a proxy
// that makes a node look distant, solc and Node. All of them listen on loopback only.
package testchain

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// TB is the part of [testing.TB] that this package needs, so that benchmark programs can use it too.
type TB interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// Root returns the checkout's top folder.
func Root(t TB) string {
	t.Helper()
	dir, err := os.Getwd()
	must(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "tools", "defi-chain.mjs")); err == nil {
			return dir
		}
	}
	t.Fatalf("run this inside the checkout")
	return ""
}

// Shared returns the path of public data kept beside the checkout, and skips the test without it.
func Shared(t testing.TB, rel string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", rel)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("../shared/%s is absent", rel)
	}
	return path
}

// Tool returns the path of a program that "make tools" installs.
func Tool(t TB, name string) string {
	t.Helper()
	for _, pattern := range []string{"tools/node_modules/@foundry-rs/" + name + "-*/bin/" + name, ".tools/bin/" + name} {
		if found, _ := filepath.Glob(filepath.Join(Root(t), pattern)); len(found) > 0 {
			return found[0]
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%s is not installed: run make tools", name)
	}
	return path
}

// NodeJS runs an ES module that can import the packages in tools/, and returns what it prints.
func NodeJS(t TB, script string, stdin []byte) []byte {
	t.Helper()
	return runNode(t, stdin, "--input-type=module", "--eval", script)
}

func runNode(t TB, stdin []byte, args ...string) []byte {
	t.Helper()
	cmd := exec.Command("node", args...)
	cmd.Dir = filepath.Join(Root(t), "tools")
	cmd.Stdin = bytes.NewReader(stdin)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("node: %v\n%s", err, stderr.String())
	}
	return out
}

var loopback = regexp.MustCompile(`127\.0\.0\.1:\d+`)

// serve starts a server, stops it when the test ends, and returns the URL that it announces.
func serve(t TB, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = cmd.Stdout
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	var printed strings.Builder
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if address := loopback.FindString(lines.Text()); address != "" {
			go func() { _, _ = io.Copy(io.Discard, out) }()
			return "http://" + address
		}
		printed.WriteString(lines.Text() + "\n")
	}
	t.Fatalf("%s stopped before it listened:\n%s", cmd.Path, printed.String())
	return ""
}

// producing holds a mutex for each cache file, so that parallel tests on a cold cache produce it once.
var producing sync.Map

// cached returns what produce returned for these inputs and tool versions, in this run or an earlier one.
func cached(t TB, inputs []byte, produce func() []byte) []byte {
	t.Helper()
	versions, err := os.ReadFile(filepath.Join(Root(t), "tools", "package.json"))
	must(t, err)
	dir := filepath.Join(Root(t), ".cache", "testchain")
	path := filepath.Join(dir, fmt.Sprintf("%x", sha256.Sum256(append(versions, inputs...))))
	turn, _ := producing.LoadOrStore(path, new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()
	if data, err := os.ReadFile(path); err == nil {
		return data
	}
	data := produce()
	must(t, os.MkdirAll(dir, 0o755))
	// Packages are tested in parallel, so the file must appear whole.
	partial, err := os.CreateTemp(dir, "partial")
	must(t, err)
	_, err = partial.Write(data)
	must(t, err)
	must(t, partial.Close())
	must(t, os.Rename(partial.Name(), path))
	return data
}

func must(t TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
