package testchain

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Program runs the body of a benchmark program, and then stops whatever it started.
func Program(body func(TB)) {
	p := &program{}
	defer p.stop()
	body(p)
}

// Binary is the built chaintool that benchmarks run.
func Binary(t TB) string { return filepath.Join(Root(t), "bin", "chaintool") }

type program struct{ cleanups []func() }

func (p *program) Helper() {}

func (p *program) Cleanup(f func()) { p.cleanups = append(p.cleanups, f) }

func (p *program) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	p.stop()
	os.Exit(1)
}

func (p *program) stop() {
	for _, cleanup := range slices.Backward(p.cleanups) {
		cleanup()
	}
}
