package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

// WriteFile gives path what write produces, or leaves it as it was. The path
// "-" is standard output.
func WriteFile(cmd *cobra.Command, path string, write func(io.Writer) error) error {
	if path == "-" {
		return write(cmd.OutOrStdout())
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // a pipe, a device, or a mistake
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	pending := path + ".espalier-part"
	file, err := os.Create(pending)
	if err != nil {
		return err
	}
	defer os.Remove(pending)
	if err := errors.Join(write(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(pending, path)
}
