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

// kinds compete only with each other, so that a foal is a horse too, and a rose a flower.
var kinds = strings.Split("person,people,animal,dog,cat,horse,cattle,bird,fish,insect,reptile,flower,tree,plant,"+
	"landscape,mountain,beach,sea,forest,desert,snow,sky,countryside,city,street,building,room,furniture,food,drink,"+
	"car,bus,truck,train,boat,aircraft,bicycle,machine,tool,electronics,clothing,toy,musical instrument,sport,"+
	"celebration,document,map,chart,screenshot,logo,painting,drawing,sculpture,pattern", ",")

// controls are descriptions of nothing. To count, a description must fit a
// picture better than any of them does.
var controls = strings.Split("something,a thing,stuff,an image,asdfgh,qwertyuiop,zxcvb nm,xkqjw,lorem ipsum,blorft,123456,nothing", ",")

// A tagger holds the vectors of a vocabulary, then of the kinds and the controls.
type tagger struct {
	words, kinds []string
	vectors      kernel.Block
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
		t.kinds = kinds
	}
	var prompts []string
	for _, word := range slices.Concat(t.words, t.kinds, controls) {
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

// cosines compares a vector with the words, the kinds and the nearest control.
func (t *tagger) cosines(vector []float32) (words, kinds []float32, nothing float32) {
	all := make([]float32, len(t.words)+len(t.kinds)+len(controls))
	t.vectors.Product(all, vector)
	words, rest := all[:len(t.words)], all[len(t.words):]
	return words, rest[:len(t.kinds)], slices.Max(rest[len(t.kinds):])
}

const (
	// temperature is CLIP's own, which turns cosines into probabilities.
	temperature = 100
	maxTags     = 5
	// These probabilities make a word, and a kind, a tag.
	likelyWord, likelyKind = 0.06, 0.4
	// A description must fit a picture better than all but topShare of the
	// vocabulary, and clearly better than the controls.
	topShare, clearly = 0.02, 0.01
	// Where no word fits, the likeliest is a guess, which of people can be an insult.
	// So a word must pass the controls by far.
	surely = 0.03
)

// Tag normalises a picture's vector in place and, with an image-text model, tags it zero-shot.
func (m *Model) Tag(vector []float32) (Embedding, error) {
	s := Embedding{Vector: normalised(vector)}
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
	words, kinds, nothing := m.tagger.cosines(s.Vector)
	order, shares := ranked(words, temperature)
	s.Threshold = nothing + clearly
	if len(words) >= 200 { // a short list may hold only things that are there
		s.Threshold = max(s.Threshold, words[order[int(topShare*float64(len(order)))]])
	}
	for _, i := range order[:min(len(order), maxTags)] {
		if shares[i] >= max(likelyWord, shares[order[0]]/5) && words[i] > nothing+surely {
			s.Tags = append(s.Tags, m.tagger.words[i])
		}
	}
	if len(kinds) > 0 {
		order, shares = ranked(kinds, temperature)
		best := order[0]
		if shares[best] >= likelyKind && kinds[best] > nothing+clearly && !slices.Contains(s.Tags, m.tagger.kinds[best]) {
			s.Tags = append(s.Tags, m.tagger.kinds[best])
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
