//go:build !nomodels

// Package ort calls ONNX Runtime's C API without cgo, so that a cross-compiled
// binary can run models.
package ort

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Supported is false in a binary built with the tag nomodels.
const Supported = true

// The places of functions in struct OrtApi, which only ever grows.
const (
	apiVersion = 16

	getErrorMessage, createEnv, disableTelemetry                = 2, 3, 6
	createSession, run, createSessionOptions, setIntraOpThreads = 7, 9, 10, 24
	getInputCount, getOutputCount, getInputName, getOutputName  = 30, 31, 36, 37
	createTensor, getTensorData, getElementType                 = 49, 51, 60
	getRank, getDimensions, getTypeAndShape                     = 61, 62, 65
	createCPUMemoryInfo, getDefaultAllocator                    = 69, 78
	releaseStatus, releaseSession, releaseValue                 = 93, 95, 96
	releaseTypeAndShape, releaseSessionOptions                  = 99, 100
	elementFloat, elementInt64, logOnlyFatal                    = 1, 7, 4
)

// A Runtime is the loaded library.
type Runtime struct {
	library                uintptr
	api                    *[releaseSessionOptions + 1]uintptr
	env, memory, allocator uintptr
}

var loaded sync.Map // by path: a library stays for the life of the process

// Load opens the library at a path, or by a name that the system resolves.
func Load(path string) (*Runtime, error) {
	load, _ := loaded.LoadOrStore(path, sync.OnceValues(func() (*Runtime, error) { return load(path) }))
	r, err := load.(func() (*Runtime, error))()
	if err != nil {
		loaded.Delete(path)
	}
	return r, err
}

func load(path string) (r *Runtime, err error) {
	// Newer runtimes read this as they load, before the API can be told.
	_ = os.Setenv("ORT_DISABLE_TELEMETRY", "1")
	r = new(Runtime)
	if r.library, err = openLibrary(path); err != nil {
		return nil, err
	}
	symbol, err := findSymbol(r.library, "OrtGetApiBase")
	if err != nil {
		return nil, errors.New("it is not ONNX Runtime")
	}
	base, _, _ := purego.SyscallN(symbol)
	api, _, _ := purego.SyscallN(*(*uintptr)(pointer(base)), apiVersion)
	if api == 0 {
		return nil, fmt.Errorf("it is older than ONNX Runtime 1.%d", apiVersion)
	}
	r.api = (*[releaseSessionOptions + 1]uintptr)(pointer(api))
	if err := r.call(r.api[createEnv], logOnlyFatal, uintptr(unsafe.Pointer(&[]byte("espalier\x00")[0])),
		uintptr(unsafe.Pointer(&r.env))); err != nil {
		return nil, err
	}
	return r, errors.Join(r.call(r.api[disableTelemetry], r.env),
		r.call(r.api[createCPUMemoryInfo], 0, 0, uintptr(unsafe.Pointer(&r.memory))),
		r.call(r.api[getDefaultAllocator], uintptr(unsafe.Pointer(&r.allocator))))
}

