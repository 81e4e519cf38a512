//go:build nomodels

// Package ort is here without ONNX Runtime, which would tie the binary to the C library.
package ort

import "errors"

// Supported tells callers not to go further.
const Supported = false

// A Runtime is never loaded.
type Runtime struct{}

// A Session is never opened.
type Session struct{ Inputs, Outputs []string }

// Load fails.
func Load(string) (*Runtime, error) { return nil, errors.ErrUnsupported }

// Open fails.
func (*Runtime) Open(string, string, int) (*Session, error) { return nil, errors.ErrUnsupported }

// Run fails.
func (*Session) Run([]Tensor, []string) ([]Tensor, error) { return nil, errors.ErrUnsupported }

// Close does nothing.
func (*Session) Close() {}
