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
image_url and html: the path of the hosting page, absolute or from the file's folder.
A JSON array of such objects serves too.`,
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
	err = eachValue(text, func(value []byte) error {
		r, err := parseResult(string(value), filepath.Dir(path))
		if err != nil {
			return err
		}
		results = append(results, r)
		return entity.Options{}.Check(len(results))
	})
	if err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}
	return results, nil
}

// eachValue visits the values of JSON Lines, or of one array, however they are laid out. An error names the line.
func eachValue(text string, visit func(value []byte) error) error {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	decoder := json.NewDecoder(strings.NewReader(text))
	rest := func() string { return strings.TrimLeft(text[decoder.InputOffset():], ", \t\n") }
	inArray := false
	for next := rest(); next != "" || inArray; next = rest() {
		var value json.RawMessage
		var err error
		if inArray && strings.HasPrefix(next, "]") || !inArray && strings.HasPrefix(next, "[") {
			inArray = !inArray
			_, err = decoder.Token()
		} else {
			err = decoder.Decode(&value)
		}
		switch {
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			err = errors.New("the JSON is cut short")
		case err != nil:
			err = fmt.Errorf("it is not JSON: %w", err)
		case value != nil:
			err = visit(value)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", 1+strings.Count(text[:len(text)-len(next)], "\n"), err)
		}
	}
	return nil
}

func parseResult(value, dir string) (r entity.Result, err error) {
	var given struct {
		ID                          json.RawMessage
		URL, Title, Alt, Text, HTML string
		ImageURL                    string `json:"image_url"`
	}
	if err := json.Unmarshal([]byte(value), &given); err != nil {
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
