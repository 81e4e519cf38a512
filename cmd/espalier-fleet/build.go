package main

import (
	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/index"
	"github.com/espalier/espalier/index/fleet"
)

func newBuildCommand() *cobra.Command {
	var (
		cluster clusterFlags
		flags   cli.BuildFlags
		opts    fleet.Options
	)
	cmd := &cobra.Command{
		Use:     "build [SOURCE...] --temporal ADDR --store URL",
		Short:   "Build or update an index with the workers",
		Example: "  espalier-fleet build s3://data/shards --index web --temporal temporal:7233 --store s3://builds/espalier",
		RunE: func(cmd *cobra.Command, sources []string) error {
			local, err := flags.Options(cmd)
			if err != nil {
				return err
			} else if opts.ShardSize < 1 || opts.Attempts < 1 {
				return cli.Usagef("--shard-size and --attempts must be above 0")
			}
			if opts.Cluster, err = cluster.cluster(); err != nil {
				return err
			}
			dir, err := cli.IndexDir(cmd, sources)
			if err != nil {
				return err
			}
			opts.Notify = func(line string) { cli.Notef(cmd, "Warning: %s", line) }
			report, err := cli.Showing(cmd, local, func(local index.BuildOptions) (index.Report, error) {
				opts.BuildOptions = local
				return fleet.Build(cmd.Context(), dir, sources, opts)
			})
			if err != nil {
				return err
			}
			return flags.Report(cmd, report)
		},
	}
	cluster.add(cmd)
	cmd.Flags().IntVar(&opts.ShardSize, "shard-size", fleet.DefaultShardSize, "files in a shard; an archive is a shard by itself")
	cmd.Flags().IntVar(&opts.Attempts, "attempts", fleet.DefaultAttempts,
		"how often a shard is tried before it is reported and left out")
	flags.Add(cmd)
	return cmd
}
