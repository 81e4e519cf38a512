// Package model runs ONNX picture models on ONNX Runtime: image-text ones (CLIP
// and SigLIP), and image-only ones such as DINOv2, ViT and ResNet. It also
// downloads them, and the runtime.
package model

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/disintegration/imaging"
	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/features/model/internal/ort"
	"github.com/espalier/espalier/features/model/internal/tokens"
	"github.com/espalier/espalier/internal/kernel"
)

// Options says where models come from and where they run.
type Options struct {
	// CacheDir holds downloads. Empty means "espalier" in the user's cache folder.
	CacheDir string
	// Endpoint and Token are those of the Hugging Face Hub.
	Endpoint, Token string
	// Runtime is the path of an ONNX Runtime library to use.
	Runtime string
	// Device is "cpu" (the default), "cuda", "cuda:1", "coreml" or "directml".
	Device string
	// Vocabulary replaces the built-in things that an image-text model tags.
	Vocabulary []string
	// Offline forbids downloads.
	Offline  bool
	Progress func(file string, done, total int64)
}

func (o Options) downloading(file string) func(done, total int64) {
	return func(done, total int64) {
		if o.Progress != nil {
			o.Progress(file, done, total)
		}
	}
}

func cacheOrDefault(dir string) string {
	if dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = os.TempDir()
	}
	return filepath.Join(dir, "espalier")
}

// A Model is safe for concurrent use. Each call runs on the caller's own thread,
// which on a CPU is faster than sharing each picture out among cores.
type Model struct {
	opts         Options
	id           func() (string, error)
	dims, batch  int
	preparation  preparation
	vision, text *ort.Session
	outputs      []string // of vision: the vector, then any logits
	classes      []string
	tokenizer    tokens.Tokenizer

	learning sync.Mutex
	tagger   *tagger
}

// Open loads a model by short name, repository or folder.
func Open(ctx context.Context, name string, opts Options) (*Model, error) {
	if !ort.Supported {
		return nil, errors.New("this binary was built without model support: install the standard one, or build without the tag nomodels")
	}
	opts.CacheDir = cacheOrDefault(opts.CacheDir)
	kind, number, _ := strings.Cut(strings.ToLower(opts.Device), ":")
	device, _ := strconv.Atoi(number)
	provider, known := map[string]string{"": "", "cpu": "", "cuda": "CUDA", "coreml": "CoreML", "directml": "DML"}[kind]
	if !known {
		return nil, fmt.Errorf("the device %q is not known: use cpu, cuda, cuda:N, coreml or directml", opts.Device)
	}
	dir, err := locate(ctx, name, opts)
	if err != nil {
		return nil, err
	}
	find := func(stems ...string) string {
		for _, file := range onnxNames("", stems...) {
			if exists(filepath.Join(dir, file)) {
				return filepath.Join(dir, file)
			}
		}
		return ""
	}
	visionFile := find("vision_model", "model")
	textFile := find("text_model")
	if visionFile == "" {
		return nil, fmt.Errorf("%s holds no model.onnx or vision_model.onnx: name the folder of an ONNX export, or make one with scripts/export_model.py", dir)
	}
	runtime, err := loadRuntime(ctx, opts)
	if err != nil {
		return nil, err
	}
	m := &Model{opts: opts, id: sync.OnceValues(func() (string, error) { return fingerprint(visionFile, dir) })}
	err = m.load(dir, visionFile, textFile, func(file string) (*ort.Session, error) { return runtime.Open(file, provider, device) })
	if errors.Is(err, ort.ErrNoProvider) {
		return nil, fmt.Errorf("%w: set ESPALIER_ONNXRUNTIME to a build that has it, or use --device cpu", err)
	} else if err != nil {
		m.Close()
		return nil, unusable(name, err)
	}
	if err = m.try(provider != ""); err != nil {
		m.Close()
		return nil, unusable(name, err)
	}
	return m, nil
}

func (m *Model) load(dir, visionFile, textFile string, open func(string) (*ort.Session, error)) (err error) {
	if m.vision, err = open(visionFile); err != nil {
		return err
	}
	if len(m.vision.Inputs) > 1 && !slices.Contains(m.vision.Inputs, "pixel_values") ||
		m.vision.Inputs[0] == "input_ids" && len(m.vision.Inputs) == 1 {
		return errors.New("it takes text, not pictures")
	}
	c, err := readConfig(dir)
	if err != nil {
		return err
	}
	if m.preparation, err = c.preparation(); err != nil {
		return err
	}
	m.outputs = []string{firstOf(m.vision.Outputs, "image_embeds", "pooler_output", "last_hidden_state")}
	if slices.Contains(m.vision.Outputs, "logits") && len(c.Labels) > 2 {
		m.outputs = append(m.outputs, "logits")
		m.classes = make([]string, len(c.Labels))
		for i := range m.classes {
			m.classes[i] = c.Labels[i]
		}
		m.outputs = slices.Compact(m.outputs)
	}
	if slices.Contains(m.vision.Outputs, "text_embeds") {
		m.text = m.vision
	} else if textFile != "" {
		if m.text, err = open(textFile); err != nil {
			return err
		}
	}
	if m.text != nil {
		data, err := os.ReadFile(filepath.Join(dir, "tokenizer.json"))
		if err != nil {
			return err
		}
		if m.tokenizer, err = tokens.Parse(data, c.Type); err != nil {
			return err
		}
	}
	return nil
}

