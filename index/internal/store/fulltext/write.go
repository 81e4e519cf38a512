// Package fulltext is the one place that knows Bleve. An index is a folder that
// is written once, by one Writer, and only read afterwards.
package fulltext

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/document"
	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/internal/disk"
)

// A Doc is the text of one picture.
type Doc struct {
	ID                                 uint64
	Title, Alt, Caption, Path, Context string
	Tags, MachineTags, Concepts        []string
	Fields                             []features.Field
}

const (
	// wordsField holds every word unstemmed, for prefixes, suggestions and typos.
	wordsField = "words"
	// A table's columns are indexed together, and each under this prefix and its name.
	columnsField = "columns"
	columnPrefix = "column."
	batchTokens  = 400_000
)

// metaName is the file in which Bleve says what kind of index a folder holds.
const metaName = "index_meta.json"

// A Writer fills a new folder.
type Writer struct {
	dir    string
	index  bleve.Index
	batch  *bleve.Batch
	stems  stems
	tokens int
	// healthy ends, with the cause, when Bleve fails in the background.
	healthy context.Context
}

// Create starts an index in dir. If from is not empty it starts as a copy of the
// index there, whose immutable segments it shares through hard links.
func Create(dir, from string) (*Writer, error) {
	w := &Writer{dir: dir, stems: stems{}}
	settings := w.watchBackground()
	err := disk.Do("create", dir, func() (err error) {
		if from == "" {
			w.index, err = bleve.NewUsing(dir, bleve.NewIndexMapping(), scorch.Name, scorch.Name, settings)
		} else if err = share(dir, from); err == nil {
			w.index, err = bleve.OpenUsing(dir, settings)
		}
		return err
	})
	if err != nil {
		writing.Delete(w.store())
		return nil, w.explain(err)
	}
	// This is the one file that Bleve lets everyone read. Some file systems have no modes.
	_ = os.Chmod(filepath.Join(dir, metaName), disk.FileMode)
	w.batch = w.index.NewBatch()
	return w, nil
}

func share(dir, from string) error {
	return filepath.WalkDir(from, func(path string, entry os.DirEntry, err error) error {
		to := dir + strings.TrimPrefix(path, from)
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(to, disk.DirMode)
		case filepath.Ext(path) == ".zap" && os.Link(path, to) == nil:
			return nil
		}
		in, err := os.Open(path)
		if err != nil {
			return err
		}
		defer in.Close()
		return disk.Replace(to, func(out io.Writer) error {
			_, err := io.Copy(out, in)
			return err
		})
	})
}

func docID(id uint64) string { return strconv.FormatUint(id, 36) }

// Add indexes a picture, in place of any with its id.
func (w *Writer) Add(d Doc) error {
	doc := document.NewDocument(docID(d.ID))
	plain := map[string]bool{}
	field := func(name string, isName bool, values ...string) {
		var all analysis.TokenStream
		for _, value := range values {
			stream := w.stems.tokens(value, isName, plain)
			for _, token := range stream {
				if len(all) > 0 { // with a gap, so that no phrase spans two values
					token.Position += all[len(all)-1].Position + 1
				}
			}
			all = append(all, stream...)
		}
		w.tokens += len(all)
		if len(all) > 0 {
			doc.AddField(document.NewTextFieldCustom(name, nil, nil, index.IndexField|index.IncludeTermVectors, analysed(all)))
		}
	}
	field("title", true, d.Title, d.Alt)
	field("caption", false, d.Caption)
	field("tags", true, d.Tags...)
	field("machine", false, d.MachineTags...)
	field("concepts", false, d.Concepts...)
	field("path", true, d.Path)
	field("context", false, d.Context)
	var values []string
	for _, f := range d.Fields {
		values = append(values, f.Value)
		field(columnPrefix+columnName(f.Name), false, f.Value)
	}
	field(columnsField, false, values...)
	var words analysis.TokenStream
	for word := range plain {
		words = append(words, &analysis.Token{Term: []byte(word), Position: 1})
	}
	doc.AddField(document.NewTextFieldCustom(wordsField, nil, nil, index.IndexField|index.SkipFreqNorm, analysed(words)))
	if err := w.batch.IndexAdvanced(doc); err != nil {
		return err
	}
	w.tokens += 10
	if w.tokens < batchTokens {
		return nil
	}
	return w.flush()
}

// columnName is a column's name as it is typed before a colon.
func columnName(name string) string { return fold(strings.Join(Words(name), "_")) }

// Delete removes a picture.
func (w *Writer) Delete(id uint64) { w.batch.Delete(docID(id)) }

func (w *Writer) flush() error {
	if err := context.Cause(w.healthy); err != nil {
		return w.explain(err)
	}
	err := disk.Do("write", w.dir, func() error { return w.index.Batch(w.batch) })
	w.batch = w.index.NewBatch()
	w.stems = stems{}
	w.tokens = 0
	return w.explain(err)
}

// Commit makes the index durable and closes it.
func (w *Writer) Commit(ctx context.Context) error {
	err := w.flush()
	if err == nil {
		err = w.explain(w.merge(ctx))
	}
	if err = errors.Join(err, w.Close()); err != nil {
		return err
	}
	meta, err := os.OpenFile(filepath.Join(w.dir, metaName), os.O_WRONLY, 0) // which Bleve does not sync
	if err != nil {
		return err
	}
	return errors.Join(meta.Sync(), meta.Close(), disk.Sync(w.store()), disk.Sync(w.dir))
}

// Close abandons an index that was not committed.
func (w *Writer) Close() (err error) {
	if w.index != nil {
		err = w.index.Close()
		w.index = nil
		writing.Delete(w.store())
	}
	return err
}
