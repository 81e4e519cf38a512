package text

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
)

const (
	maxSample      = 100_000
	maxSampleBytes = 32 << 20 // of text; long pages reach this first
	maxEntries     = 1 << 16
	maxRelated     = 24
	// Only an item's strongest terms count as found together, which keeps the
	// work linear on long text.
	maxTogether = 16
)

// A tally is what the sample says of one term.
type tally struct {
	key      Key
	items    int32
	flags    byte
	spelling string
	votes    int32
	slot     int
}

// vote keeps the majority spelling in constant space (Boyer and Moore). Lower
// case counts double, since titles and sentences capitalise any word.
func (t *tally) vote(u use) {
	spelling, votes := u.name, int32(1)
	if spelling == "" {
		spelling = spell(u.words, true)
		if u.words[0].mark&(markCapital|markUpper) == 0 {
			votes = 2
		}
	}
	if spelling == t.spelling {
		t.votes += votes
	} else if t.votes -= votes; t.votes < 0 {
		t.spelling = spelling
		t.votes = -t.votes
	}
}

// Collect learns a vocabulary from a sample of a collection. It reads items once,
// keeps their bytes until it returns, and uses no more than the first 100,000.
func Collect(items iter.Seq[Item]) []byte {
	var sample []Item
	var s scratch
	size := 0
	for it := range items {
		sample = append(sample, it)
		s.passages = it.passages(s.passages[:0])
		for _, p := range s.passages {
			size += len(p.text)
		}
		if len(sample) == maxSample || size > maxSampleBytes {
			break
		}
	}

	known := findPhrases(sample)
	flags := func(k Key) (byte, bool) { return known[k], known[k] != 0 }
	var tallies []tally
	numbers := map[Key]int32{}
	strongest := make([][]int32, len(sample))
	for i, it := range sample {
		uses := gather(s.read(it, flags, true))
		slices.SortStableFunc(uses, func(a, b use) int { return cmp.Compare(b.weight, a.weight) })
		for _, u := range uses {
			n, ok := numbers[u.key]
			if !ok {
				n = int32(len(tallies))
				numbers[u.key] = n
				tallies = append(tallies, tally{key: u.key})
			}
			tallies[n].items++
			tallies[n].vote(u)
			if len(strongest[i]) < maxTogether {
				strongest[i] = append(strongest[i], n)
			}
		}
	}
	// A word that only ever starts a phrase must still be found.
	for key, f := range known {
		if n, ok := numbers[key]; ok {
			tallies[n].flags = f
		} else if f&flagStarts != 0 {
			tallies = append(tallies, tally{key: key, flags: f})
		}
	}
	return writeVocabulary(len(sample), tallies, strongest)
}

// A relation is how strongly one term calls up another.
type relation struct {
	term   int32
	weight float32
}

// relate finds what stands in for a term's article: the top terms, by CF-IDF, of
// all the items that have it.
func relate(items []int32, strongest [][]int32, tallies []tally, counts []int32) []relation {
	var found []relation
	for _, i := range items {
		for _, t := range strongest[i] {
			counts[t]++
			if counts[t] == 2 && tallies[t].slot >= 0 {
				found = append(found, relation{term: t})
			}
		}
	}
	for i, r := range found {
		found[i].weight = float32(counts[r.term]) * idf(len(strongest), int(tallies[r.term].items))
	}
	for _, i := range items {
		for _, t := range strongest[i] {
			counts[t] = 0
		}
	}
	slices.SortFunc(found, func(a, b relation) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.term, b.term))
	})
	return found[:min(len(found), maxRelated)]
}

// commonest returns the terms to keep: all of them if they fit, and first the
// words that start phrases, without which those phrases are never found.
func commonest(tallies []tally) []int32 {
	kept := make([]int32, len(tallies))
	for i := range kept {
		kept[i] = int32(i)
		tallies[i].slot = -1
	}
	slices.SortFunc(kept, func(i, j int32) int {
		a, b := &tallies[i], &tallies[j]
		return cmp.Or(cmp.Compare(b.flags&flagStarts, a.flags&flagStarts), cmp.Compare(b.items, a.items), cmp.Compare(a.key, b.key))
	})
	return kept[:min(len(kept), maxEntries)]
}

func writeVocabulary(items int, tallies []tally, strongest [][]int32) []byte {
	kept := commonest(tallies)
	slots := 1 << bits.Len(uint(len(kept)*3/2))
	taken := make([]bool, slots)
	for _, n := range kept {
		slot := int(tallies[n].key & Key(slots-1))
		for taken[slot] {
			slot = (slot + 1) & (slots - 1)
		}
		taken[slot] = true
		tallies[n].slot = slot
	}
	itemsWith := make([][]int32, len(tallies))
	for i, terms := range strongest {
		for _, t := range terms {
			itemsWith[t] = append(itemsWith[t], int32(i))
		}
	}

	out := make([]byte, headerSize+slots*slotSize)
	binary.LittleEndian.PutUint32(out, uint32(items))
	binary.LittleEndian.PutUint32(out[4:], uint32(slots))
	counts := make([]int32, len(tallies))
	var related []byte
	for _, n := range kept {
		t := tallies[n]
		slot := out[headerSize+t.slot*slotSize:]
		binary.LittleEndian.PutUint64(slot, uint64(t.key))
		binary.LittleEndian.PutUint32(slot[8:], uint32(len(out)))
		related = related[:0]
		found := relate(itemsWith[n], strongest, tallies, counts)
		for _, r := range found {
			related = append(appendNumbers(related, tallies[r.term].slot), step(255*r.weight/found[0].weight))
		}
		out = append(appendNumbers(out, int(t.items)), t.flags)
		out = appendText(appendText(out, t.spelling), related)
	}
	return out
}
