package footprint

import (
	"bytes"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestOnlyTheFirstCollectionIsDelayed(t *testing.T) {
	const percent = "/gc/gogc:percent"
	usual := metric(percent)
	t.Setenv("GOGC", "50")
	if DelayFirstCollection(); metric(percent) != usual {
		t.Fatal("GOGC was overruled")
	}
	t.Setenv("GOGC", "")
	runtime.GC() // so that none is under way
	if DelayFirstCollection(); metric(percent) != firstGCPercent {
		t.Fatalf("the percentage is %d", metric(percent))
	}
	runtime.GC()
	testchain.Eventually(t, "the usual pace returns", func() bool { return metric(percent) == usual })
}

func TestShrinksAfterEachQuietSpell(t *testing.T) {
	const forced, collections = "/gc/cycles/forced:gc-cycles", 2
	var out bytes.Buffer
	before := metric(forced)
	watched, stop := ShrinkWhenQuiet(&out, time.Millisecond)
	defer stop()
	for range 2 {
		testchain.Eventually(t, "memory is given back", func() bool { return metric(forced) >= before+collections })
		before = metric(forced)
		if _, err := watched.Write([]byte("x")); err != nil {
			t.Fatal(err)
		}
	}
	testchain.Eventually(t, "memory is given back", func() bool { return metric(forced) >= before+collections })
	if out.String() != "xx" {
		t.Errorf("wrote %q", out.String())
	}
}
