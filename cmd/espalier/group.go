package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/features/concept"
	"github.com/espalier/espalier/features/page"
	"github.com/espalier/espalier/index/entity"
)

func init() { register(newGroupCommand) }

func newGroupCommand() *cobra.Command {
	var opts entity.Options
	var query, kbDir string
	cmd := &cobra.Command{
		Use:   "group RESULTS.jsonl --query Q",
		Short: "Group any search engine's results by entity",
		Long: `Each line of the file is an object with an id, and any of url, title, alt, text,
image_url and html: the path of the hosting page, absolute or from the file's folder.`,
		Example: "  espalier group jaguar.jsonl --query jaguar --kb kb",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := opts.Check(0); err != nil {
				return cli.Usagef("%w", err)
			}
			results, err := readResults(args[0])
			if err != nil {
				return err
			}
			if kbDir != "" && kbDir != "none" {
				if opts.KB, err = concept.Open(kbDir); err != nil {
					return err
				}
				defer opts.KB.Close()
			}
			groups, err := entity.Group(cmd.Context(), query, results, opts)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return cli.Print(cmd, map[string]any{"groups": groups}, func(w io.Writer) {
				printGroups(w, groups, func(ids []string) { fmt.Fprintln(w, cli.Text(strings.Join(ids, " "))) })
			})
		},
	}
	cmd.Flags().StringVar(&query, "query", "", "what was searched for")
	cmd.Flags().StringVar(&kbDir, "kb", "", "a knowledge base's `folder`")
	addEntityFlags(cmd, &opts)
	_ = cmd.MarkFlagRequired("query")
	return cmd
}

func addEntityFlags(cmd *cobra.Command, o *entity.Options) {
	flags := cmd.Flags()
	flags.Float64Var(&o.Grain, "grain", 0, "finer groups up to 3, coarser down to -3")
	flags.Float64Var(&o.Threshold, "threshold", 0, "the least cosine at which groups merge (default suited to the page)")
	flags.StringVar(&o.Context, "context", "query",
		"what to read of a web page: query (round the picture and the query), picture or page")
	flags.StringVar(&o.Units, "units", "", "what to compare: all (the default), words, phrases or concepts")
	flags.BoolVar(&o.Paper, "paper", false, "use the paper's exact configuration")
	flags.Func("stages", "which to run, of meta,text,expansion (default all)", func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			at := slices.Index([]string{"meta", "text", "expansion"}, name)
			if at < 0 {
				return errors.New("the stages are meta, text and expansion")
			}
			o.Stages |= 1 << at
		}
		return nil
	})
}

// printGroups gathers the groups of one under "Other".
func printGroups(w io.Writer, groups []entity.Cluster, members func(ids []string)) {
	var other []string
	for _, g := range groups {
		if len(g.IDs) == 1 {
			other = append(other, g.IDs...)
			continue
		}
		fmt.Fprintf(w, "\n%s (%d)\n", cli.Text(strings.Join(g.Concepts, ", ")), len(g.IDs))
		members(g.IDs)
	}
	if other != nil {
		fmt.Fprintf(w, "\nOther (%d)\n", len(other))
		members(other)
	}
}

// maxResultsBytes bounds the file of results, whose pages are files of their own.
const maxResultsBytes = 64 << 20

func readResults(path string) (results []entity.Result, err error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxResultsBytes {
		return nil, fmt.Errorf("%s is over %d MiB, which is the limit", path, maxResultsBytes>>20)
	}
	text, err := cli.ReadText(path)
	if err != nil {
		return nil, err
	}
	for number, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		r, err := parseResult(line, filepath.Dir(path))
		results = append(results, r)
		if err == nil {
			err = entity.Options{}.Check(len(results))
		}
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, number+1, err)
		}
	}
	return results, nil
}

func parseResult(line, dir string) (r entity.Result, err error) {
	var given struct {
		ID                          json.RawMessage
		URL, Title, Alt, Text, HTML string
		ImageURL                    string `json:"image_url"`
	}
	if err := json.Unmarshal([]byte(line), &given); err != nil {
		return r, fmt.Errorf("it is not one JSON object of strings: %w", err)
	}
	r = entity.Result{URL: given.URL, Title: given.Title, Alt: given.Alt, Text: given.Text, ImageURL: given.ImageURL}
	if json.Unmarshal(given.ID, &r.ID) != nil {
		r.ID = string(given.ID) // a number, spelled as it was: 1.10 is not 1.1
	}
	if r.ID == "" {
		return r, errors.New("it has no id")
	} else if given.HTML == "" {
		return r, nil
	}
	if beside := filepath.Join(dir, given.HTML); !filepath.IsAbs(given.HTML) {
		if _, err := os.Stat(beside); err == nil {
			given.HTML = beside
		}
	}
	file, err := os.Open(given.HTML)
	if err != nil {
		return r, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, page.MaxBytes+1))
	r.HTML = string(data)
	return r, err
}
