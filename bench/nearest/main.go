// Command nearest compares the tree's search with brute force, on the same halves,
// kernel and core. It prints the recall at 10, both times and their ratio.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/espalier/espalier/balance"
	"github.com/espalier/espalier/internal/half"
	"github.com/espalier/espalier/internal/npy"
	"github.com/espalier/espalier/tree"
)

func main() {
	file, err := npy.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	m := balance.Matrix{Cols: file.Cols, Data: file.Float32()}
	t, err := tree.Build(context.Background(), m, tree.Options{Split: tree.Subjects})
	if err != nil {
		log.Fatal(err)
	}
	halves := make([]uint16, len(m.Data))
	q := make([]float32, m.Cols)
	for position, row := range t.Order {
		half.Encode(halves[position*m.Cols:], m.Row(int(row), q))
	}
	rows := func(start, end int) balance.Matrix {
		return balance.Matrix{Cols: m.Cols, Half: halves[start*m.Cols : end*m.Cols]}
	}
	const queries = 1000
	var found [2][queries][]tree.Neighbour
	var took [2]time.Duration
	for side, searched := range []*tree.Tree{t, {Nodes: []tree.Node{{End: uint32(m.Len())}}}} { // one leaf is brute force
		began := time.Now()
		for i := range queries {
			found[side][i] = searched.Nearest(m.Row(i*7919%m.Len(), q), 11, rows)[1:] // less itself
		}
		took[side] = time.Since(began) / queries
	}
	right := 0
	for i, exact := range found[1] {
		right += len(slices.DeleteFunc(found[0][i], func(n tree.Neighbour) bool { return n.Distance > exact[9].Distance }))
	}
	fmt.Printf("%.3f %v %v %.1f\n", float64(right)/10/queries, took[0].Round(time.Microsecond), took[1].Round(time.Microsecond),
		took[1].Seconds()/took[0].Seconds())
}
