// Package version says which build of Espalier this is.
package version

import "runtime/debug"

// stamp is set by the release script through the linker.
var stamp string

// String returns the release, else what the Go tool recorded, else "devel".
func String() string {
	if stamp != "" {
		return stamp
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
