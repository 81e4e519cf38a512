package model

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the vocabulary
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/internal/blockfile"
	"github.com/espalier/espalier/internal/kernel"
)

//go:embed vocabulary.txt
var everyday string

// controls are descriptions of nothing. To count, a description must fit a
// picture better than any of them does.
var controls = strings.Split("something,a thing,stuff,an image,asdfgh,qwertyuiop,zxcvb nm,xkqjw,lorem ipsum,blorft,123456,nothing", ",")

// A tagger holds the vectors of a vocabulary, then of the controls.
type tagger struct {
	words   []string
	vectors kernel.Block
}

// Learn encodes the vocabulary of an image-text model, which takes up to some minutes
// once and is then cached. Embed and Tag otherwise do so unseen. Progress may be nil.
func (m *Model) Learn(ctx context.Context, progress func(done, total int64)) (err error) {
	m.learning.Lock()
	defer m.learning.Unlock()
	if m.text != nil && m.tagger == nil {
		m.tagger, err = m.newTagger(ctx, progress)
	}
	return err
}

func (m *Model) newTagger(ctx context.Context, progress func(done, total int64)) (*tagger, error) {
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
	cached := filepath.Join(m.opts.CacheDir, fmt.Sprintf("tags-%s-%016x", id, xxh3.HashString(strings.Join(prompts, "\n"))))
	data, _ := os.ReadFile(cached)
	vectors := blockfile.Cast[float32](data)
	if len(vectors) != len(prompts)*m.dims {
		if vectors, err = m.encode(ctx, prompts, progress); err != nil {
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
		return s, fmt.Errorf("the vectors have %d dimensions, but the model makes %d: name the model that made them",
			len(vector), m.dims)
	}
	if err := m.Learn(context.Background(), nil); err != nil {
		return s, err
	}
	t := m.tagger
	cosines := make([]float32, len(t.words)+len(controls))
	t.vectors.Product(cosines, vector)
	nothing := slices.Max(cosines[len(t.words):])
	order, shares := ranked(cosines[:len(t.words)], temperature)
	s.Bar = nothing
	if len(t.words) >= 1/topShare {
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
	order = make([]int, len(scores))
	shares = make([]float64, len(scores))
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