func unusable(name string, err error) error {
	return fmt.Errorf("%s is not a usable picture model (%w): choose one from `espalier model list`", name, err)
}

// try runs the network, to learn the length of its vectors and the size of a batch.
// On a CPU, batches must leave each vector exactly as it is alone, or the tree would
// depend on the threads. Networks that quantise as they run do not.
func (m *Model) try(onDevice bool) error {
	alone, err := m.run([]features.Picture{blank})
	if err != nil {
		return err
	}
	vector := pool(alone[0], 0)
	m.dims = len(vector)
	m.batch = 1
	red := features.Picture{Width: 1, Height: 1, Large: imaging.New(1, 1, color.NRGBA{R: 255, A: 255})}
	switch together, err := m.run([]features.Picture{red, blank}); {
	case err != nil: // the export takes no batches
	case onDevice:
		m.batch = 32
	case slices.Equal(vector, pool(together[0], 1)):
		m.batch = 4
	}
	return nil
}

func firstOf(have []string, wanted ...string) string {
	for _, name := range wanted {
		if slices.Contains(have, name) {
			return name
		}
	}
	return have[0]
}

// fingerprint hashes what decides a picture's vector.
func fingerprint(network, dir string) (string, error) {
	file, err := os.Open(network)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := xxh3.New()
	preparation, _ := os.ReadFile(filepath.Join(dir, "preprocessor_config.json"))
	_, _ = sum.Write(preparation)
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%016x", sum.Sum64()), err
}

// Close frees the networks.
func (m *Model) Close() {
	for _, s := range slices.Compact([]*ort.Session{m.vision, m.text}) {
		if s != nil {
			s.Close()
		}
	}
}

// Info describes a loaded model.
type Info struct {
	// ID changes whenever the vectors would.
	ID   string `json:"id"`
	Dims int    `json:"dimensions"`
	// MinSide is the resolution that pictures need, and Batch the best number for one Embed.
	MinSide int `json:"min_side"`
	Batch   int `json:"batch"`
	// Text is set for an image-text model.
	Text bool `json:"text"`
}

// Info describes the model.
func (m *Model) Info() (Info, error) {
	id, err := m.id()
	return Info{id, m.dims, m.preparation.minSide(), m.batch, m.text != nil}, err
}

// An Embedding is what a model makes of a picture.
type Embedding struct {
	Vector []float32 // of length 1
	// Tags are what it confidently sees, best first.
	Tags []string
	// Threshold is the cosine that a description must reach to be one of this picture.
	Threshold float32
}

// Embed looks at pictures that were decoded with the MinSide of Info.
func (m *Model) Embed(pictures []features.Picture) (embeddings []Embedding, err error) {
	for batch := range slices.Chunk(pictures, m.batch) {
		outputs, err := m.run(batch)
		if err != nil {
			return nil, fmt.Errorf("the model failed: %w", err)
		}
		for i := range batch {
			s, err := m.Tag(pool(outputs[0], i))
			if err != nil {
				return nil, err
			}
			if m.classes != nil {
				s.Tags = classTags(m.classes, pool(outputs[len(outputs)-1], i))
			}
			embeddings = append(embeddings, s)
		}
	}
	return embeddings, nil
}

func (m *Model) run(pictures []features.Picture) ([]ort.Tensor, error) {
	return m.vision.Run(m.inputs(m.vision, pictures, nil), m.outputs)
}

var blank = features.Picture{Width: 1, Height: 1, Large: image.NewNRGBA(image.Rect(0, 0, 1, 1))}

// inputs fills a network's inputs. One that takes both pictures and text gets a
// blank for the one that is not wanted.
func (m *Model) inputs(s *ort.Session, pictures []features.Picture, texts [][]int64) (inputs []ort.Tensor) {
	for _, name := range s.Inputs {
		var t ort.Tensor
		if name == "input_ids" || name == "attention_mask" {
			if texts == nil {
				texts = [][]int64{{0, 0}}
			}
			t = (ort.Tensor{Shape: []int64{int64(len(texts)), int64(len(texts[0]))}, Ints: slices.Concat(texts...)})
			if name == "attention_mask" {
				t.Ints = slices.Repeat([]int64{1}, len(t.Ints))
			}
		} else {
			if pictures == nil {
				pictures = []features.Picture{blank}
			}
			size := m.preparation.input
			t = ort.Tensor{
				Shape:  []int64{int64(len(pictures)), 3, int64(size.Y), int64(size.X)},
				Floats: make([]float32, 0, len(pictures)*3*size.X*size.Y),
			}
			for _, picture := range pictures {
				t.Floats = m.preparation.apply(t.Floats, picture)
			}
		}
		inputs = append(inputs, t)
	}
	return inputs
}

// pool returns row i of an output as one vector: of a transformer's tokens the
// first, and of a convolution's maps the means.
func pool(t ort.Tensor, i int) []float32 {
	size := len(t.Floats) / int(t.Shape[0])
	row := t.Floats[i*size:][:size]
	if len(t.Shape) == 3 {
		return slices.Clone(row[:t.Shape[2]])
	}
	vector := make([]float32, t.Shape[1])
	each := size / int(t.Shape[1])
	for j, x := range row {
		vector[j/each] += x / float32(each)
	}
	return vector
}

func normalised(v []float32) []float32 {
	length := float32(math.Sqrt(float64(kernel.Dot(v, v))))
	for i := range v {
		v[i] /= max(length, 1e-12)
	}
	return v
}
