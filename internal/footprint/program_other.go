//go:build !linux

package footprint

// releaseProgram is for Linux alone.
func releaseProgram() {}
