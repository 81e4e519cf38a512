package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/espalier/espalier/balance"
	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/internal/npy"
	"github.com/espalier/espalier/tree"
)

func init() { register(newClusterCommand) }

func newClusterCommand() *cobra.Command {
	var (
		opts   = tree.Options{Balance: new(float64)}
		memory cli.Memory
		depth  int
		out    string
	)
	cmd := &cobra.Command{
		Use:   "cluster X.npy --out OUT.npy",
		Short: "Split any vectors into balanced clusters, level by level",
		Long: `Cluster splits every node --fanout ways down to --depth. It reads float16, float32
or float64 rows, and writes int32 rows: each one's child number at each level.`,
		Example: "  espalier cluster embeddings.npy --fanout 16 --depth 3 --out paths.npy",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.Split != tree.Even && opts.Split != tree.Subjects {
				return cli.Usagef("--split must be even or subjects")
			}
			if opts.Fanout < 2 || depth < 1 || depth > 64 || !(*opts.Balance >= 0 && *opts.Balance <= 1) || opts.Threads < 0 ||
				!(opts.Effort >= 0) {
				return cli.Usagef("--fanout must be at least 2, --depth from 1 to 64, --balance from 0 to 1, and --threads and --effort not negative")
			}
			opts.Memory = memory.Apply()
			return cluster(cmd, args[0], out, depth, opts)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&opts.Fanout, "fanout", tree.DefaultFanout, "children of each node")
	flags.IntVar(&depth, "depth", 1, "levels to make")
	flags.StringVar((*string)(&opts.Split), "split", string(tree.Even),
		"even gives clusters of about one size; subjects lets sizes follow the data")
	flags.Float64Var(opts.Balance, "balance", balance.DefaultBeta, "0 is plain k-means, 1 gives equal sizes")
	flags.Float64Var(&opts.Effort, "effort", 0,
		"how often training may visit each row; more is slower and a little better (default by size)")
	flags.IntVar(&opts.LeafSize, "leaf-size", 0, "has no effect here")
	flags.Uint64Var(&opts.Seed, "seed", 0, "the same seed gives the same result")
	flags.IntVar(&opts.Threads, "threads", 0, "cores to use (default all)")
	flags.StringVar(&out, "out", "", "the .npy `file` to write")
	memory.Add(cmd)
	_ = flags.MarkHidden("leaf-size")
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

func cluster(cmd *cobra.Command, in, out string, depth int, opts tree.Options) error {
	path, err := cli.Destination(cmd, out, "")
	if err != nil {
		return err
	}
	if sameFile(in, path) {
		return cli.Usagef("--out names the input: choose another file")
	}
	file, err := npy.Open(in)
	if err != nil {
		return err
	}
	defer file.Close()
	m := balance.Matrix{Cols: file.Cols}
	if m.Data, m.Half, err = file.Plain(""); err != nil {
		return err
	}
	bar := cli.NewBar(cmd)
	opts.Progress = func(done, total int) { bar.Update("Clustering", int64(done), int64(total)) }
	paths, err := tree.Partition(cmd.Context(), m, depth, opts)
	bar.Close()
	if err != nil {
		return fmt.Errorf("%s: %w", in, err)
	}
	err = cli.WriteFile(cmd, path, func(w io.Writer) error {
		array := npy.NewWriter[int32](w, file.Rows, depth)
		return errors.Join(array.Write(paths), array.Close())
	})
	if err != nil || path == cli.Stdout {
		return err
	}
	return cli.Print(cmd, map[string]any{"rows": file.Rows, "fanout": opts.Fanout, "depth": depth, "out": out}, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote %s of %s to %s\n", cli.Count(depth, "level"), cli.Count(file.Rows, "row"), cli.Text(out))
	})
}
