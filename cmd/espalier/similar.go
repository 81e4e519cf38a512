package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/index"
)

func init() { register(newSimilarCommand) }

func newSimilarCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:     "similar ID|FILE",
		Short:   "Find the pictures most like one",
		Example: "  espalier similar ~/Desktop/found.jpg --limit 5",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return cli.WithIndex(cmd, func(x *index.Index) error {
				hits, err := x.Similar(args[0], limit)
				if errors.Is(err, index.ErrNotFound) {
					file, unread := os.ReadFile(args[0])
					if unread != nil {
						return fmt.Errorf("%w, and it is no file either: %w", err, unread)
					}
					if hits, err = x.SimilarTo(cmd.Context(), file, limit); err != nil {
						return fmt.Errorf("%s: %s", args[0], err.Error())
					}
				}
				if err != nil {
					return err
				}
				return cli.Print(cmd, map[string]any{"hits": hits}, func(w io.Writer) { printItems(w, hits) })
			})
		},
	}
	cmd.Flags().IntVar(&limit, "limit", 20, "pictures to list")
	return cmd
}
