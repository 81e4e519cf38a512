package index

import (
	"context"
	"slices"
	"strings"

	"github.com/espalier/espalier/index/internal/generation"
	"github.com/espalier/espalier/tree"
)

// EvalOptions tunes Evaluate. The zero value measures the tree as it is.
type EvalOptions struct {
	// Labels names the true classes: "folder" for each picture's own folder, or
	// any other field, of which a picture's first value counts.
	Labels string
	// Balance, if set, measures a tree that is built with it, and then discarded.
	Balance *float64
}

// Evaluate says how good the tree is to browse.
func (x *Index) Evaluate(ctx context.Context, opts EvalOptions) (tree.Quality, error) {
	return answer(x, func(v *view) (tree.Quality, error) {
		if v.Len() == 0 {
			return tree.Quality{}, errorf(ErrInvalid, "the index has no pictures to measure")
		}
		classes, err := v.classes(strings.ToLower(opts.Labels))
		t := v.OrderedTree()
		m := v.Rows(0, v.Len())
		shape := v.Manifest.Settings.Shape
		if opts.Balance != nil && err == nil {
			t, err = tree.Build(ctx, m, tree.Options{
				Fanout: shape.Fanout, LeafSize: shape.LeafSize, Seed: shape.Seed, Balance: opts.Balance,
			})
		}
		if err != nil {
			return tree.Quality{}, err
		}
		return t.Evaluate(ctx, m, classes)
	})
}

func (v *view) classes(field string) ([]int32, error) {
	if field == "" {
		return nil, nil
	}
	if !slices.Contains(v.Meta.Fields, field) {
		field = strings.TrimSuffix(field, "s")
		if !slices.Contains(v.Meta.Fields, field) {
			return nil, errorf(ErrInvalid, "there is no field %q to take labels from: there are %s",
				field, strings.Join(v.Meta.Fields, ", "))
		}
	}
	classes := slices.Repeat([]int32{-1}, v.Len())
	numbers := map[string]int32{}
	for position := range classes {
		for _, value := range generation.FacetValues(v.record(position)) { // a picture's own folder comes first
			if class := strings.ToLower(value.Value); value.Name == field {
				if _, known := numbers[class]; !known {
					numbers[class] = int32(len(numbers))
				}
				classes[position] = numbers[class]
				break
			}
		}
	}
	if len(numbers) == 0 {
		return nil, errorf(ErrInvalid, "no picture has a %s to take its label from", field)
	}
	return classes, nil
}
