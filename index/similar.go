package index

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/features/descriptor"
	"github.com/espalier/espalier/index/internal/space"
	"github.com/espalier/espalier/internal/blockfile"
)

const (
	defaultSimilar = 20
	maxSimilar     = 10_000
)

// Similar returns the pictures nearest to one, in the tree's own vectors.
func (x *Index) Similar(id string, limit int) ([]Item, error) {
	return about(x, id, func(v *view, position int) ([]Item, error) {
		return v.nearest(v.Rows(position, position+1).Row(0, make([]float32, v.Meta.Dims)), limit, position)
	})
}

func (v *view) nearest(vector []float32, limit, self int) ([]Item, error) {
	limit = cmp.Or(limit, defaultSimilar)
	if limit < 0 || limit > maxSimilar {
		return nil, errorf(ErrInvalid, "the limit must be from 1 to %d", maxSimilar)
	}
	items := []Item{}
	for _, n := range v.Tree().Nearest(vector, limit+1, v.Rows) {
		if n.Position != self && len(items) < limit {
			it := v.item(n.Position)
			it.Score = 1 / (1 + n.Distance)
			items = append(items, it)
		}
	}
	return items, nil
}

// SimilarTo returns the pictures that look most like a file, given its bytes.
func (x *Index) SimilarTo(ctx context.Context, file []byte, limit int) ([]Item, error) {
	return answer(x, func(v *view) ([]Item, error) {
		if v.Len() == 0 {
			return []Item{}, nil
		}
		look, err := v.lookOf(ctx, file)
		if err != nil {
			return nil, err
		}
		fitted, err := v.Space()
		if err != nil {
			return nil, err
		} else if len(look) != fitted.Inputs {
			return nil, errorf(ErrInvalid, "the model makes %d dimensions, but the index's vectors have %d", len(look), fitted.Inputs)
		}
		// A file has no text, so it is compared on the look alone.
		return v.nearest(fitted.Looks([]space.Item{{Look: look}}), limit, -1)
	})
}

func (v *view) lookOf(ctx context.Context, file []byte) (look []float32, err error) {
	pixels := v.Manifest.Recipe.Pixels
	opts := features.Options{ThumbSize: v.Manifest.Settings.ThumbSize, MaxFrames: 1}
	describe := func(p features.Picture) ([]float32, error) {
		d, _ := descriptor.Of(p.Small)
		return pixels.Numbers(d[:]), nil
	}
	if pixels.Model != "" {
		m, err := v.network()
		if err != nil {
			return nil, err
		}
		info, _ := m.Info()
		opts.MinSide = info.MinSide
		describe = func(p features.Picture) ([]float32, error) {
			sights, err := m.Embed([]features.Picture{p})
			if err != nil {
				return nil, err
			}
			return sights[0].Vector, nil
		}
	} else if pixels.OwnVectors {
		return nil, errorf(ErrInvalid,
			"this index has your own vectors, so a new picture has none: build with the --model that made them, or give a picture's id")
	}
	var first *features.Picture
	enough := errors.New("enough")
	err = features.NewDecoder(opts).Decode(ctx, features.Input{Data: file}, func(p features.Picture) error {
		first = cmp.Or(first, &p)
		return enough
	})
	if first == nil {
		return nil, errorf(ErrInvalid, "the picture cannot be used: %v", err)
	}
	return describe(*first)
}

func (v *view) stack(number int) []uint32 { return blockfile.Cast[uint32](v.Stacks.At(number)) }

// maxCopies bounds the copies that a page lists of one picture.
const maxCopies = 1000

func (v *view) stackOf(positions []uint32, most int) Stack {
	first := v.Identities.At(int(positions[0])).Content
	s := Stack{
		Count: len(positions), Exact: !slices.ContainsFunc(positions, func(p uint32) bool {
			return v.Identities.At(int(p)).Content != first
		}),
	}
	for _, position := range positions[:min(len(positions), most)] {
		s.Items = append(s.Items, v.item(int(position)))
	}
	return s
}

// Stack returns a picture and its copies: their Count, and the first 1,000.
func (x *Index) Stack(id string) (Stack, error) {
	return about(x, id, func(v *view, position int) (Stack, error) {
		if number := v.StackOf.At(position); number > 0 {
			return v.stackOf(v.stack(int(number-1)), maxCopies), nil
		}
		return v.stackOf([]uint32{uint32(position)}, maxCopies), nil
	})
}

// Duplicates lists the stacks of copies from offset on. A limit of 0 means all, each
// with all its copies. On a page, a stack has its Count and its first 1,000 Items.
func (x *Index) Duplicates(offset, limit int) (Duplicates, error) {
	return answer(x, func(v *view) (Duplicates, error) {
		d := Duplicates{Total: v.Stacks.Len(), Stacks: []Stack{}}
		from, to, err := pageOf(d.Total, offset, limit, d.Total)
		most := maxCopies
		if limit == 0 {
			most = v.Len()
		}
		for number := from; number < to; number++ {
			d.Stacks = append(d.Stacks, v.stackOf(v.stack(number), most))
		}
		return d, err
	})
}
