package fulltext

import (
	"slices"

	index "github.com/blevesearch/bleve_index_api"
)

// maxCandidates bounds the words that are weighed: one digit can start a million serial numbers.
const maxCandidates = 100_000

// A Word is one that the collection has, in Count pictures.
type Word struct {
	Text  string
	Count int
}

func commonestFirst(a, b Word) int { return b.Count - a.Count }

// Complete returns the commonest words that start with prefix.
func (r *Reader) Complete(prefix string, limit int) ([]Word, error) {
	dictionary, err := r.reader.FieldDictPrefix(wordsField, []byte(fold(prefix)))
	if err != nil {
		return nil, err
	}
	return r.commonest(dictionary, limit)
}

// commonest returns up to limit words of a dictionary, and closes it.
//
// Until its segments are merged, Bleve's dictionary still lists and counts the words
// of deleted documents. So its counts are only upper bounds, which say in what
// order to count the postings, and when no later word can be among the best.
func (r *Reader) commonest(dictionary index.FieldDict, limit int) ([]Word, error) {
	candidates, err := readWords(dictionary)
	if err != nil || limit == 0 {
		return nil, err
	}
	slices.SortStableFunc(candidates, commonestFirst)
	var best []Word
	for _, word := range candidates {
		if len(best) == limit && word.Count <= best[limit-1].Count {
			break
		}
		word.Count = int(r.count(wordsField, word.Text))
		if word.Count == 0 {
			continue
		}
		at := len(best)
		for at > 0 && best[at-1].Count < word.Count {
			at--
		}
		best = slices.Insert(best, at, word)
		best = best[:min(len(best), limit)]
	}
	return best, nil
}

func readWords(dictionary index.FieldDict) (words []Word, err error) {
	defer dictionary.Close()
	for range maxCandidates {
		entry, err := dictionary.Next()
		if entry == nil || err != nil {
			return words, err
		}
		words = append(words, Word{entry.Term, int(entry.Count)})
	}
	return words, nil
}
