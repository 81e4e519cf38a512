package fleet_test

import (
	"context"
	"fmt"

	"github.com/espalier/espalier/index/fleet"
)

func ExampleBuild() {
	// Each worker runs fleet.Work with the same Cluster. Without one, Build says so.
	_, err := fleet.Build(context.Background(), "index", []string{"s3://data/shards"},
		fleet.Options{Cluster: fleet.Cluster{Store: "s3://builds/espalier"}})
	fmt.Println(err)
	// Output: name the Temporal server and the store
}
