package text

import (
	"slices"
	"strings"

	"github.com/espalier/espalier/features/concept"
)

// A Source says which of a picture's texts a phrase is from.
type Source int

// The sources. Prose is a caption or alternative text, and Nearby the text round
// the picture on its page.
const (
	Tag Source = iota
	MachineTag
	Title
	Prose
	Folder
	FileName
	PageTitle
	Nearby
)

var sourceOf = [roles]Source{
	roleTag: Tag, roleMachineTag: MachineTag, roleTitle: Title, roleAlt: Prose, roleCaption: Prose,
	rolePath: Folder, rolePageTitle: PageTitle, roleBlock: Nearby,
}

// A Phrase is one or more words that a label could use.
type Phrase struct {
	// Text is spelled as the collection most often spells it.
	Text   string
	Source Source
	// Whole is the tag, name or phrase that this is only a part of, or empty.
	Whole string
	// InName is set if the whole has a capital for each word, and Last if this part ends it.
	InName, Last bool
	// Numbered is set if a number follows, as in "Box 12".
	Numbered bool
	// Next is the next word that says something, in lower case, if no punctuation comes first.
	Next string
	// Outer is set for a folder with more of the path after it.
	Outer bool
}

// lookAhead is how many words are searched for Next.
const lookAhead = 2

// maxPhrases bounds what is read of a long caption or page.
const maxPhrases = 96

// Phrases appends what an item's text says, its own text first. Tags, folders and
// names come whole, each followed by its parts. The file's name, if it is known, tells
// whether the words of the path end with its own or with a folder's.
func (v *Vocabulary) Phrases(dst []Phrase, it Item, fileName string) []Phrase {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	r := phraseReader{vocabulary: v, fileName: fileName, found: dst, limit: len(dst) + maxPhrases}
	s.passages = it.passages(s.passages[:0])
	for _, p := range s.passages {
		s.words = p.words(s.words[:0])
		s.keys = s.keys[:0]
		for _, w := range s.words {
			s.keys = append(s.keys, keyOf(w.text))
		}
		r.words = s.words
		r.keys = s.keys
		r.read(p)
	}
	return r.found
}

// A phraseReader cuts one passage at a time. A span is given as its first word
// and the one after its last.
type phraseReader struct {
	vocabulary *Vocabulary
	fileName   string
	words      []word
	keys       []Key
	found      []Phrase
	limit      int
}

func (r *phraseReader) read(p passage) {
	like := Phrase{Source: sourceOf[p.role]}
	switch {
	case isTag(p.role, len(r.words)):
		r.addWhole(like, 0, len(r.words))
	case p.role == rolePath:
		r.readPath()
	default:
		r.readText(like, 0, len(r.words))
	}
	for m := range p.mentions(len(r.words)) {
		if m.sure() && len(r.found) < r.limit {
			r.found = append(r.found, Phrase{Text: m.name, Source: like.Source})
		}
	}
}

// readPath takes a folder's name as a tag, and a file's as text.
func (r *phraseReader) readPath() {
	namedFile := r.fileName == "" || concept.NameText(r.fileName) != ""
	for from := 0; from < len(r.words); {
		to := from + 1
		for to < len(r.words) && r.words[to].mark&markBreak == 0 {
			to++
		}
		like := Phrase{Source: Folder, Outer: to < len(r.words)}
		if namedFile && !like.Outer {
			like.Source = FileName
		}
		if like.Source == Folder && to-from <= maxTagWords {
			r.addWhole(like, from, to)
		} else {
			r.readText(like, from, to)
		}
		from = to
	}
}

// readText finds names, then the collection's own phrases, then words.
func (r *phraseReader) readText(like Phrase, from, to int) {
	for from < to && len(r.found) < r.limit {
		length := max(nameLength(r.words[from:to]), longestPhrase(r.words[from:to], r.keys[from:to], r.vocabulary.flags))
		r.addWhole(like, from, from+length)
		from += length
	}
}

// particles may stand in lower case inside a name.
var particles = setOf("de del della da di du la le van von der den bin al upon d' l' dell'")

// nameLength counts the words of the run of capitalised ones that ws starts with.
// A longer run than a tag may have is a headline.
func nameLength(ws []word) (length int) {
	for i, w := range ws {
		capital := w.mark&(markCapital|markUpper) != 0
		initial := capital && i > 0 && len(w.text) == 1
		afterInitial := i > 1 && len(ws[i-1].text) == 1
		if i > 0 && w.mark&markBreak != 0 && !afterInitial {
			break
		}
		if capital && w.mark&markEmpty == 0 {
			length = i + 1
		} else if inside := i > 0 && particles[w.text]; !inside && !initial {
			break
		}
		if length > maxTagWords {
			return 0
		}
	}
	return length
}

// addWhole adds a span, then the phrases and words inside it.
func (r *phraseReader) addWhole(like Phrase, from, to int) {
	if like.Source != Tag && like.Source != MachineTag && !isCode(r.words[from:to]) {
		for from < to && r.words[from].mark&markEmpty != 0 {
			from++
		}
		for from < to && r.words[to-1].mark&markEmpty != 0 {
			to--
		}
	}
	if !r.add(like, from, to) || to-from == 1 {
		return
	}
	like.Whole = r.found[len(r.found)-1].Text
	like.InName = nameLength(r.words[from:to]) == to-from
	for i := from; i < to; i++ {
		if length := longestPhrase(r.words[i:to], r.keys[i:to], r.vocabulary.flags); length > 1 && length < to-from {
			like.Last = i+length == to
			r.add(like, i, i+length)
		}
		like.Last = i+1 == to
		r.add(like, i, i+1)
	}
}

func (r *phraseReader) add(phrase Phrase, from, to int) bool {
	ws := r.words[from:to]
	saysSomething := slices.ContainsFunc(ws, func(w word) bool { return w.mark&markEmpty == 0 }) || isCode(ws)
	if !saysSomething {
		return false
	}
	var key Key
	for _, k := range r.keys[from:to] {
		key = key.then(k)
	}
	e, _ := r.vocabulary.find(key)
	phrase.Text = e.spelling
	if phrase.Text == "" {
		phrase.Text = spell(ws, true)
	}
	if phrase.Source == Folder || phrase.Source == FileName {
		phrase.Text = restoreApostrophes(phrase.Text)
	}
	phrase.Numbered = to < len(r.words) && isSerial(r.words[to].text)
	for _, w := range r.words[to:min(to+lookAhead, len(r.words))] {
		if w.mark&markBreak != 0 {
			break
		}
		if w.mark&markEmpty == 0 {
			phrase.Next = w.text
			break
		}
	}
	r.found = append(r.found, phrase)
	return true
}

// isSerial reports a word that starts with a digit, and is no year.
func isSerial(w string) bool {
	isYear := len(w) >= 4 && w[:4] >= "1500" && w[:4] < "2100" && strings.TrimSuffix(w[4:], "s") == ""
	return w != "" && '0' <= w[0] && w[0] <= '9' && !isYear
}

// IsCommon reports a word that turns up in text on any subject.
func IsCommon(word string) bool { return commonWords[strings.ToLower(word)] }
