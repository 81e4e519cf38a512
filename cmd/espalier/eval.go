package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/index"
	"github.com/espalier/espalier/tree"
)

func init() { register(newEvalCommand) }

type sweepPoint struct {
	Balance float64 `json:"balance"`
	tree.Quality
}

func newEvalCommand() *cobra.Command {
	var opts index.EvalOptions
	var sweep bool
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Measure how good the tree is to browse",
		Long: `Eval gives the spread of sizes at each level, and findability: the share of pictures
reached with no wrong turn by someone who always opens the card whose covers look
most like the picture. Neighbours is the share of each picture's ten nearest that
lie in its own group. Covered is the share of pictures that carry a word of their
group's label, or a narrower one; --json gives it for every group. With --labels it
adds purity, V-measure, and how whole each class stays: the share of pictures in the
group that holds most of their class.`,
		Example: "  espalier eval --labels folder\n  espalier eval --labels species --sweep",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return cli.WithIndex(cmd, func(x *index.Index) (err error) {
				var result struct {
					tree.Quality
					Sweep []sweepPoint `json:"sweep,omitempty"`
				}
				result.Quality, err = x.Evaluate(cmd.Context(), opts)
				for tenths := 0; sweep && tenths <= 10 && err == nil; tenths++ {
					point := sweepPoint{Balance: float64(tenths) / 10}
					point.Quality, err = x.Evaluate(cmd.Context(), index.EvalOptions{Labels: opts.Labels, Balance: &point.Balance})
					result.Sweep = append(result.Sweep, point)
				}
				if err != nil {
					return err
				}
				return cli.Print(cmd, result, func(w io.Writer) {
					printQuality(w, result.Quality)
					plotSweep(w, result.Sweep)
				})
			})
		},
	}
	cmd.Flags().StringVar(&opts.Labels, "labels", "", "the true classes: folder (its own name), folder-path, or a `column`")
	cmd.Flags().BoolVar(&sweep, "sweep", false, "also build a tree at each balance from 0 to 1, and plot quality against spread")
	return cmd
}

func printQuality(w io.Writer, q tree.Quality) {
	fmt.Fprintf(w, "Depth %d (%.2f on average), findability %.3f\n\n", q.Depth, q.MeanDepth, q.Findability)
	fmt.Fprintln(w, "Level\tGroups\tSmallest\tLargest\tDeviation\tFindability\tNeighbours\tCovered\tPurity\tWhole\tV-measure")
	for _, l := range q.Levels {
		fmt.Fprintf(w, "%d\t%d\t%d\t%d\t%.1f", l.Depth, l.Clusters, l.MinSize, l.MaxSize, l.SizeDeviation)
		for _, share := range []*float64{&l.Findability, &l.NeighboursKept, l.LabelCoverage, l.Purity, l.Whole, l.VMeasure} {
			if share == nil {
				fmt.Fprint(w, "\t-")
			} else {
				fmt.Fprintf(w, "\t%.3f", *share)
			}
		}
		fmt.Fprintln(w)
	}
	if len(q.Labels) > 0 {
		fmt.Fprintln(w, "\nGroup\tPictures\tCovered\tLabel")
	}
	for _, l := range q.Labels {
		if l.Depth == 1 {
			fmt.Fprintf(w, "%s\t%d\t%.3f\t%s\n", l.Node, l.Size, l.Coverage, l.Label)
		}
	}
}

// plotSweep draws the top level, where the balance acts alone: further down, the
// leaf size bounds the groups too.
func plotSweep(w io.Writer, points []sweepPoint) {
	widest := 1e-9
	for _, p := range points {
		widest = max(widest, p.Levels[0].SizeDeviation)
	}
	bar := func(share float64) string { return strings.Repeat("█", int(24*share+0.5)) }
	for i, p := range points {
		top := p.Levels[0]
		name, quality := "Findability", top.Findability
		if top.Purity != nil {
			name, quality = "Purity", *top.Purity
		}
		if i == 0 {
			fmt.Fprintf(w, "\nBalance\t%s at the top\tDeviation of sizes\n", name)
		}
		fmt.Fprintf(w, "%.1f\t%.3f %s\t%.1f %s\n", p.Balance, quality, bar(quality), top.SizeDeviation, bar(top.SizeDeviation/widest))
	}
}
