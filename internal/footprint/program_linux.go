package footprint

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

// releaseProgram takes the executable's unchanged pages out of this process. They stay in the page
// cache, from which the kernel maps them again on use, and can now be evicted ahead of pages that
// some process holds. Linux maps many pages around each one touched, so that loading alone leaves
// over 40 MB resident.
func releaseProgram() {
	path, err := os.Executable()
	if err != nil {
		return
	}
	smaps, _ := os.ReadFile("/proc/self/smaps") // without it, nothing is released
	for _, r := range unchangedRegions(string(smaps), path) {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, r.start, r.end-r.start, syscall.MADV_DONTNEED)
	}
}

type region struct{ start, end uintptr }

// unchangedRegions finds the read-only mappings of a file that equal what the file holds. Others
// would lose what a loader or a debugger wrote to them, whether that is in memory or in swap.
func unchangedRegions(smaps, path string) (regions []region) {
	var current region
	var unchanged bool
	for line := range strings.Lines(smaps) {
		first, rest, _ := strings.Cut(line, " ")
		switch {
		case !strings.HasSuffix(first, ":"): // "START-END PERMISSIONS OFFSET DEVICE INODE PATH" begins a mapping
			from, to, _ := strings.Cut(first, "-")
			start, startErr := strconv.ParseUint(from, 16, 64)
			end, endErr := strconv.ParseUint(to, 16, 64)
			current = region{uintptr(start), uintptr(end)}
			unchanged = startErr == nil && endErr == nil && strings.HasPrefix(rest, "r-") && strings.HasSuffix(rest, " "+path+"\n")
		case first == "Anonymous:" || first == "Swap:":
			unchanged = unchanged && strings.TrimSpace(rest) == "0 kB"
		case first == "VmFlags:" && unchanged: // the mapping's last line
			regions = append(regions, current)
		}
	}
	return regions
}
