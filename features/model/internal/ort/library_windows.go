//go:build !nomodels

package ort

import (
	"syscall"
	"unicode/utf16"
	"unsafe"
)

func openLibrary(path string) (uintptr, error) {
	library, err := syscall.LoadLibrary(path)
	return uintptr(library), err
}

func findSymbol(library uintptr, name string) (uintptr, error) {
	return syscall.GetProcAddress(syscall.Handle(library), name)
}

func nativePath(path string) unsafe.Pointer {
	return unsafe.Pointer(&utf16.Encode([]rune(path + "\x00"))[0])
}