// pointer views an address in C's memory.
func pointer(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func cString(address uintptr) string {
	n := 0
	for *(*byte)(unsafe.Add(pointer(address), n)) != 0 {
		n++
	}
	return string(unsafe.Slice((*byte)(pointer(address)), n))
}

// call runs a function that returns a status.
//
//go:uintptrescapes
func (r *Runtime) call(function uintptr, args ...uintptr) error {
	status, _, _ := purego.SyscallN(function, args...)
	if status == 0 {
		return nil
	}
	defer r.release(releaseStatus, status)
	message, _, _ := purego.SyscallN(r.api[getErrorMessage], status)
	return errors.New(strings.Join(strings.Fields(cString(message)), " "))
}

func (r *Runtime) release(function int, object uintptr) {
	_, _, _ = purego.SyscallN(r.api[function], object)
}

// A Session is a loaded model. It is safe for concurrent use.
type Session struct {
	Inputs, Outputs []string

	r      *Runtime
	handle uintptr
	names  map[string]uintptr // as C strings
}

// Open loads a model to run on one thread for each caller, or on a device:
// Provider is "" for the CPU, or CUDA, CoreML or DML.
func (r *Runtime) Open(path, provider string, device int) (*Session, error) {
	var options uintptr
	if err := r.call(r.api[createSessionOptions], uintptr(unsafe.Pointer(&options))); err != nil {
		return nil, err
	}
	defer r.release(releaseSessionOptions, options)
	if provider != "" {
		add, err := findSymbol(r.library, "OrtSessionOptionsAppendExecutionProvider_"+provider)
		if err == nil {
			err = r.call(add, options, uintptr(device))
		}
		if err != nil {
			return nil, fmt.Errorf("%w: %s", ErrNoProvider, provider)
		}
	}
	s := &Session{r: r, names: map[string]uintptr{}}
	err := errors.Join(r.call(r.api[setIntraOpThreads], options, 1),
		r.call(r.api[createSession], r.env, uintptr(nativePath(path)), options, uintptr(unsafe.Pointer(&s.handle))))
	if err != nil {
		return nil, err
	}
	list := func(count, name int) (names []string) {
		var n, text uintptr
		err = errors.Join(err, r.call(r.api[count], s.handle, uintptr(unsafe.Pointer(&n))))
		for i := uintptr(0); i < n && err == nil; i++ {
			if err = r.call(r.api[name], s.handle, i, r.allocator, uintptr(unsafe.Pointer(&text))); err == nil {
				names, s.names[cString(text)] = append(names, cString(text)), text
			}
		}
		return names
	}
	s.Inputs = list(getInputCount, getInputName)
	s.Outputs = list(getOutputCount, getOutputName)
	return s, err
}

// Close frees the model.
func (s *Session) Close() { s.r.release(releaseSession, s.handle) }

// Run takes a tensor for each of Inputs, and returns the outputs that are named.
func (s *Session) Run(inputs []Tensor, outputs []string) ([]Tensor, error) {
	r := s.r
	var pins runtime.Pinner
	defer pins.Unpin()
	names := make([]uintptr, len(inputs)+len(outputs))
	values := make([]uintptr, len(inputs)+len(outputs))
	defer func() {
		for _, value := range values {
			r.release(releaseValue, value)
		}
	}()
	for i, name := range slices.Concat(s.Inputs, outputs) {
		names[i] = s.names[name]
	}
	for i, t := range inputs {
		data := unsafe.Pointer(unsafe.SliceData(t.Floats))
		size := 4 * len(t.Floats)
		element := elementFloat
		if t.Ints != nil {
			data = unsafe.Pointer(unsafe.SliceData(t.Ints))
			size = 8 * len(t.Ints)
			element = elementInt64
		}
		pins.Pin(data)
		if err := r.call(r.api[createTensor], r.memory, uintptr(data), uintptr(size), uintptr(unsafe.Pointer(&t.Shape[0])),
			uintptr(len(t.Shape)), uintptr(element), uintptr(unsafe.Pointer(&values[i]))); err != nil {
			return nil, err
		}
	}
	n := len(inputs)
	err := r.call(r.api[run], s.handle, 0, uintptr(unsafe.Pointer(&names[0])), uintptr(unsafe.Pointer(&values[0])), uintptr(n),
		uintptr(unsafe.Pointer(&names[n])), uintptr(len(outputs)), uintptr(unsafe.Pointer(&values[n])))
	results := make([]Tensor, len(outputs))
	for i := 0; i < len(results) && err == nil; i++ {
		results[i], err = r.read(values[n+i])
	}
	return results, err
}

func (r *Runtime) read(value uintptr) (t Tensor, err error) {
	var info, rank, data uintptr
	var element int32
	if err := r.call(r.api[getTypeAndShape], value, uintptr(unsafe.Pointer(&info))); err != nil {
		return t, err
	}
	defer r.release(releaseTypeAndShape, info)
	err = errors.Join(r.call(r.api[getRank], info, uintptr(unsafe.Pointer(&rank))),
		r.call(r.api[getElementType], info, uintptr(unsafe.Pointer(&element))))
	if err != nil || element != elementFloat || rank < 2 {
		return t, errors.Join(errors.New("its output is not rows of float32"), err)
	}
	t.Shape = make([]int64, rank)
	err = errors.Join(r.call(r.api[getDimensions], info, uintptr(unsafe.Pointer(&t.Shape[0])), rank),
		r.call(r.api[getTensorData], value, uintptr(unsafe.Pointer(&data))))
	size := int64(1)
	for _, d := range t.Shape {
		size *= d
	}
	if err == nil {
		t.Floats = slices.Clone(unsafe.Slice((*float32)(pointer(data)), size))
	}
	return t, err
}
