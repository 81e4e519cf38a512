package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/index"
)

func init() { register(newSkippedCommand) }

func newSkippedCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "skipped",
		Short:   "List what was left out, and why",
		Example: "  espalier skipped",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return cli.WithIndex(cmd, func(x *index.Index) error {
				skips, err := x.Skipped(0, 0)
				if err != nil {
					return err
				}
				return cli.Print(cmd, skips, func(w io.Writer) {
					for _, s := range skips {
						fmt.Fprintf(w, "%s\t%s\n", cli.Text(s.Source), cli.Text(s.Reason))
					}
				})
			})
		},
	}
}
