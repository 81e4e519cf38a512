package model

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"github.com/espalier/espalier/features/model/internal/fetch"
	"github.com/espalier/espalier/features/model/internal/ort"
)

// Microsoft's own builds of ONNX Runtime, in its Python wheels: the smallest
// packages that hold the library, one for each platform.
const (
	runtimeVersion = "1.23.2"
	wheelSite      = "https://files.pythonhosted.org/packages/"
)

var wheels = map[string]struct{ path, sha256 string }{
	"linux/amd64": {
		"ef/88/9cc25d2bafe6bc0d4d3c1db3ade98196d5b355c0b273e6a5dc09c5d5d0d5/onnxruntime-1.23.2-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl",
		"0f9b4ae77f8e3c9bee50c27bc1beede83f786fe1d52e99ac85aa8d65a01e9b77",
	},
	"linux/arm64": {
		"3c/35/4e40f2fba272a6698d62be2cd21ddc3675edfc1a4b9ddefcc4648f115315/onnxruntime-1.23.2-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl",
		"76ff670550dc23e58ea9bc53b5149b99a44e63b34b524f7b8547469aaa0dcb8c",
	},
	"darwin/amd64": {
		"91/9d/a81aafd899b900101988ead7fb14974c8a58695338ab6a0f3d6b0100f30b/onnxruntime-1.23.2-cp312-cp312-macosx_13_0_x86_64.whl",
		"218295a8acae83905f6f1aed8cacb8e3eb3bd7513a13fe4ba3b2664a19fc4a6b",
	},
	"darwin/arm64": {
		"1b/9e/f748cd64161213adeef83d0cb16cb8ace1e62fa501033acdd9f9341fff57/onnxruntime-1.23.2-cp312-cp312-macosx_13_0_arm64.whl",
		"b8f029a6b98d3cf5be564d52802bb50a8489ab73409fa9db0bf583eabb7c2321",
	},
	"windows/amd64": {
		"c0/b4/569d298f9fc4d286c11c45e85d9ffa9e877af12ace98af8cab52396e8f46/onnxruntime-1.23.2-cp312-cp312-win_amd64.whl",
		"25de5214923ce941a3523739d34a520aac30f21e631de53bba9174dc9c004435",
	},
}

var libraryName = map[string]string{
	"darwin": "libonnxruntime.dylib", "windows": "onnxruntime.dll", "linux": "libonnxruntime.so",
}[runtime.GOOS]

// loadRuntime takes the library that the user names, else the cached one, else
// one that the system has, and last downloads one.
func loadRuntime(ctx context.Context, o Options) (*ort.Runtime, error) {
	if o.Runtime != "" {
		r, err := ort.Load(o.Runtime)
		if err != nil {
			err = fmt.Errorf("cannot load ONNX Runtime from %s (%w): correct ESPALIER_ONNXRUNTIME, or unset it and run `espalier model pull`",
				o.Runtime, err)
		}
		return r, err
	}
	cached := filepath.Join(o.CacheDir, "onnxruntime-"+runtimeVersion, libraryName)
	if !exists(cached) {
		for _, installed := range []string{libraryName, libraryName + ".1", "/opt/homebrew/lib/" + libraryName} {
			if r, err := ort.Load(installed); err == nil {
				return r, nil
			}
		}
		if o.Offline {
			return nil, errors.New("ONNX Runtime is not installed: run `espalier model pull`, or set ESPALIER_ONNXRUNTIME to its library")
		}
		if err := pullRuntime(ctx, cached, o); err != nil {
			return nil, fmt.Errorf("getting ONNX Runtime: %w; or set ESPALIER_ONNXRUNTIME to an installed library", err)
		}
	}
	r, err := ort.Load(cached)
	if err != nil {
		err = fmt.Errorf("cannot load ONNX Runtime (%w): delete %s and run `espalier model pull`", err, filepath.Dir(cached))
	}
	return r, err
}

func pullRuntime(ctx context.Context, library string, o Options) error {
	wheel, known := wheels[runtime.GOOS+"/"+runtime.GOARCH]
	if !known {
		return fmt.Errorf("there is no package for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	request := fetch.Request{
		URL: wheelSite + wheel.path, SHA256: wheel.sha256, Path: filepath.Join(filepath.Dir(library), path.Base(wheel.path)),
		Progress: o.downloading("ONNX Runtime"),
	}
	if err := request.Do(ctx); err != nil {
		return err
	}
	defer os.Remove(request.Path)
	archive, err := zip.OpenReader(request.Path)
	if err != nil {
		return err
	}
	defer archive.Close()
	found, _ := fs.Glob(archive, "onnxruntime/capi/*onnxruntime.*")
	if len(found) == 0 {
		return errors.New("the package holds no library")
	}
	in, err := archive.Open(found[0])
	if err != nil {
		return err
	}
	defer in.Close()
	return writeWhole(library, in)
}

// writeWhole gives a file its name only once it is complete.
func writeWhole(name string, in io.Reader) error {
	out, err := os.CreateTemp(filepath.Dir(name), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(out.Name())
	_, err = io.Copy(out, in)
	if err := errors.Join(err, out.Sync(), out.Close(), os.Chmod(out.Name(), 0o644)); err != nil {
		return err
	}
	return os.Rename(out.Name(), name)
}
