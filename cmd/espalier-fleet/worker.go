package main

import (
	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/index/fleet"
)

func newWorkerCommand() *cobra.Command {
	var (
		cluster clusterFlags
		memory  cli.Memory
		opts    = fleet.WorkerOptions{Models: cli.ModelOptions()}
	)
	cmd := &cobra.Command{
		Use:         "worker --temporal ADDR --store URL",
		Short:       "Take shards until stopped",
		Example:     "  espalier-fleet worker --temporal temporal:7233 --store s3://builds/espalier",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{cli.Serves: ""},
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if opts.Cluster, err = cluster.cluster(); err != nil {
				return err
			}
			opts.Memory = memory.Apply()
			opts.Log = func(line string) { cli.Notef(cmd, "%s", line) }
			return fleet.Work(cmd.Context(), opts)
		},
	}
	cluster.add(cmd)
	memory.Add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&opts.Name, "name", "", "how this worker is known (default process@host)")
	flags.StringVar(&opts.Model, "model", "", "this machine's copy of the build's model")
	flags.StringVar(&opts.KB, "kb", "", "this machine's copy of the build's knowledge base")
	flags.StringVar(&opts.Models.Device, "device", "cpu", "where the model runs: cpu, cuda, cuda:N, coreml or directml")
	flags.IntVar(&opts.Threads, "threads", 0, "cores to use (default all)")
	return cmd
}
