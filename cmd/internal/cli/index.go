package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"github.com/espalier/espalier/features/model"
	"github.com/espalier/espalier/index"
)

// DataDir is where indexes live when no folder is named.
func DataDir() string {
	xdg.Reload()
	return filepath.Join(xdg.DataHome, "espalier")
}

// NamedIndex returns the folder that --index or the environment names, or "".
func NamedIndex(cmd *cobra.Command) string {
	named, _ := cmd.Flags().GetString("index")
	return cmp.Or(named, os.Getenv("ESPALIER_INDEX"))
}

// IndexDir returns the index that a command is about: the one named, else the one
// that holds the first source or a new one for it, else the only one there is.
func IndexDir(cmd *cobra.Command, sources []string) (string, error) {
	if dir := NamedIndex(cmd); dir != "" {
		return dir, nil
	}
	home := filepath.Join(DataDir(), "indexes")
	entries, _ := os.ReadDir(home)
	var known []string
	for _, e := range entries {
		if _, err := os.Stat(filepath.Join(home, e.Name(), "espalier.json")); err == nil {
			known = append(known, filepath.Join(home, e.Name()))
		}
	}
	dir := ""
	switch {
	case len(sources) > 0:
		dir = indexFor(home, known, sources[0])
	case len(known) == 0:
		return "", Usagef("there is no index yet: make one with `espalier browse FOLDER`, or name one with --index")
	case len(known) > 1:
		return "", Usagef("there are several indexes; name one with --index or ESPALIER_INDEX:\n\t%s", strings.Join(known, "\n\t"))
	default:
		dir = known[0]
	}
	Notef(cmd, "Index: %s", dir)
	return dir, nil
}

func indexFor(home string, known []string, source string) string {
	for _, dir := range known {
		if index.Holds(dir, source) {
			return dir
		}
	}
	absolute, _ := filepath.Abs(source)
	name := strings.Trim(filepath.Base(absolute), `./\:`)
	dir := filepath.Join(home, cmp.Or(name, "pictures"))
	for number := 2; slices.Contains(known, dir); number++ {
		dir = filepath.Join(home, fmt.Sprintf("%s-%d", name, number))
	}
	return dir
}

// WithIndex opens the command's index for the length of use.
func WithIndex(cmd *cobra.Command, use func(x *index.Index) error) error {
	dir, err := IndexDir(cmd, nil)
	if err != nil {
		return err
	}
	x, err := index.Open(dir, index.Options{Models: ModelOptions()})
	if err != nil {
		return err
	}
	return errors.Join(use(x), x.Close())
}

// ModelOptions reads the environment's settings for models.
func ModelOptions() model.Options {
	return model.Options{
		CacheDir: os.Getenv("ESPALIER_CACHE"), Runtime: os.Getenv("ESPALIER_ONNXRUNTIME"),
		Endpoint: os.Getenv("HF_ENDPOINT"), Token: os.Getenv("HF_TOKEN"),
	}
}

// Downloads returns ModelOptions that show their progress, and the end of that display.
func Downloads(cmd *cobra.Command) (model.Options, func()) {
	opts, bar := ModelOptions(), NewBar(cmd)
	bar.Bytes = true
	opts.Progress = func(file string, done, total int64) { bar.Update("Downloading "+file, done, total) }
	return opts, bar.Close
}
