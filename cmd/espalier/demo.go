package main

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/cmd/internal/demo"
)

func init() { register(newDemoCommand) }

func newDemoCommand() *cobra.Command {
	var flags browseFlags
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Draw a small captioned collection and browse it",
		Example: "  espalier demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := flags.build.Options(cmd)
			if err != nil {
				return err
			}
			home := filepath.Join(cli.DataDir(), "demo")
			table, err := demo.Draw(filepath.Join(home, "Demo"))
			if err != nil {
				return err
			}
			opts.LeafSize = cmp.Or(opts.LeafSize, demo.LeafSize)
			opts.Suggestions = demo.Suggestions
			return flags.browse(cmd, cmp.Or(cli.NamedIndex(cmd), filepath.Join(home, "index")), []string{table}, opts)
		},
	}
	flags.add(cmd)
	return cmd
}
