package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/index"
)

func init() { register(newVerifyCommand) }

func newVerifyCommand() *cobra.Command {
	var repair bool
	cmd := &cobra.Command{
		Use:     "verify",
		Short:   "Check every checksum and invariant of an index",
		Example: "  espalier verify --repair",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := cli.IndexDir(cmd, nil)
			if err != nil {
				return err
			}
			result := struct {
				OK       bool     `json:"ok"`
				Problems []string `json:"problems"`
				Repaired []string `json:"repaired"`
				Decoded  int      `json:"decoded"`
				Warnings []string `json:"warnings"`
			}{Repaired: []string{}, Warnings: []string{}}
			result.Problems, err = index.Verify(cmd.Context(), dir)
			if err == nil && repair && len(result.Problems) > 0 {
				var report index.Report
				if report, err = cli.Build(cmd, dir, nil, index.BuildOptions{Repair: true, Models: cli.ModelOptions()}); err == nil {
					found := result.Problems
					result.Decoded = report.Decoded
					result.Warnings = report.Warnings
					result.Problems, err = index.Verify(cmd.Context(), dir)
					result.Repaired = slices.DeleteFunc(found, func(problem string) bool { return slices.Contains(result.Problems, problem) })
				}
			}
			result.OK = len(result.Problems) == 0
			if err != nil {
				return err
			}
			err = cli.Print(cmd, result, func(w io.Writer) {
				for _, problem := range result.Repaired {
					fmt.Fprintln(w, "Repaired:", cli.Text(problem))
				}
				for _, problem := range result.Problems {
					fmt.Fprintln(w, cli.Text(problem))
				}
				if result.OK && len(result.Warnings) > 0 {
					fmt.Fprintln(w, "No damage is left, but not everything could be read: see the warnings.")
				} else if result.OK {
					fmt.Fprintln(w, "The index is sound.")
				}
			})
			if err == nil && !result.OK && repair {
				err = errors.New("the repair could not mend everything")
			} else if err == nil && !result.OK {
				err = errors.New("the index is damaged: run `espalier verify --repair`")
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&repair, "repair", false, "redo the damaged parts from the sources")
	return cmd
}
