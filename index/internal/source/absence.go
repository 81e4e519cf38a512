package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// An Absence is a sign that a file which a scan did not list has not been deleted.
type Absence struct {
	Location string // of the file, or of a folder or link above it
	Why      string
	// MayHaveMoved is set if moving the file elsewhere would leave the same sign.
	MayHaveMoved bool
}

// NoPictures is why a folder is taken for a mount point with nothing mounted on it.
const NoPictures = "it holds no pictures"

// A Probe looks at the places of files that are no longer listed.
type Probe struct {
	scanner Scanner
	folders map[string]*Absence
}

// NewProbe returns a probe, which remembers what it finds of each folder.
func NewProbe(o Options) *Probe {
	return &Probe{scanner: Scanner{Options: o}, folders: map[string]*Absence{}}
}

// Wants reports whether Options.Include lets a path within a source be read.
func (p *Probe) Wants(within string) bool { return p.scanner.wants(within) }

// File returns why the file at a location may yet come back. It returns nil if the
// file has been deleted, or is there and was left out on purpose.
func (p *Probe) File(location string) *Absence {
	if absence := p.folder(filepath.Dir(location)); absence != nil {
		return absence
	}
	info, err := os.Stat(location)
	if err != nil {
		return unreachable(location, err)
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	if err := p.checkReadable(location, info); err != nil {
		return &Absence{Location: location, Why: reason(err)}
	}
	return nil
}

// folder judges the nearest folder that is there, from dir upwards.
func (p *Probe) folder(dir string) *Absence {
	absence, judged := p.folders[dir]
	if judged {
		return absence
	}
	if info, err := os.Stat(dir); err != nil {
		absence = unreachable(dir, err)
		if parent := filepath.Dir(dir); absence == nil && parent != dir {
			absence = p.folder(parent)
		}
	} else if info.IsDir() && !p.hasPictures(dir) {
		absence = &Absence{Location: dir, Why: NoPictures, MayHaveMoved: true}
	}
	p.folders[dir] = absence
	return absence
}

// unreachable explains a failure of os.Stat, unless there is simply nothing there.
func unreachable(location string, err error) *Absence {
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return &Absence{Location: location, Why: reason(err)}
	}
	if _, err := os.Lstat(location); err == nil {
		return &Absence{Location: location, Why: "it is a link whose target has gone", MayHaveMoved: true}
	}
	return nil
}

// hasPictures reports a picture, a container or a link to a folder anywhere below dir.
// Other files do not count, as a bare mount point often holds a note or a marker.
func (p *Probe) hasPictures(dir string) bool {
	entries, _ := os.ReadDir(dir) // what cannot be listed is as good as empty
	var below []string
	for _, e := range entries {
		location := filepath.Join(dir, e.Name())
		if hidden(e.Name()) {
			continue
		}
		if e.IsDir() {
			below = append(below, location)
			continue
		}
		info, err := os.Stat(location)
		if err != nil {
			continue
		}
		if info.IsDir() || info.Mode().IsRegular() && p.scanner.holdsPictures(dir, entryOf(e.Name(), info)) {
			return true
		}
	}
	for _, location := range below {
		if p.hasPictures(location) {
			return true
		}
	}
	return false
}

// checkReadable finds the faults that keep a scan from seeing that a file holds pictures.
func (p *Probe) checkReadable(location string, info fs.FileInfo) error {
	if info.Size() == 0 {
		return errors.New("it is empty")
	}
	if formOf(location) == Parquet {
		t, err := openParquet(location, &p.scanner.Options)
		if err == nil {
			t.close()
		}
		return err
	}
	file, err := os.Open(location)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Read(make([]byte, 1))
	return err
}

// reason is an error's text without the path, which the warning gives anyway.
func reason(err error) string {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err.Error()
	}
	return err.Error()
}

// IsReadError reports a failure of the file system, which says nothing about a file's content.
func IsReadError(err error) bool { return errors.As(err, new(*fs.PathError)) }
