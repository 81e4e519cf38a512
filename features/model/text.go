package model

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the vocabulary
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/internal/blockfile"
	"github.com/espalier/espalier/internal/kernel"
	"github.com/espalier/espalier/internal/parallel"
)

//go:embed vocabulary.txt
var everyday string

// controls are descriptions of nothing. To count, a description must fit a
// picture better than any of them does.
var controls = strings.Split("something,a thing,stuff,an image,asdfgh,qwertyuiop,zxcvb nm,xkqjw,lorem ipsum,blorft,123456,nothing", ",")

func prompt(description string) string { return "a photo of " + description }

// Describe returns the vector of a description, to compare with those of pictures.
func (m *Model) Describe(description string) ([]float32, error) {
	vectors, err := m.encode([]string{prompt(description)})
	return vectors, err
}

// encode returns the vectors of texts, end to end. Texts of one length go
// together, so that none needs padding.
func (m *Model) encode(texts []string) ([]float32, error) {
	if m.text == nil {
		return nil, errors.New("the model reads no text: use one of the CLIP family, such as --model default")
	}
	byLength, ids := map[int][]int{}, make([][]int64, len(texts))
	for i, text := range texts {
		ids[i] = m.tokenizer.Encode(text)
		byLength[len(ids[i])] = append(byLength[len(ids[i])], i)
	}
	var batches [][]int
	for _, length := range slices.Sorted(maps.Keys(byLength)) {
		batches = slices.AppendSeq(batches, slices.Chunk(byLength[length], 64))
	}
	vectors := make([]float32, len(texts)*m.dims)
	return vectors, parallel.For(context.Background(), 0, len(batches), func(_, b int) error {
		var rows [][]int64
		for _, i := range batches[b] {
			rows = append(rows, ids[i])
		}
		outputs, err := m.text.Run(m.inputs(m.text, nil, rows), []string{firstOf(m.text.Outputs, "text_embeds")})
		for row := 0; err == nil && row < len(rows); row++ {
			if vector := pool(outputs[0], row); copy(vectors[batches[b][row]*m.dims:][:m.dims], normalised(vector)) != m.dims || len(vector) != m.dims {
				err = errors.New("the model's text and picture vectors differ in length")
			}
		}
		return err
	})
}

// A tagger holds the vectors of a vocabulary, then of the controls.
type tagger struct {
	words   []string
	vectors kernel.Block
}

func (m *Model) newTagger() (*tagger, error) {
	t := &tagger{words: m.opts.Vocabulary}
	if t.words == nil {
		t.words = strings.FieldsFunc(everyday, func(r rune) bool { return r == ',' || r == '\n' })
	}
	var prompts []string
	for _, word := range slices.Concat(t.words, controls) {
		prompts = append(prompts, prompt(word))
	}
	id, err := m.id()
	if err != nil {
		return nil, err
	}
	// Encoding a few thousand phrases takes longer than a small update does.
	cached := filepath.Join(m.opts.CacheDir, fmt.Sprintf("tags-%s-%016x", id, xxh3.HashString(strings.Join(prompts, "\n"))))
	data, _ := os.ReadFile(cached)
	vectors := blockfile.Cast[float32](data)
	if len(vectors) != len(prompts)*m.dims {
		if vectors, err = m.encode(prompts); err != nil {
			return nil, err
		}
		if os.MkdirAll(m.opts.CacheDir, 0o777) == nil {
			_ = writeWhole(cached, bytes.NewReader(blockfile.AsBytes(vectors))) // only a cache
		}
	}
	t.vectors.Reset(len(prompts), m.dims, nil)
	for i := range prompts {
		t.vectors.Set(i, vectors[i*m.dims:])
	}
	return t, nil
}

const (
	// temperature is CLIP's own, which turns cosines into probabilities.
	temperature = 100
	maxTags     = 5
	// A description must fit a picture better than all but this share of the vocabulary.
	topShare = 0.005
)

// Tag normalises a picture's vector in place and, with an image-text model, tags it zero-shot.
func (m *Model) Tag(vector []float32) (Sight, error) {
	s := Sight{Vector: normalised(vector)}
	if m.text == nil {
		return s, nil
	}
	if len(vector) != m.dims {
		return s, fmt.Errorf("the vectors have %d dimensions, but the model makes %d: name the model that made them", len(vector), m.dims)
	}
	t, err := m.tagger()
	if err != nil {
		return s, err
	}
	cosines := make([]float32, len(t.words)+len(controls))
	t.vectors.Product(cosines, vector)
	nothing := slices.Max(cosines[len(t.words):])
	order, shares := ranked(cosines[:len(t.words)], temperature)
	if s.Bar = nothing; len(t.words) >= 1/topShare {
		s.Bar = max(nothing, cosines[order[int(topShare*float64(len(order)))]])
	}
	for _, i := range order[:min(len(order), maxTags)] {
		if shares[i] >= 0.06 && shares[i] >= shares[order[0]]/5 && cosines[i] > nothing {
			s.Tags = append(s.Tags, t.words[i])
		}
	}
	return s, nil
}

// ranked returns the places of scores from the highest down, and their softmax.
func ranked(scores []float32, scale float64) (order []int, shares []float64) {
	order, shares = make([]int, len(scores)), make([]float64, len(scores))
	top, total := slices.Max(scores), 0.0
	for i, score := range scores {
		order[i], shares[i] = i, math.Exp(scale*float64(score-top))
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return order, shares
}
