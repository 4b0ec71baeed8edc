package main

import "runtime/debug"

// release is set by the linker in release builds.
var release string

// version returns the release, else the version that the Go tool recorded.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
