package text

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/espalier/espalier/features/concept"
)

// A Scope is how much of a hosting page is context (the paper's table 1a).
type Scope int

// The scopes.
const (
	PictureAndQuery Scope = iota
	PictureOnly
	WholePage
)

// Units is a set of the things that can be dimensions (the paper's table 1b).
type Units int

// The units. Phrases are expressions as written, Concepts their chosen senses.
const (
	Words Units = 1 << iota
	Phrases
	Senses
)

// A Reading says how to turn a page of hits into vectors.
type Reading struct {
	Query string
	Scope Scope
	Units Units
	// Plain weighs as the paper does: by raw counts and the knowledge base's IDF
	// alone, with the query's own concepts left in.
	Plain      bool
	KB         *concept.KB // or nil
	Vocabulary *Vocabulary // or nil
}

// An Entry is the weight of one dimension.
type Entry struct {
	Dim    int32
	Weight float32
}

// A Dimension is a word, a phrase or a concept of one page of hits.
type Dimension struct {
	Hits int // that have it

	key      Key
	unit     Units
	words    []word
	name     string
	concept  concept.ID
	idf      float32 // the knowledge base's
	worth    float32 // of one use
	lastHit  int
	at       int // in the vector being filled
	inVector *[]Entry
}

// A Table holds the two contexts of each hit as sparse CF-IDF vectors.
type Table struct {
	Dimensions []Dimension
	Meta, Text [][]Entry

	Reading
	numbers map[Key]int32
	query   []string
	words   []word
	keys    []Key
}

// Read makes the vectors of a page of hits.
func Read(hits []Hit, r Reading) *Table {
	t := &Table{
		Reading: r, numbers: make(map[Key]int32, 32*len(hits)), Meta: make([][]Entry, len(hits)), Text: make([][]Entry, len(hits)),
	}
	t.Dimensions = make([]Dimension, 0, 32*len(hits))
	stored, _ := split(nil, nil, r.Query)
	for _, w := range words(string(stored)) {
		if !stopWords[w.text] && w.text != "" {
			t.query = append(t.query, root(w.text))
		}
	}
	var passages []passage
	for i, hit := range hits {
		p := openPage(hit.Page)
		spans := p.aroundPicture(hit.Picture)
		if r.Scope == PictureAndQuery {
			spans = p.aroundQuery(spans, t.query)
		}
		if r.Scope == WholePage || len(spans) == 0 && hit.Picture < 0 {
			spans = p.whole()
		}
		passages = p.read(hit.own(passages[:0]), spans) // meta context comes first
		for _, p := range passages {
			if p.role < roleCaption {
				t.readPassage(&t.Meta[i], i+1, p)
			} else {
				t.readPassage(&t.Text[i], i+1, p)
			}
		}
	}
	for d := range t.Dimensions {
		t.Dimensions[d].worth = t.worth(&t.Dimensions[d], len(hits))
	}
	for _, vector := range slices.Concat(t.Meta, t.Text) {
		for i, e := range vector {
			if !r.Plain {
				e.Weight = damp(e.Weight)
			}
			vector[i].Weight = e.Weight * t.Dimensions[e.Dim].worth
		}
	}
	return t
}

// These weights, and those of package entity, were searched for on AMBIENT's first
// ten queries and on pages made from other labelled text: see docs/entities.md.
const (
	rarityPower  = 0.2 // on the page's IDF, whose full strength splits large groups
	singleWorth  = 0.43
	commonWorth  = 0.5
	phraseWorth  = 0.3
	conceptWorth = 0.3
)

var contextWeights = [roles]float32{
	roleTag: 1, roleMachineTag: 0.8, roleTitle: 2, roleAlt: 2, rolePath: 0.3, roleCaption: 1, rolePageTitle: 1, roleBlock: 1.2,
}

func (t *Table) readPassage(vector *[]Entry, hit int, p passage) {
	from := len(t.words)
	t.words = p.words(t.words)
	t.keys = t.keys[:0]
	ws, weight := t.words[from:], float32(1)
	if !t.Plain {
		weight = contextWeights[p.role] / (1 + float32(p.distance)/window)
	}
	for _, w := range ws {
		if r := root(w.text); slices.Contains(t.query, r) {
			t.keys = append(t.keys, 0)
		} else {
			t.keys = append(t.keys, rootKey(r))
		}
	}
	for i, w := range ws {
		if w.mark&markEmpty != 0 && t.keys[i] != 0 && !isYear(w.text) || t.Units&Words == 0 {
			continue
		}
		if t.keys[i] != 0 {
			t.add(vector, hit, Dimension{key: t.keys[i], unit: Words, words: ws[i : i+1]}, weight)
		}
		// Next to a word of the query, a word tells most: "Sean Bean", "coffee bean".
		if j := i + 1; t.Units != Words && j < len(ws) && ws[j].mark&markBreak == 0 &&
			(ws[j].mark&markEmpty == 0 || t.keys[j] == 0) && t.keys[i]|t.keys[j] != 0 {
			t.add(vector, hit, Dimension{key: (t.keys[i] + 1).then(t.keys[j]), unit: Phrases, words: ws[i : j+1]}, weight)
		}
	}
	for m := range p.mentions(len(ws)) {
		if !t.Plain && !slices.ContainsFunc(t.keys[m.first:][:m.count], func(k Key) bool { return k != 0 }) {
			continue
		}
		sure := float32(1)
		if !t.Plain {
			sure = m.confidence * float32(math.Sqrt(float64(m.linked)))
		}
		if span := ws[m.first:][:m.count]; t.Units == Phrases {
			t.add(vector, hit, Dimension{key: phraseKey(span), unit: Phrases, words: span, idf: m.idf}, weight)
		} else if t.Units&Senses != 0 {
			t.add(vector, hit, Dimension{
				key: conceptKey(m.concept), unit: Senses, name: m.name, concept: m.concept, idf: m.idf,
			}, weight*sure)
		}
	}
}

