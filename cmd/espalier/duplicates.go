package main

import (
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/index"
)

func init() { register(newDuplicatesCommand) }

func newDuplicatesCommand() *cobra.Command {
	var limit int
	var allButBest bool
	cmd := &cobra.Command{
		Use:   "duplicates",
		Short: "List the stacks of copies, the best of each first; nothing is deleted",
		Long: `List the stacks of copies. Nothing is deleted.

Each copy is marked "best"; "spare", if its whole file can go; or "keep", if its
file holds something else, or it or the best has changed or is away.`,
		Example: "  espalier duplicates --json\n  espalier duplicates --all-but-best > spare.txt",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if allButBest && limit != 0 {
				return cli.Usagef("--all-but-best lists files, not stacks: leave out --limit")
			}
			return cli.WithIndex(cmd, func(x *index.Index) error {
				if allButBest {
					return printSpareFiles(cmd, x)
				}
				return printStacks(cmd, x, limit)
			})
		},
	}
	cmd.Flags().IntVar(&limit, "limit", 0, "stacks to list (default all)")
	cmd.Flags().BoolVar(&allButBest, "all-but-best", false, "list only the paths of the files that can go with no picture lost")
	return cmd
}

func printSpareFiles(cmd *cobra.Command, x *index.Index) error {
	paths, err := x.SpareFiles()
	if err != nil {
		return err
	}
	// The list is fed to rm, and a name that is spelt another way may be another file's.
	paths = slices.DeleteFunc(paths, func(path string) bool {
		printable := utf8.ValidString(path) && (cli.JSON(cmd) || cli.Text(path) == path)
		if !printable {
			cli.Notef(cmd, "Not listed, as its name cannot be printed as it is: %q", path)
		}
		return !printable
	})
	return cli.Print(cmd, paths, func(w io.Writer) {
		for _, path := range paths {
			fmt.Fprintln(w, path)
		}
	})
}

func printStacks(cmd *cobra.Command, x *index.Index, limit int) error {
	found, err := x.Duplicates(0, limit)
	if err != nil {
		return err
	}
	return cli.Print(cmd, found, func(w io.Writer) {
		fmt.Fprintln(w, cli.Count(found.Total, "stack"))
		for _, stack := range found.Stacks {
			printStack(w, stack)
		}
	})
}

func printStack(w io.Writer, stack index.Stack) {
	kind := "near"
	if stack.Exact {
		kind = "exact"
	}
	fmt.Fprintf(w, "\n%d %s copies\n", stack.Count, kind)
	for _, it := range stack.Items {
		fmt.Fprintf(w, "%s\t%s\t%d x %d\t%s%s\n", it.ID, verdictOf(it), it.Width, it.Height, cli.Text(it.Source), frameOf(it))
	}
	if more := stack.Count - len(stack.Items); more > 0 {
		fmt.Fprintf(w, "and %d more, which are listed without --limit\n", more)
	}
}

func verdictOf(it index.Item) string {
	switch {
	case it.Best:
		return "best"
	case it.Spare:
		return "spare"
	}
	return "keep"
}

// frameOf says which part of its file a picture is, if not the whole.
func frameOf(it index.Item) string {
	switch it.Kind {
	case "page":
		return fmt.Sprintf(" (page %d)", it.Frame+1)
	case "video":
		return fmt.Sprintf(" (at %.1f s)", it.Time)
	}
	return ""
}
