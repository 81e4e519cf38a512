// Command readonce prints the seconds that all cores need to read a mapped .npy
// matrix once: the limit for one level of a tree.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/espalier/espalier/internal/kernel"
	"github.com/espalier/espalier/internal/npy"
	"github.com/espalier/espalier/internal/parallel"
)

func main() {
	file, err := npy.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	data, began := file.Float32(), time.Time{}
	for range 2 { // the first pass only maps the pages
		began = time.Now()
		_ = parallel.Ranges(context.Background(), 0, len(data), 1<<20, func(_, lo, hi int) error {
			kernel.Dot(data[lo:hi], data[lo:hi])
			return nil
		})
	}
	fmt.Println(time.Since(began).Seconds())
}
