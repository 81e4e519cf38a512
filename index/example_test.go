package index_test

import (
	"context"
	"fmt"
	"os"

	"github.com/espalier/espalier/index"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "index")
	defer os.RemoveAll(dir)
	if _, err := index.Build(ctx, dir, []string{"testdata/pictures"}, index.BuildOptions{}); err != nil {
		panic(err)
	}
	x, err := index.Open(dir, index.Options{})
	if err != nil {
		panic(err)
	}
	defer x.Close()
	results, _ := x.Search(ctx, index.Query{Text: "tapirs"})
	fmt.Println(results.Total, results.Hits[0].Caption)
	// Output: 1 A jaguar watches a tapir in the rainforest
}
