// Package concept turns text into Wikipedia concepts: it builds a knowledge
// base from dumps, finds multi-word expressions and chooses their senses by link
// co-occurrence, as in section 2.2 of Zhao et al., "Clustering Image Search
// Results by Entity Disambiguation" (2014).
package concept

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/blevesearch/vellum"

	"github.com/espalier/espalier/internal/blockfile"
)

// A knowledge base is a folder with one block file. Its sections are:
//
//	info             Info, as JSON
//	names            blobs: each concept's title, in order of title
//	frequencies      uint32 for each concept: the articles that link to it
//	phrases          a vellum FST from an anchor's folded words to its number
//	anchors, senses  anchor and sense structs
//	seen             uint32 for each anchor: how often its words occur, linked or not
//	together         blobs of Weighted, by concept: link co-occurrence, sorted by id
//	articles         blobs of Weighted, by concept: its article's top concepts
const (
	fileName = "concepts.kb"
	magic    = "ESPLR-KB"
	format   = 1
)

// An ID numbers a concept within one knowledge base.
type ID uint32

// Weighted is a concept with a weight.
type Weighted struct {
	Concept ID
	Weight  float32
}

type anchor struct {
	First, Senses uint32 // its range of senses, commonest first
	Links         uint32
}

type sense struct {
	Concept      ID
	Links, Lower uint32 // how often the anchor meant it, and how often in lower case
}

// Info describes a knowledge base.
type Info struct {
	// ID changes whenever the content does.
	ID        string `json:"id"`
	Articles  int    `json:"articles"`
	Redirects int    `json:"redirects"`
	Concepts  int    `json:"concepts"`
	Anchors   int    `json:"anchors"`
	Links     int    `json:"links"`
}

// A KB is an open knowledge base. It is safe for concurrent use.
type KB struct {
	info               Info
	file               *blockfile.File
	names              blockfile.Blobs
	frequencies, seen  blockfile.Column[uint32]
	anchors            blockfile.Column[anchor]
	senses             blockfile.Column[sense]
	together, articles blockfile.Blobs
	phrases            func() *vellum.FST // read on first use
	firsts             [1 << 15]atomic.Pointer[place]
}

// Open maps the knowledge base in dir.
func Open(dir string) (*KB, error) {
	file, err := blockfile.Open(filepath.Join(dir, fileName), magic)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no knowledge base in %s: make one with `espalier kb build DUMP --out %[1]s`", dir)
	} else if err != nil {
		return nil, fmt.Errorf("%w: build the knowledge base again", err)
	}
	kb := &KB{file: file, together: blockfile.BlobsOf(file, "together"), articles: blockfile.BlobsOf(file, "articles")}
	kb.useNames(file)
	kb.useAnchors(file)
	kb.seen = blockfile.ColumnOf[uint32](file, "seen")
	info, err := file.Section("info").All()
	if file.Version() > format {
		err = fmt.Errorf("the knowledge base in %s has format %d, newer than this program's %d: update Espalier",
			dir, file.Version(), format)
	} else if err == nil {
		err = json.Unmarshal(info, &kb.info)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return kb, nil
}

func (kb *KB) useNames(file *blockfile.File) { kb.names = blockfile.BlobsOf(file, "names") }

func (kb *KB) useAnchors(file *blockfile.File) {
	kb.frequencies = blockfile.ColumnOf[uint32](file, "frequencies")
	kb.anchors = blockfile.ColumnOf[anchor](file, "anchors")
	kb.senses = blockfile.ColumnOf[sense](file, "senses")
	kb.phrases = sync.OnceValue(func() *vellum.FST { return loadFST(file, "phrases") })
}

// loadFST must run under blockfile.Guard.
func loadFST(file *blockfile.File, section string) *vellum.FST {
	fst, err := vellum.Load(blockfile.ColumnOf[byte](file, section).All())
	if err != nil {
		panic(&blockfile.Damage{Path: fileName, What: err.Error()})
	}
	return fst
}

// Close unmaps the knowledge base.
func (kb *KB) Close() error { return kb.file.Close() }

// Info describes the knowledge base.
func (kb *KB) Info() Info { return kb.info }

// idf is log(|D| / DF(c)) of the paper's equation 1, where DF counts the articles
// that link to c. One is added to both so that it stays finite and above zero.
func (kb *KB) idf(c ID) float32 {
	return float32(math.Log(float64(kb.info.Articles+2) / float64(kb.frequencies.At(int(c))+1)))
}

// Expand returns the top concepts of c's article, by CF-IDF. Where there is no
// article, the concepts that are most often linked near c stand in for it.
func (kb *KB) Expand(c ID) (top []Weighted, err error) {
	err = blockfile.Guard(func() error {
		if int(c) >= kb.info.Concepts {
			return fmt.Errorf("the knowledge base has no concept %d", c)
		}
		top = slices.Clone(blockfile.Cast[Weighted](kb.articles.At(int(c))))
		if top == nil {
			top = strongest(slices.Clone(blockfile.Cast[Weighted](kb.together.At(int(c)))), articleConcepts)
		}
		return nil
	})
	return top, err
}

// articleConcepts is the paper's 50.
const articleConcepts = 50

func strongest(list []Weighted, n int) []Weighted {
	slices.SortFunc(list, func(a, b Weighted) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Concept, b.Concept))
	})
	return list[:min(len(list), n)]
}
