package model

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"
)

// Stamp stands for the sizes and times of the files that decide a model's Info.ID, and reads
// none of them. It is empty for a model that is not on this machine.
func Stamp(ctx context.Context, name string, opts Options) string {
	opts.CacheDir = cacheOrDefault(opts.CacheDir)
	opts.Offline = true
	dir, err := locate(ctx, name, opts)
	if err != nil {
		return ""
	}
	sum := xxh3.New()
	for _, file := range append(onnxNames("", "vision_model", "model", "text_model"), "preprocessor_config.json", "config.json") {
		if info, err := os.Stat(filepath.Join(dir, file)); err == nil {
			fmt.Fprintln(sum, file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%016x", sum.Sum64())
}
