package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/index"
)

func init() { register(newDuplicatesCommand) }

func newDuplicatesCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:     "duplicates",
		Short:   "List the stacks of copies, the best of each first; nothing is deleted",
		Example: "  espalier duplicates --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return cli.WithIndex(cmd, func(x *index.Index) error {
				found, err := x.Duplicates(0, limit)
				if err != nil {
					return err
				}
				return cli.Print(cmd, found, func(w io.Writer) {
					fmt.Fprintln(w, cli.Count(found.Total, "stack"))
					for _, stack := range found.Stacks {
						fmt.Fprintf(w, "\n%d %s copies\n", stack.Count, map[bool]string{true: "exact", false: "near"}[stack.Exact])
						for _, it := range stack.Items {
							fmt.Fprintf(w, "%s\t%d x %d\t%s\n", it.ID, it.Width, it.Height, cli.Text(it.Source))
						}
						if more := stack.Count - len(stack.Items); more > 0 {
							fmt.Fprintf(w, "and %d more, which are listed without --limit\n", more)
						}
					}
				})
			})
		},
	}
	cmd.Flags().IntVar(&limit, "limit", 0, "stacks to list (default all)")
	return cmd
}
