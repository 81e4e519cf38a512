package ort

import "errors"

// A Tensor holds either Floats or Ints.
type Tensor struct {
	Shape  []int64
	Floats []float32
	Ints   []int64
}

// ErrNoProvider reports a device that the runtime was not built for, or cannot start.
var ErrNoProvider = errors.New("this ONNX Runtime cannot use the provider")
