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
const wheelSite = "https://files.pythonhosted.org/packages/"

var wheels = map[string]struct{ path, sha256 string }{
	"linux/amd64": {
		"a3/81/55845186c20cba59f614991f4065dea148e48eeb9749893768c85ce64327/onnxruntime-1.32.0-cp312-cp312-manylinux_2_28_x86_64.whl",
		"99e1074c4b2197accd5073052a465361be17b89c093b8ffb6e6bd8f986c52df8",
	},
	"linux/arm64": {
		"4a/8f/1e43fb994513c7c7a9c6965272ef89d963c1bd4080993a6267bf913701d1/onnxruntime-1.32.0-cp312-cp312-manylinux_2_28_aarch64.whl",
		"e36c187006e7a7c8b8d6d57f1a209dd63f52430dca6c282b177718ad6b841054",
	},
	"darwin/amd64": { // the last version that was built for it
		"91/9d/a81aafd899b900101988ead7fb14974c8a58695338ab6a0f3d6b0100f30b/onnxruntime-1.23.2-cp312-cp312-macosx_13_0_x86_64.whl",
		"218295a8acae83905f6f1aed8cacb8e3eb3bd7513a13fe4ba3b2664a19fc4a6b",
	},
	"darwin/arm64": {
		"6f/a4/480cd367bc135dd9951c89d461cc6af6be9302cd2ce91e231f6cb0e7ee1b/onnxruntime-1.32.0-cp312-cp312-macosx_14_0_arm64.whl",
		"d52510bbbcc880c13b826f7d75cdf33ac5cf0bb864d960000fc29ce73f0cb83e",
	},
	"windows/amd64": {
		"a9/3e/27039badc39a1b01628b6b40b1ff1bf4a886e6dfb2f311c483606b7c86f7/onnxruntime-1.32.0-cp312-cp312-win_amd64.whl",
		"efe7456952c243a05a53d5b8732953625144642c2f3989094277f6217f0c0c40",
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
	cached := filepath.Join(o.CacheDir, "onnxruntime-1.32", libraryName)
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
