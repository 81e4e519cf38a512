package index

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/espalier/espalier/features/concept"
	"github.com/espalier/espalier/features/model"
	"github.com/espalier/espalier/index/internal/space"
	"github.com/espalier/espalier/internal/kernel"
)

// A scored is a position above the bits of its score, which sorts fastest.
type scored = uint64

func score(position uint32, value float32) scored {
	return uint64(position)<<32 | uint64(math.Float32bits(value))
}

// scaleToBest makes the best score 1, so that those of words and of a model can be added.
func scaleToBest(list []scored) {
	best := float32(1e-9)
	for _, s := range list {
		best = max(best, math.Float32frombits(uint32(s)))
	}
	for i, s := range list {
		list[i] = score(uint32(s>>32), math.Float32frombits(uint32(s))/best)
	}
}

func (v *view) searchText(ctx context.Context, h *hitSet, text, mode string) error {
	reader, err := v.Text()
	if err != nil {
		return err
	}
	h.words = reader.Parse(text)
	describes, hasModel := v.Manifest.Recipe.Pixels.Describes, v.Manifest.Settings.Model != ""
	var found []scored
	byWords := func() error {
		first, docs := len(found), v.Docs.All()
		err := reader.Search(ctx, &h.words, func(doc int, value float32) { found = append(found, score(docs[doc], value)) })
		scaleToBest(found[first:])
		h.warning = cmp.Or(h.warning, h.words.Cut)
		return err
	}
	switch {
	case mode == "visual" && !hasModel:
		h.hint = model.Hint()
		return nil
	case mode == "visual" && !describes: // a classifier's tags are all that it can say
		h.words = reader.Parse("machine:" + strings.ReplaceAll(h.words.Wanted(), " ", " machine:"))
		err = byWords()
	case mode != "visual":
		err = byWords()
	}
	if err == nil && describes && (mode == "visual" || mode != "text" && h.words.Plain()) {
		if found, err = v.describedBy(ctx, text, found); err != nil && mode != "visual" && !errors.Is(err, ErrDamaged) {
			h.hint, err = "Only words were searched: "+err.Error(), nil
		}
	}
	if err == nil && len(found) == 0 && mode != "visual" {
		h.corrected, err = reader.Correct(h.words)
		if h.corrected != "" {
			h.words = reader.Parse(h.corrected)
			err = byWords()
		}
	}
	if len(found) == 0 {
		h.corrected, h.hint = "", cmp.Or(h.hint, v.hint())
	}
	slices.Sort(found)
	h.positions = make([]uint32, 0, len(found))
	h.scores = make([]float32, 0, len(found))
	for i, s := range found {
		if i == 0 || s>>32 != found[i-1]>>32 {
			h.positions = append(h.positions, uint32(s>>32))
			h.scores = append(h.scores, 0)
		}
		h.scores[len(h.scores)-1] += math.Float32frombits(uint32(s))
	}
	return err
}

// describedBy adds the pictures that a text describes: those it fits better than
// their own bar. A cosine has no fixed meaning, and some picture is nearest even
// to nonsense, so nothing is taken merely for being best.
func (v *view) describedBy(ctx context.Context, text string, found []scored) ([]scored, error) {
	if concept.NameText(text+".txt") == "" { // no word in it is a word
		return found, nil
	}
	m, err := v.network()
	if err != nil {
		return found, err
	}
	description, err := m.Describe(ctx, text)
	if err != nil {
		return found, err
	}
	fitted, err := v.Space()
	if err != nil || v.Len() == 0 {
		return found, err
	}
	look := fitted.Looks([]space.Item{{Look: description.Vector}})
	first, vectors := len(found), v.Vectors.All()
	for position, entry := range v.Entries.All() {
		if cosine := kernel.DotHalf(look, vectors[position*v.Meta.Dims:]); cosine > entry.Bar+description.Doubt {
			found = append(found, score(uint32(position), max(0.001, cosine)))
		}
	}
	scaleToBest(found[first:])
	return found, nil
}
