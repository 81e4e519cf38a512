package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/index"
	"github.com/espalier/espalier/webui"
)

func init() { register(newExportCommand) }

var exportFormats = []string{"jsonl", "csv", "parquet", "npy", "paths", "zip", "files", "site"}

func newExportCommand() *cobra.Command {
	var (
		filters     filterFlags
		format, out string
		links       bool
		site        webui.SiteOptions
	)
	cmd := &cobra.Command{
		Use:   "export --format FORMAT --out PATH",
		Short: "Write a branch, in tree order, as a table, vectors, files or a web site",
		Example: `  espalier export --format csv --out pictures.csv
  espalier export --node n7 --format files --links --out horses
  espalier export --query lighthouse --format zip --out lighthouses.zip
  espalier export --format site --out public`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !slices.Contains(exportFormats, format) {
				return cli.Usagef("--format must be one of %s", strings.Join(exportFormats, ", "))
			}
			return filters.run(cmd, func(x *index.Index, q index.Query) (err error) {
				count, ctx := 0, cmd.Context()
				switch format {
				case "files":
					count, err = x.ExportFiles(ctx, out, index.Selection{Query: q}, links)
				case "site":
					bar := cli.NewBar(cmd)
					site.Query = q
					site.Progress = func(done, total int) { bar.Update("Publishing", int64(done), int64(total)) }
					count, err = webui.WriteSite(ctx, x, out, site)
					bar.Close()
				default:
					if err := checkReplaceable(x, out); err != nil {
						return err
					}
					err = cli.WriteFile(cmd, out, func(w io.Writer) (err error) {
						count, err = x.Export(ctx, w, format, index.Selection{Query: q})
						return err
					})
				}
				if err != nil || out == "-" {
					return err
				}
				return cli.Print(cmd, map[string]any{"items": count, "format": format, "out": out}, func(w io.Writer) {
					fmt.Fprintf(w, "Wrote %s to %s\n", cli.Count(count, "picture"), cli.Text(out))
				})
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&format, "format", "jsonl", strings.Join(exportFormats, ", "))
	flags.StringVar(&out, "out", "", "the file or folder to write; - is standard output")
	flags.StringVar(&filters.query.In, "node", "root", "the branch to export")
	flags.StringVar(&filters.query.Text, "query", "", "only the hits of this `search`")
	flags.BoolVar(&links, "links", false, "for files: link to the originals in place of copying them")
	flags.IntVar(&site.PreviewSize, "preview-size", 1600, "for site: the longer side of the large pictures; 0 for thumbnails alone")
	filters.add(cmd)
	_ = cmd.MarkFlagRequired("out")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(exportFormats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// checkReplaceable keeps a slip in --out from costing a picture, a source or the index.
func checkReplaceable(x *index.Index, out string) error {
	if _, err := os.Stat(out); err != nil {
		return nil
	}
	info, err := x.Info()
	if err != nil {
		return err
	}
	absolute, _ := filepath.Abs(out)
	container := slices.Contains([]string{".zip", ".tar", ".parquet"}, strings.ToLower(filepath.Ext(out)))
	if features.KindOfName(out) != "" || container && index.Holds(info.Dir, out) ||
		strings.HasPrefix(absolute, info.Dir+string(filepath.Separator)) ||
		slices.ContainsFunc(info.Sources, func(source string) bool { return sameFile(source, out) }) {
		return cli.Usagef("%s is a picture, a source or part of the index, and is never overwritten: choose another --out", out)
	}
	return nil
}
