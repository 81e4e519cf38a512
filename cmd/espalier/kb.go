package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/features/concept"
)

func init() { register(newKBCommand) }

func newKBCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "kb", Short: "Make and try a knowledge base of Wikipedia concepts"}
	cmd.AddCommand(newKBBuildCommand(), newKBLinkCommand())
	return cmd
}

func newKBBuildCommand() *cobra.Command {
	var (
		opts   concept.BuildOptions
		memory cli.Memory
		out    string
	)
	cmd := &cobra.Command{
		Use:     "build DUMP... --out DIR",
		Short:   "Build a knowledge base from MediaWiki dumps (.xml, .bz2 or .gz)",
		Example: "  espalier kb build simplewiki-latest-pages-articles-multistream.xml.bz2 --out kb",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, dumps []string) error {
			dir, err := cli.Destination(cmd, out, "")
			if err != nil {
				return err
			}
			if dir == cli.Stdout {
				return cli.Usagef("a knowledge base is a folder: name one with --out")
			}
			bar := cli.NewBar(cmd)
			opts.Memory = min(memory.Apply(), 4<<30)
			opts.Progress = bar.Update
			info, err := concept.Build(cmd.Context(), dumps, dir, opts)
			bar.Close()
			if err != nil {
				return err
			}
			return cli.Print(cmd, info, func(w io.Writer) {
				fmt.Fprintf(w, "%s and %s from %s, in %s\n", cli.Count(info.Concepts, "concept"),
					cli.Count(info.Anchors, "anchor"), cli.Count(info.Articles, "article"), cli.Text(out))
			})
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `folder` to write")
	cmd.Flags().IntVar(&opts.Threads, "threads", 0, "cores to use (default all)")
	memory.Add(cmd)
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

const maxLinkBytes = 64 << 20

func newKBLinkCommand() *cobra.Command {
	var opts concept.LinkOptions
	var dir string
	cmd := &cobra.Command{
		Use:     "link --kb DIR",
		Short:   "Show the concepts in standard input",
		Example: `  echo "The jaguar hunts in the Amazon" | espalier kb link --kb kb`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			kb, err := concept.Open(dir)
			if err != nil {
				return err
			}
			defer kb.Close()
			text, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), maxLinkBytes+1))
			if err != nil {
				return err
			} else if len(text) > maxLinkBytes {
				return fmt.Errorf("the input is over %d MiB: link it in parts", maxLinkBytes>>20)
			}
			mentions, err := kb.Link(string(text), opts)
			if err != nil {
				return err
			}
			return cli.Print(cmd, map[string]any{"mentions": mentions}, func(w io.Writer) {
				for _, m := range mentions {
					fmt.Fprintf(w, "%d-%d\t%s\t%s\t%.0f%%\n", m.Start, m.End, cli.Text(m.Text), cli.Text(m.Name), 100*m.Confidence)
				}
			})
		},
	}
	cmd.Flags().StringVar(&dir, "kb", "", "the knowledge base's `folder`")
	cmd.Flags().BoolVar(&opts.Commonest, "commonest", false, "take each phrase's commonest sense, ignoring its context")
	_ = cmd.MarkFlagRequired("kb")
	return cmd
}
