package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/espalier/espalier/index"
)

// Stdout is the value of --out that means standard output.
const Stdout = "-"

// Destination turns the value of --out into the path to write, with its links
// followed, and refuses one that a build reads. Own is the folder of the command's
// index, or "" for a command that needs none.
func Destination(cmd *cobra.Command, out, own string) (string, error) {
	switch out {
	case "":
		return "", Usagef("--out is empty: name a file or folder")
	case Stdout:
		return out, nil
	}
	path, err := filepath.EvalSymlinks(out)
	if err != nil {
		path = filepath.Clean(out) // it is new, or it is a pipe
	}
	_, noTarget := os.Stat(path)
	if _, noLink := os.Lstat(path); noLink == nil && noTarget != nil {
		return "", Usagef("%s is a link to something that is not there: write to another name", out)
	}
	if err := index.CheckOutput(cmd.Context(), path, indexesAtRisk(cmd, path, own)...); err != nil {
		return "", err
	}
	if isStdout(cmd, path) {
		return Stdout, nil
	}
	return path, nil
}

// indexesAtRisk lists the indexes whose inputs path might be. A check may scan an
// index's sources, so a command that has an index passes over those of other folders.
func indexesAtRisk(cmd *cobra.Command, path, own string) (dirs []string) {
	if own != "" {
		dirs = append(dirs, own)
	} else if named := NamedIndex(cmd); named != "" {
		dirs = append(dirs, named)
	}
	home := filepath.Join(DataDir(), "indexes")
	entries, _ := os.ReadDir(home) // there may be none
	for _, e := range entries {
		dir := filepath.Join(home, e.Name())
		if own == "" || dir != own && index.Holds(dir, path) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// isStdout reports another name for standard output, such as /dev/stdout.
func isStdout(cmd *cobra.Command, path string) bool {
	stdout, isFile := cmd.OutOrStdout().(*os.File)
	if !isFile {
		return false
	}
	open, errOpen := stdout.Stat()
	named, errNamed := os.Stat(path)
	return errOpen == nil && errNamed == nil && os.SameFile(open, named)
}

// WriteFile gives a Destination what write produces, or leaves it as it was.
func WriteFile(cmd *cobra.Command, path string, write func(io.Writer) error) error {
	if path == Stdout {
		return write(cmd.OutOrStdout())
	}
	earlier, err := os.Stat(path)
	replaces := err == nil
	if replaces && !earlier.Mode().IsRegular() { // a pipe, a device, or a mistake
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	// The bytes go to a file of their own, so that no other name for the earlier one sees them.
	pending := filepath.Join(filepath.Dir(path), fmt.Sprintf("espalier-%.8s.part", rand.Text()))
	file, err := os.OpenFile(pending, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(pending)
	if replaces {
		_ = file.Chmod(earlier.Mode().Perm()) // some file systems have no permissions
	}
	err = write(file)
	if err == nil && replaces {
		err = file.Sync() // or a crash could leave neither the old bytes nor the new
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(pending, path)
}
