package text

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/espalier/espalier/tree"
)

const (
	maxPhraseWords = 3
	maxTagWords    = 5  // a longer tag is a sentence
	maxTerms       = 48 // of one item
	partWeight     = 0.4
)

// roleWeights say how surely each kind of text is about the picture itself.
var roleWeights = [roles]float32{
	roleTag: 1, roleMachineTag: 0.8, roleTitle: 1, roleAlt: 1, roleCaption: 1,
	rolePath: 0.6, rolePageTitle: 0.5, roleBlock: 0.25,
}

// A use is one appearance of a term in an item.
type use struct {
	key    Key
	weight float32
	words  []word // as found, or
	name   string // a concept's name
}

// A scratch holds the buffers for reading one item.
type scratch struct {
	passages []passage
	words    []word
	keys     []Key
	uses     []use
	name     []byte
	starts   []int
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// isTag reports whether a passage of n words is one term as it stands.
func isTag(r role, n int) bool { return r <= roleMachineTag && n <= maxTagWords }

// read cuts an item's text into terms: tags whole, then the longest phrases that
// flags knows, then words, and the knowledge base's concepts beside them.
func (s *scratch) read(it Item, flags func(Key) (byte, bool), machine bool) []use {
	s.passages = it.passages(s.passages[:0])
	s.words = s.words[:0]
	s.uses = s.uses[:0]
	for _, p := range s.passages {
		if p.role == roleMachineTag && !machine {
			continue
		}
		from := len(s.words)
		s.words = p.words(s.words)
		ws := s.words[from:]
		s.keys = s.keys[:0]
		for _, w := range ws {
			s.keys = append(s.keys, keyOf(w.text))
		}
		weight := roleWeights[p.role]
		for i := 0; i < len(ws); {
			n := len(ws)
			if !isTag(p.role, n) {
				n = longestPhrase(ws[i:], s.keys[i:], flags)
			}
			s.addTerm(ws[i:i+n], s.keys[i:i+n], weight, flags)
			i += n
		}
		for m := range p.mentions(len(ws)) {
			// A concept named just as it is written is there already.
			if key := s.nameKey(m.name); m.sure() && (m.count > 1 || key != s.keys[m.first]) {
				s.uses = append(s.uses, use{key: key, weight: weight * m.confidence, name: m.name})
			}
		}
	}
	return s.uses
}

func longestPhrase(ws []word, keys []Key, flags func(Key) (byte, bool)) int {
	if f, _ := flags(keys[0]); f&flagStarts == 0 {
		return 1
	}
	longest, key := 1, keys[0]
	for n := 2; n <= min(len(ws), maxTagWords) && ws[n-1].mark&markBreak == 0; n++ {
		key = key.then(keys[n-1])
		if _, ok := flags(key); ok {
			longest = n
		}
	}
	return longest
}

// addTerm adds a word, or a phrase and, more lightly, those of its words that
// also stand alone: "red panda" is a little like "panda".
func (s *scratch) addTerm(ws []word, keys []Key, weight float32, flags func(Key) (byte, bool)) {
	if !slices.ContainsFunc(ws, func(w word) bool { return w.mark&markEmpty == 0 }) && !isCode(ws) {
		return
	}
	var key Key
	for i, k := range keys {
		key = key.then(k)
		if len(keys) > 1 && ws[i].mark&markEmpty == 0 {
			if f, ok := flags(k); ok && f&flagBound == 0 {
				s.uses = append(s.uses, use{key: k, weight: weight * partWeight, words: ws[i : i+1]})
			}
		}
	}
	s.uses = append(s.uses, use{key: key, weight: weight, words: ws})
}

// isCode is true of names such as "F-16", whose parts say nothing alone.
func isCode(ws []word) bool {
	return len(ws) == 2 && ws[1].mark&markHyphen != 0 && len(ws[0].text) == 1 && ws[0].text[0] >= 'a'
}

// nameKey makes the concept "Red panda" and the phrase "red pandas" one term.
func (s *scratch) nameKey(name string) Key {
	s.name, s.starts = split(s.name[:0], s.starts[:0], name)
	var key Key
	for _, w := range words(string(s.name)) {
		key = key.then(keyOf(w.text))
	}
	return key
}

// gather sums the uses of each term, in place.
func gather(uses []use) []use {
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Compare(a.key, b.key) })
	out := uses[:0]
	for _, u := range uses {
		if n := len(out); n > 0 && out[n-1].key == u.key {
			out[n-1].weight += u.weight
		} else {
			out = append(out, u)
		}
	}
	return out
}

// damp makes the tenth use of a word count for less than the first.
func damp(count float32) float32 {
	if count <= 1 {
		return count
	}
	return 1 + float32(math.Log(float64(count)))
}

func (v *Vocabulary) flags(key Key) (byte, bool) {
	e, ok := v.find(key)
	return e.flags, ok
}

// Terms returns an item's terms weighted by CF-IDF, strongest first, without its
// machine tags, which only repeat what it looks like. A term is spelled the same
// in every item: as the collection most often spells it.
func (v *Vocabulary) Terms(it Item) []tree.Term {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	uses := gather(s.read(it, v.flags, false))
	terms := make([]tree.Term, 0, len(uses))
	for _, u := range uses {
		e, known := v.find(u.key)
		if !known {
			e.spelling = cmp.Or(u.name, spell(u.words, false))
		}
		terms = append(terms, tree.Term{Text: e.spelling, Weight: damp(u.weight) * idf(v.items, e.items)})
	}
	slices.SortFunc(terms, func(a, b tree.Term) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), strings.Compare(a.Text, b.Text))
	})
	return terms[:min(len(terms), maxTerms)]
}
