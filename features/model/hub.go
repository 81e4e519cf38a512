package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier/espalier/features/model/internal/fetch"
)

// Known is a model that has a short name, or that is in the cache.
type Known struct {
	Name       string `json:"name"`
	Repository string `json:"repository"`
	About      string `json:"about"`
	Megabytes  int    `json:"megabytes"` // about, to download
	Installed  bool   `json:"installed"`

	suffix string // of its .onnx files
}

var catalogue = []Known{
	{
		Name: "default", Repository: "Xenova/clip-vit-base-patch32", About: "CLIP ViT-B/32 in 8 bits: search by description, tags",
		Megabytes: 160, suffix: "_quantized",
	},
	{Name: "clip", Repository: "Xenova/clip-vit-base-patch32", About: "the same in full precision, for a GPU", Megabytes: 610},
	{
		Name: "siglip", Repository: "Xenova/siglip-base-patch16-224",
		About: "SigLIP B/16: sees more than CLIP, at a quarter of its speed", Megabytes: 810,
	},
	{Name: "dinov2", Repository: "onnx-community/dinov2-small", About: "DINOv2 small: likeness only, no words", Megabytes: 90},
	{Name: "resnet", Repository: "Xenova/resnet-50", About: "ResNet-50: tags from ImageNet's classes", Megabytes: 100},
}

// Hint says how to turn a model on.
func Hint() string {
	return fmt.Sprintf("To search and label pictures by what they show, build again with --model default (a download of about %d MB, once).",
		catalogue[0].Megabytes+20)
}

// complete marks a cached model's folder once all its files are there.
const complete = "complete"

func (k Known) dir(cache string) string {
	return filepath.Join(cache, "models", strings.ReplaceAll(k.Repository, "/", "--")+k.suffix)
}

// List returns the models with short names, then the others in the cache.
func List(cache string) []Known {
	list := slices.Clone(catalogue)
	cache = cacheOrDefault(cache)
	cached, _ := os.ReadDir(filepath.Join(cache, "models"))
	for _, e := range cached {
		k := Known{Repository: strings.Replace(e.Name(), "--", "/", 1)}
		k.Name = k.Repository
		if exists(filepath.Join(k.dir(cache), complete)) &&
			!slices.ContainsFunc(list, func(o Known) bool { return o.dir(cache) == k.dir(cache) }) {
			list = append(list, k)
		}
	}
	for i, k := range list {
		list[i].Installed = exists(filepath.Join(k.dir(cache), complete))
	}
	return list
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Canonical returns the name under which an index remembers a model: a folder's
// absolute path, or the name as given.
func Canonical(name string) string {
	if absolute, err := filepath.Abs(name); err == nil && exists(name) &&
		!slices.ContainsFunc(catalogue, func(k Known) bool { return k.Name == name }) {
		return absolute
	}
	return name
}

var repository = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)

// locate returns the folder of a model, downloading it if need be.
func locate(ctx context.Context, name string, o Options) (string, error) {
	k := Known{Name: name, Repository: name}
	if at := slices.IndexFunc(catalogue, func(k Known) bool { return k.Name == name }); at >= 0 {
		k = catalogue[at]
	} else if exists(name) {
		return name, nil
	} else if !repository.MatchString(name) {
		return "", fmt.Errorf("%q is not a model's folder, a repository or a short name: `espalier model list` shows those", name)
	}
	dir := k.dir(o.CacheDir)
	if exists(filepath.Join(dir, complete)) {
		return dir, nil
	}
	if o.Offline {
		return "", fmt.Errorf("the model %s is not downloaded: run `espalier model pull %[1]s`", name)
	}
	if err := pull(ctx, k, dir, o); errors.Is(err, fetch.ErrAbsent) {
		return "", fmt.Errorf("%s: %w: check the name, set HF_TOKEN if it is private, or export it with scripts/export_model.py and name the folder",
			k.Repository, err)
	} else if err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, complete), nil, 0o666)
}

func pull(ctx context.Context, k Known, dir string, o Options) error {
	// first gets the first of some files that the repository has.
	first := func(names ...string) (name string, err error) {
		for _, name = range names {
			err = fetch.Request{
				URL: strings.TrimSuffix(cmp.Or(o.Endpoint, "https://huggingface.co"),
					"/") + "/" + k.Repository + "/resolve/main/" + name,
				Token: o.Token, Path: filepath.Join(dir, name), Progress: o.downloading(filepath.Base(name)),
			}.Do(ctx)
			if !errors.Is(err, fetch.ErrAbsent) {
				return name, err
			}
		}
		return "", fmt.Errorf("%s is %w", names[0], err)
	}
	if _, err := first("config.json"); err != nil {
		return err
	}
	vision, err := first(onnxNames(k.suffix, "vision_model", "model")...)
	if err != nil {
		return err
	}
	wanted := [][]string{{"preprocessor_config.json"}, {"tokenizer.json"}}
	if strings.Contains(vision, "vision_model") {
		wanted = append(wanted, onnxNames(k.suffix, "text_model"))
	}
	for _, names := range wanted {
		if _, err := first(names...); err != nil && !errors.Is(err, fetch.ErrAbsent) {
			return err
		}
	}
	return nil
}

// onnxNames lists where exporters put a network, with the wanted precision first.
func onnxNames(suffix string, stems ...string) (names []string) {
	for _, stem := range stems {
		for _, s := range slices.Compact([]string{suffix, "", "_quantized"}) {
			names = append(names, "onnx/"+stem+s+".onnx", stem+s+".onnx")
		}
	}
	return names
}
