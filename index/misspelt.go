package index

import (
	"context"
	"slices"
	"strings"

	"github.com/espalier/espalier/index/internal/fulltext"
	"github.com/espalier/espalier/index/internal/generation"
)

// checkExclusions refuses a query in which a slip keeps a -word or a FIELD!=VALUE from
// leaving anything out. One that is like nothing in the index is fine: a standing
// "visibility!=private" must work while no picture is private.
func (v *view) checkExclusions(ctx context.Context, q Query) error {
	for _, c := range q.Where {
		if !c.Not {
			continue
		}
		if meant := v.valueMeant(c); meant != "" {
			return errorf(ErrInvalid, "%s!=%s leaves no picture out: did you mean %q? If not, take it off", c.Field, c.Value, meant)
		}
	}
	if q.Text == "" {
		return nil
	}
	reader, err := v.Text()
	if err != nil {
		return err
	}
	slip, err := reader.MisspeltExclusion(ctx, reader.Parse(q.Text))
	if err != nil || slip == "" {
		return err
	}
	return errorf(ErrInvalid, "%s", slip)
}

// valueMeant returns the commonest value that resembles a condition's, if no picture has that.
func (v *view) valueMeant(c Condition) string {
	field := slices.Index(v.Meta.Fields, strings.ToLower(c.Field))
	given := generation.FacetOf(field, c.Value)
	var values valueCounter
	for position := range v.Len() {
		for _, facet := range v.facets(position) {
			if facet == given {
				return ""
			}
			if facet.Field() == field {
				values.add(facet, position)
			}
		}
	}
	for _, t := range values.ranked() {
		if value := v.textOf(t); fulltext.Resembles(c.Value, value) {
			return value
		}
	}
	return ""
}
