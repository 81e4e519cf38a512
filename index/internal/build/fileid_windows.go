package build

import "path/filepath"

// A fileID is the same under every spelling of a file's path.
type fileID string

// identify relies on EvalSymlinks, which on Windows also restores the case and the long names.
func identify(location string) (fileID, error) {
	resolved, err := filepath.EvalSymlinks(Absolute(location))
	return fileID(resolved), err
}
