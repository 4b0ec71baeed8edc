package main

import "runtime/debug"

// release is filled in by the commit of a release. Linker flags would not do, because neither
// `go install` nor pre-commit passes any.
const release = ""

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
