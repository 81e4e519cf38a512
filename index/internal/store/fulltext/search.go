package fulltext

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/search"
	"github.com/blevesearch/bleve/v2/search/query"
	index "github.com/blevesearch/bleve_index_api"
	"github.com/dustin/go-humanize"
)

// A Reader is safe for concurrent use. It knows a picture by a document number,
// which IDs translates.
type Reader struct {
	index  bleve.Index
	reader index.IndexReader
	fields []string
}

// Open opens an index whose files the caller has checked: Bleve does not notice damage.
func Open(dir string) (*Reader, error) {
	opened, err := bleve.OpenUsing(dir, map[string]any{"read_only": true, "bolt_timeout": "10s"})
	if err != nil {
		return nil, err
	}
	r := &Reader{index: opened}
	engine, err := opened.Advanced()
	if err == nil {
		r.reader, err = engine.Reader()
	}
	if err == nil {
		r.fields, err = r.reader.Fields()
	}
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return r, nil
}

// Close releases the index.
func (r *Reader) Close() error { return errors.Join(r.reader.Close(), r.index.Close()) }

func number(id index.IndexInternalID) int { return int(binary.BigEndian.Uint64(id)) }

// IDs visits each document's number, in ascending order, with its picture's id.
func (r *Reader) IDs(visit func(doc int, id uint64)) error {
	all, err := r.reader.DocIDReaderAll()
	if err != nil {
		return err
	}
	defer all.Close()
	for {
		internal, err := all.Next()
		if internal == nil || err != nil {
			return err
		}
		text, err := r.reader.ExternalID(internal)
		if err != nil {
			return err
		}
		id, _ := strconv.ParseUint(text, 36, 64)
		visit(number(internal), id)
	}
}

// boosts weighs the fields that a plain word is sought in.
var boosts = []struct {
	field string
	boost float64
}{
	{"title", 2}, {"tags", 2}, {"caption", 1.5}, {"path", 1}, {"machine", 1}, {columnsField, 1}, {"concepts", 0.5},
	{"context", 0.3},
}

// maxCompletions bounds the words that a prefix stands for: the commonest.
const maxCompletions = 2000

// anyOf matches a clause in any of its fields. It notes in q a prefix of too many words.
func (r *Reader) anyOf(q *Query, c clause) (query.Query, error) {
	phrase := make([][]string, len(c.words))
	for i, word := range c.words {
		phrase[i] = []string{stem(word)}
	}
	if last := len(phrase) - 1; c.prefix {
		words, err := r.Complete(c.words[last], maxCompletions+1)
		if err != nil {
			return nil, err
		}
		if len(words) > maxCompletions {
			words = words[:maxCompletions]
			q.Cut = fmt.Sprintf("%s stands for only the %s commonest words that start so", c.typed, humanize.Comma(maxCompletions))
		}
		for _, w := range words {
			phrase[last] = append(phrase[last], stem(w.Text))
		}
		slices.Sort(phrase[last])
		phrase[last] = slices.Compact(phrase[last])
	}
	either := query.NewDisjunctionQuery(nil)
	for i, b := range boosts {
		field := cmp.Or(c.field, b.field)
		if c.field != "" && i > 0 || !slices.Contains(r.fields, field) {
			continue
		}
		if len(phrase) > 1 {
			either.AddQuery(&query.MultiPhraseQuery{Terms: phrase, FieldVal: field, BoostVal: (*query.Boost)(&b.boost)})
			continue
		}
		for _, term := range phrase[0] {
			if r.count(field, term) > 0 {
				either.AddQuery(&query.TermQuery{Term: term, FieldVal: field, BoostVal: (*query.Boost)(&b.boost)})
			}
		}
	}
	if len(either.Disjuncts) == 1 {
		return either.Disjuncts[0], nil
	}
	return either, nil
}

func (r *Reader) count(field, term string) uint64 {
	postings, err := r.reader.TermFieldReader(context.Background(), []byte(term), field, false, false, false)
	if err != nil {
		return 0
	}
	defer postings.Close()
	return postings.Count()
}

// Search visits every document that matches, with its score. It may set q.Cut.
func (r *Reader) Search(ctx context.Context, q *Query, visit func(doc int, score float32)) error {
	var must, mustNot []query.Query
	for i, c := range q.clauses {
		part, err := r.anyOf(q, c)
		if err != nil {
			return err
		}
		isAlternative := c.or || i+1 < len(q.clauses) && q.clauses[i+1].or
		if c.not && isAlternative {
			part = query.NewBooleanQuery(nil, nil, []query.Query{part})
		}
		switch {
		case c.not && !isAlternative:
			mustNot = append(mustNot, part)
		case c.or && len(must) > 0:
			must[len(must)-1] = query.NewDisjunctionQuery([]query.Query{must[len(must)-1], part})
		default:
			must = append(must, part)
		}
	}
	var whole query.Query = query.NewBooleanQuery(must, nil, mustNot)
	if len(q.clauses) == 0 {
		return nil
	} else if len(must) == 1 && mustNot == nil {
		whole = must[0]
	}
	searcher, err := whole.Searcher(ctx, r.reader, r.index.Mapping(), search.SearcherOptions{})
	if err != nil {
		return err
	}
	defer searcher.Close()
	state := &search.SearchContext{
		DocumentMatchPool: search.NewDocumentMatchPool(searcher.DocumentMatchPoolSize()+1, 0), IndexReader: r.reader,
	}
	for n := 1; ; n++ {
		match, err := searcher.Next(state)
		if match == nil || err != nil || n%4096 == 0 && ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		visit(number(match.IndexInternalID), float32(match.Score))
		state.DocumentMatchPool.Put(match)
	}
}

// Correct returns the query's text with each word that no picture has replaced by
// the commonest one a typo or two away, or "" if there is none to replace.
func (r *Reader) Correct(q Query) (string, error) {
	var parts []string
	changed := false
	for _, c := range q.clauses {
		typed := c.typed
		for _, word := range c.words {
			if c.not || c.prefix || len(word) < 4 || strings.ContainsFunc(word, unicode.IsDigit) || r.count(wordsField, word) > 0 {
				continue
			}
			for edits := 1; edits <= min(2, len(word)/3); edits++ {
				dictionary, err := r.reader.(index.IndexReaderFuzzy).FieldDictFuzzy(wordsField, word, edits, "")
				if err != nil {
					return "", err
				}
				near, err := r.commonest(dictionary, 1)
				if err != nil {
					return "", err
				}
				if len(near) > 0 {
					typed = strings.Replace(fold(typed), word, near[0].Text, 1)
					changed = true
					break
				}
			}
		}
		if c.or {
			parts = append(parts, "OR")
		}
		parts = append(parts, typed)
	}
	if !changed {
		return "", nil
	}
	return strings.Join(parts, " "), nil
}
