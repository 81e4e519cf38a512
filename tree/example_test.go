package tree_test

import (
	"context"
	"fmt"

	"github.com/espalier/espalier/balance"
	"github.com/espalier/espalier/tree"
)

func ExampleBuild() {
	line := balance.Matrix{Cols: 1}
	for i := range 130 {
		line.Data = append(line.Data, float32(i))
	}
	t, err := tree.Build(context.Background(), line, tree.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(t.Nodes[0].Children, "groups, depth", t.Depth())
	// Output: 2 groups, depth 1
}
