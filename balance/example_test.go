package balance_test

import (
	"context"
	"fmt"

	"github.com/espalier/espalier/balance"
)

func ExampleCluster() {
	points := balance.Matrix{Cols: 2, Data: []float32{0, 0, 0, 1, 1, 0, 9, 9, 9, 8, 8, 9}}
	result, err := balance.Cluster(context.Background(), points, 2, balance.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Sizes, result.Labels[0] == result.Labels[2], result.Labels[0] == result.Labels[3])
	// Output: [3 3] true false
}
