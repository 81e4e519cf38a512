package main

import (
	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
)

func init() { register(newBuildCommand) }

func newBuildCommand() *cobra.Command {
	var flags cli.BuildFlags
	cmd := &cobra.Command{
		Use:   "build [SOURCE...]",
		Short: "Build an index, or bring one up to date",
		Long: `Build indexes folders, pictures, videos, tables, archives, web pages and WARC files.
Run again, it decodes only what is new. A new source adds to the index, and with
none named the known ones are updated. An index remembers its settings.`,
		Example: `  espalier build ~/Pictures
  espalier build scans catalogue.xlsx --index archive
  espalier build ~/Pictures --model default`,
		RunE: func(cmd *cobra.Command, sources []string) error {
			opts, err := flags.Options(cmd)
			if err != nil {
				return err
			}
			dir, err := cli.IndexDir(cmd, sources)
			if err != nil {
				return err
			}
			report, err := cli.Build(cmd, dir, sources, opts)
			if err != nil {
				return err
			}
			return flags.Report(cmd, report)
		},
	}
	flags.Add(cmd)
	return cmd
}
