package abi

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestPackingNewShapesKeepsNoMemory(t *testing.T) {
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := live()
	for n := range 4096 {
		// The bits of n choose the fields, so that no two shapes are alike.
		types, fields := []string{fmt.Sprintf("bool[%d]", 1+n%64)}, []any{slices.Repeat([]any{true}, 1+n%64)}
		for bit := range 12 {
			types, fields = append(types, []string{"bool", "string"}[n>>bit&1]), append(fields, []any{true, "a"}[n>>bit&1])
		}
		if _, err := MustParse("f((" + strings.Join(types, ",") + ")[])").Pack([]any{fields}); err != nil {
			t.Fatal(err)
		}
	}
	if grown := live() - before; grown > 1<<20 {
		t.Errorf("4,096 shapes left %d bytes behind", grown)
	}
}