func isYear(w string) bool { return len(w) == 4 && w >= "1500" && w < "2100" }

func conceptKey(c concept.ID) Key { return Key(c)<<8 | 0xc0 }

func (t *Table) number(d Dimension) int32 {
	n, known := t.numbers[d.key]
	if !known {
		n = int32(len(t.Dimensions))
		t.numbers[d.key] = n
		t.Dimensions = append(t.Dimensions, d)
	}
	return n
}

func (t *Table) add(vector *[]Entry, hit int, found Dimension, weight float32) {
	n := t.number(found)
	d := &t.Dimensions[n]
	if d.lastHit != hit {
		d.lastHit = hit
		d.Hits = d.Hits + 1
	}
	if d.inVector != vector {
		d.inVector = vector
		d.at = len(*vector)
		*vector = append(*vector, Entry{Dim: n})
	}
	(*vector)[d.at].Weight += weight
	if len(d.words) > 0 && found.words[0].mark&(markCapital|markUpper) == 0 {
		d.words = found.words // a capital may be no more than a title's
	}
}

// worth is the IDF of CF-IDF. The paper takes it from Wikipedia alone; but what
// a whole page of hits shares cannot tell them apart, however rare elsewhere, so
// the page's own frequencies come first. What only one hit has joins it to nothing.
func (t *Table) worth(d *Dimension, hits int) float32 {
	if t.Plain && d.idf > 0 {
		return d.idf
	}
	worth := idf(hits, d.Hits)
	if t.Plain {
		return worth
	}
	worth = float32(math.Pow(float64(worth), rarityPower))
	if d.Hits == 1 {
		worth *= singleWorth
	}
	switch d.unit {
	case Words:
		if commonWords[d.words[0].text] {
			worth *= commonWorth
		}
	case Phrases:
		worth *= phraseWorth
		if d.Hits == 1 {
			return 0
		}
	case Senses:
		worth *= conceptWorth * min(1, d.idf/6)
	}
	return worth
}

// Name spells a dimension for people.
func (t *Table) Name(dim int32) string {
	d := &t.Dimensions[dim]
	if d.name != "" {
		return strings.Clone(d.name)
	}
	return strings.Clone(spell(d.words, true))
}

// Telling says how good a name a dimension makes, beside its weight.
func (t *Table) Telling(dim int32) float32 {
	switch d := &t.Dimensions[dim]; {
	case d.unit == Senses:
		return 2.5 / conceptWorth
	case d.unit == Phrases:
		return 1.3 / phraseWorth
	case isYear(d.words[0].text) || commonWords[d.words[0].text]:
		return 0.3
	}
	return 1
}

// Expand returns what stands for a dimension's article, with a length of 1: the
// knowledge base's top concepts, or the collection's terms that go with a word.
// It adds the dimensions that no hit has.
func (t *Table) Expand(dim int32) (vector []Entry, err error) {
	switch d := t.Dimensions[dim]; {
	case d.unit == Senses && t.KB != nil:
		top, err := t.KB.Expand(d.concept)
		if err != nil {
			return nil, err
		}
		for _, c := range top {
			vector = append(vector, Entry{t.number(Dimension{key: conceptKey(c.Concept), unit: Senses, concept: c.Concept}), c.Weight})
		}
	case d.unit == Words && t.Vocabulary != nil:
		e, _ := t.Vocabulary.find(d.key)
		for key, weight := range t.Vocabulary.related(e) {
			if !slices.ContainsFunc(t.query, func(q string) bool { return rootKey(q) == key }) {
				vector = append(vector, Entry{t.number(Dimension{key: key}), weight})
			}
		}
	}
	var squares float32
	for _, e := range vector {
		squares += e.Weight * e.Weight
	}
	for i := range vector {
		vector[i].Weight /= float32(math.Sqrt(float64(cmp.Or(squares, 1))))
	}
	return vector, nil
}

// Roots returns the words of a name in the form in which they are compared.
func Roots(name string) (roots []string) {
	stored, _ := split(nil, nil, name)
	for _, w := range words(string(stored)) {
		roots = append(roots, root(w.text))
	}
	return roots
}
