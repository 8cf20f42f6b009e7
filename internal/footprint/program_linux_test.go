package footprint

import (
	"fmt"
	"os"
	"slices"
	"testing"
)

func TestOnlyUnchangedPagesOfTheProgramAreReleased(t *testing.T) {
	const program = "/opt/my tools/chaintool"
	var smaps string
	for i, m := range []struct {
		permissions, path string
		anonymous, swap   int
	}{
		{"r-xp", program, 0, 0},
		{"r--p", program, 0, 0},
		{"r--p", program, 4, 0}, // relocated by the loader
		{"r--p", program, 0, 4}, // and then swapped out
		{"rw-p", program, 0, 0},
		{"r--s", "/home/me/cache.db-shm", 0, 0},
		{"r-xp", "/old" + program, 0, 0},
	} {
		smaps += fmt.Sprintf("%d000-%d000 %s 00000000 fe:00 7    %s\nRss:   8 kB\nAnonymous:   %d kB\nSwap:   %d kB\nVmFlags: rd mr \n",
			i+1, i+2, m.permissions, m.path, m.anonymous, m.swap)
	}
	if got, want := unchangedRegions(smaps, program), []region{{0x1000, 0x2000}, {0x2000, 0x3000}}; !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestThisKernelsFormatIsRead(t *testing.T) {
	smaps, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Skip(err)
	}
	path, _ := os.Executable()
	if len(unchangedRegions(string(smaps), path)) == 0 {
		t.Errorf("no region of %s in:\n%.2000s", path, smaps)
	}
	releaseProgram()
}
