package label

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/espalier/espalier/index/internal/text"
	"github.com/espalier/espalier/internal/naming"
)

// names holds the keys of those whom a picture's fields and captions name.
type names struct {
	shown map[string]bool
	// credited has each word of each creator, owner and address.
	credited map[string]bool
	// noted has the words that are only in a cataloguer's notes.
	noted map[string]bool
}

func (r *reader) namesOf(p Picture) (n names) {
	add := func(set *map[string]bool, text string) {
		if *set == nil {
			*set = map[string]bool{}
		}
		(*set)[r.word(text).key] = true
	}
	n.noted = r.notedWords(p)
	credits := slices.Concat(byLines(p), addresses(p))
	for _, field := range p.Meta.Fields {
		switch kind := fieldKind(field.Name); {
		case kind == "people":
			for _, person := range text.Listed(field.Value) {
				add(&n.shown, person)
			}
		case creatorFields[kind] || creditFields[kind]:
			credits = append(credits, field.Value)
		}
	}
	for _, credit := range credits {
		add(&n.credited, credit)
		for part := range strings.FieldsFuncSeq(credit, isNotLetter) {
			add(&n.credited, part)
		}
	}
	return n
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }

// credits reports a phrase that is at least half the name of the picture's creator or owner,
// as titles and file names often are. A bird by Ann Bird is still a bird. A note counts as a credit.
func (r *reader) credits(phrase text.Phrase, w *word, n names) bool {
	if (phrase.Source == text.Title || phrase.Source == text.Prose) && r.isNoted(phrase.Text, n) {
		return true
	}
	if n.credited == nil || w.thing != nil && phrase.Whole == "" {
		return false
	}
	credited, all := 0, 0
	for part := range strings.FieldsFuncSeq(phrase.Text, isNotLetter) {
		all++
		if key := r.word(part).key; n.credited[key] || phrase.Source == text.FileName && n.startsCredit(key) {
			credited++
		}
	}
	return n.credited[w.key] || credited > 0 && credited*2 >= all
}

// minCut is the shortest start of a name that is taken for the name, cut short.
const minCut = 3

// startsCredit reports the start of a credited word, as is left where a file's name was cut.
func (n names) startsCredit(key string) bool {
	for credit := range n.credited {
		if len(key) >= minCut && strings.HasPrefix(credit, key) {
			return true
		}
	}
	return false
}

// byLine finds a name of two to four words after "by" or a copyright sign.
var byLine = regexp.MustCompile(`^(?:by|©(?: ?\d{4})?) ?(\p{Lu}[\pL.'-]*(?: \p{Lu}[\pL.'-]*){1,3})`)

// byLines returns those whom the title and caption credit. "By Lake Geneva" credits nobody.
func byLines(p Picture) (creators []string) {
	isThing := func(w string) bool { return things()[text.Fold(w)] != nil }
	for _, text := range [...]string{p.Meta.Title, p.Meta.Caption} {
		for _, mark := range [...]string{" by ", "©"} {
			at := strings.Index(text, mark)
			if at < 0 {
				continue
			}
			found := byLine.FindStringSubmatch(strings.TrimSpace(text[at:]))
			if found != nil && !slices.ContainsFunc(strings.Fields(found[1]), isThing) {
				creators = append(creators, strings.TrimSuffix(found[1], "."))
			}
		}
	}
	return creators
}

// addresses returns the e-mail and web addresses in the title and caption.
func addresses(p Picture) (found []string) {
	isAddress := func(text string) bool {
		return strings.Contains(text, "@") || strings.Contains(text, "://") || strings.Contains(text, "www.")
	}
	for _, text := range [...]string{p.Meta.Title, p.Meta.Caption} {
		if isAddress(text) {
			found = append(found, slices.DeleteFunc(strings.Fields(text), func(w string) bool { return !isAddress(w) })...)
		}
	}
	return found
}

// creators returns the names of those who made a picture, as a label shows them.
func creators(p Picture) []string {
	found := byLines(p)
	for _, field := range p.Meta.Fields {
		if creatorFields[fieldKind(field.Name)] {
			found = append(found, creatorName(field.Value))
		}
	}
	return slices.DeleteFunc(found, func(name string) bool { return name == "" || utf8.RuneCountInString(name) > naming.MaxLength })
}

// classes returns the values of a picture's class columns, unless they are numbers or codes.
func classes(p Picture) (phrases []text.Phrase) {
	for _, field := range p.Meta.Fields {
		if !classFields[fieldKind(field.Name)] {
			continue
		}
		for _, class := range text.Listed(field.Value) {
			name, _, _ := strings.Cut(class, ",") // ImageNet's "tench, Tinca tinca"
			name = strings.Join(strings.Fields(strings.ReplaceAll(name, "_", " ")), " ")
			if !isCode(strings.ToLower(name)) && !answerWords[strings.ToLower(name)] {
				phrases = append(phrases, text.Phrase{Text: name, Source: text.Tag})
			}
		}
	}
	return phrases
}

// creatorName turns a catalogue's "Evans, Walker, 1903-1975" into "Walker Evans",
// since commas part the terms of a label. It returns nothing for what is no name.
func creatorName(value string) string {
	value, _, _ = strings.Cut(value, "(")
	value, _, _ = strings.Cut(value, "<")
	parts := slices.DeleteFunc(strings.Split(value, ","), func(part string) bool { return strings.ContainsAny(part, "0123456789") })
	if len(parts) > 1 {
		parts = []string{parts[1], parts[0]}
	}
	words := strings.Fields(strings.Join(parts, " "))
	name := strings.Join(words, " ")
	nobody := slices.ContainsFunc(words, func(w string) bool {
		return filingWords[strings.ToLower(w)] || strings.EqualFold(w, "anonymous")
	})
	if nobody || strings.ContainsAny(name, "@/") {
		return ""
	}
	return name
}
