package index

import "context"

// Facets counts a query's hits by date and by up to perField values of each field.
func (x *Index) Facets(ctx context.Context, q Query, perField int) (Facets, error) {
	return answer(x, func(v *view) (Facets, error) {
		counted, err := v.searcher.Facets(ctx, q.selecting(), perField)
		if err != nil {
			return Facets{}, err
		}
		facets := Facets{Total: counted.Total, Fields: []Facet{}, Dates: []Period{}, Undated: counted.Undated}
		for _, field := range counted.Fields {
			facet := Facet{Field: field.Field, More: field.More}
			for _, value := range field.Values {
				facet.Values = append(facet.Values, Count(value))
			}
			facets.Fields = append(facets.Fields, facet)
		}
		for _, period := range counted.Dates {
			facets.Dates = append(facets.Dates, Period(period))
		}
		return facets, nil
	})
}
