package entity_test

import (
	"context"
	"fmt"

	"github.com/espalier/espalier/index/entity"
)

func ExampleGroup() {
	groups, err := entity.Group(context.Background(), "jaguar", []entity.Result{
		{ID: "a", Title: "Jaguar in the rainforest", Text: "The spotted cat hunts by the river."},
		{ID: "b", Title: "Jaguar roadster", Text: "A classic car with a new engine."},
		{ID: "c", Title: "A spotted cat", Text: "Jaguars hunt in the rainforest."},
		{ID: "d", Title: "Classic car for sale", Text: "This Jaguar's engine was rebuilt."},
	}, entity.Options{})
	if err != nil {
		panic(err)
	}
	for _, g := range groups {
		fmt.Println(g.IDs)
	}
	// Output:
	// [a c]
	// [b d]
}
