package model

import (
	"context"
	"slices"

	"github.com/espalier/espalier/internal/kernel"
)

// A GroupTag is a word for what some pictures show together.
type GroupTag struct {
	Text string
	// Pictures are the places of those that it describes, as a search for it would find.
	Pictures []int
}

// groupWords is how many of the vocabulary's words a group may get, beside one kind.
const groupWords = 3

// TagGroup tags the mean of some pictures' vectors. What varies among them cancels out,
// so it finds the word that fits all, where each picture's own tags may be narrower or
// missing. A model that reads no text gives none.
func (m *Model) TagGroup(ctx context.Context, sights []Sight) ([]GroupTag, error) {
	if m.text == nil {
		return nil, nil
	}
	if err := m.Learn(ctx, nil); err != nil {
		return nil, err
	}
	return m.tagger.tagGroup(sights, m.dims), nil
}

func (t *tagger) tagGroup(sights []Sight, dims int) (tags []GroupTag) {
	mean := make([]float32, dims)
	for _, s := range sights {
		for i := 0; i < dims && len(s.Vector) == dims; i++ {
			mean[i] += s.Vector[i] / float32(len(sights))
		}
	}
	// These are the pictures' mean cosines, so that a group has to pass the
	// controls by as much as one picture does, and a guess stays a guess.
	words, kinds, nothing := t.cosines(mean)
	names := slices.Concat(t.words, t.kinds)
	add := func(place int) {
		tag := GroupTag{Text: names[place]}
		vector := t.rows[place*dims:][:dims]
		for i, s := range sights {
			if len(s.Vector) == dims && kernel.Dot(vector, s.Vector) >= s.Bar {
				tag.Pictures = append(tag.Pictures, i)
			}
		}
		tags = append(tags, tag)
	}
	order, shares := ranked(words, temperature)
	for _, i := range order[:min(len(order), groupWords)] {
		if shares[i] >= max(likelyWord, shares[order[0]]/5) && words[i] > nothing+surely {
			add(i)
		}
	}
	if len(kinds) > 0 {
		order, shares = ranked(kinds, temperature)
		if best := order[0]; shares[best] >= likelyKind && kinds[best] > nothing+clearly {
			add(len(t.words) + best)
		}
	}
	return tags
}
