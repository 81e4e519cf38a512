//go:build !linux

package watch

// isShared is only known on Linux. Elsewhere a share is left to the slow look at everything.
func isShared(string) bool { return false }
