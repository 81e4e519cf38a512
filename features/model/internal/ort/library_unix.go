//go:build unix && !nomodels

package ort

import (
	"unsafe"

	"github.com/ebitengine/purego"
)

func openLibrary(path string) (uintptr, error) {
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func findSymbol(library uintptr, name string) (uintptr, error) { return purego.Dlsym(library, name) }

func nativePath(path string) unsafe.Pointer { return unsafe.Pointer(&[]byte(path + "\x00")[0]) }
