package wiki

import (
	"html"
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The marks round a link in Page.Text. XML cannot hold them, so no article does.
const (
	Open  = "\x01"
	Bar   = "\x02"
	Close = "\x03"
)

// A site knows which prefixes lead out of its articles.
type site struct{ namespaces map[string]bool }

func newSite() *site {
	s := &site{map[string]bool{}}
	for name := range strings.FieldsSeq(`file image media category template help portal user talk wikipedia wp project special
		draft module mediawiki wiktionary wikt commons wikisource wikiquote wikibooks wikinews wikivoyage species meta simple doi`) {
		s.namespaces[name] = true
	}
	return s
}

// target returns the title that a link means, or "" if that is no article.
func (s *site) target(link string) string {
	link, _, _ = strings.Cut(link, "#")
	link = strings.Join(strings.Fields(strings.ReplaceAll(strings.TrimPrefix(link, ":"), "_", " ")), " ")
	if prefix, _, found := strings.Cut(link, ":"); found {
		lower := strings.ToLower(strings.TrimSpace(prefix))
		if s.namespaces[lower] || strings.HasSuffix(lower, " talk") || language.MatchString(prefix) {
			return ""
		}
	}
	first, size := utf8.DecodeRuneInString(link)
	if size == 0 || len(link) > 255 || strings.ContainsAny(link, "<>[]{}|\x00"+Open+Bar+Close) {
		return ""
	}
	return string(unicode.ToUpper(first)) + link[size:]
}

var (
	language = regexp.MustCompile(`^[a-z]{1,3}(-[a-z-]+)?$`)
	tag      = regexp.MustCompile(`^</?([a-zA-Z]+)[^<>]*>`)
	// The content of these tags is not prose.
	hidden = map[string]bool{"ref": true, "math": true, "gallery": true, "timeline": true, "syntaxhighlight": true,
		"source": true, "score": true, "imagemap": true, "nowiki": true, "pre": true, "chem": true}
)

// prose strips templates, tables, references and formatting, and keeps links.
// Whatever is opened and never closed costs only its opening mark.
func (s *site) prose(text string) (_ string, isDisambiguation bool) {
	var out strings.Builder
	budget := 8*len(text) + 1024 // of bytes searched in vain, which keeps the work linear
	skip := func(open, closer string) int {
		if budget < 0 {
			return len(open)
		}
		n := balanced(text, open, closer)
		if n == 0 {
			budget -= len(text)
		}
		return max(n, len(open))
	}
	isDisambiguation = strings.Contains(text, "__DISAMBIG__")
	for {
		at := strings.IndexAny(text, "{[<'=")
		if at < 0 {
			writePlain(&out, text)
			return out.String(), isDisambiguation
		}
		writePlain(&out, text[:at])
		text = text[at:]
		at = 1
		switch starts := func(mark string) bool { return strings.HasPrefix(text, mark) }; {
		case starts("{{"):
			at = skip("{{", "}}")
			isDisambiguation = isDisambiguation || marksIndex(text[:at])
		case starts("{|"):
			at = skip("{|", "\n|}")
		case starts("<!--"):
			at = skip("<!--", "-->")
		case starts("[["):
			at = skip("[[", "]]")
			if at >= 4 {
				isDisambiguation = isDisambiguation || indexCategory.MatchString(text[:at])
				at += s.link(&out, text[2:at-2], text[at:])
			}
		case starts("[http"), starts("[//"):
			at = max(1, strings.IndexAny(text[:min(len(text), 2000)], " ]"))
		case starts("<"):
			if m := tag.FindStringSubmatch(text[:min(len(text), 300)]); m != nil {
				at = len(m[0])
				if hidden[m[1]] && text[1] != '/' && text[at-2] != '/' {
					at = max(at, skip(m[0], "</"+m[1]+">"))
				}
				out.WriteByte(' ')
			}
		case starts("''"), starts("=="):
			at = len(text) - len(strings.TrimLeft(text, text[:1]))
		default:
			out.WriteByte(text[0])
		}
		text = text[at:]
	}
}

var unmarked = strings.NewReplacer(Open, "", Bar, "", Close, "", "''", "")

func writePlain(out *strings.Builder, text string) {
	if strings.ContainsAny(text, "&'"+Open+Bar+Close) {
		text = unmarked.Replace(html.UnescapeString(text))
	}
	out.WriteString(text)
}

// balanced returns the length of text up to the closer that matches its start, or 0.
func balanced(text, open, closer string) int {
	for at, depth := len(open), 1; ; {
		end := strings.Index(text[at:], closer)
		if end < 0 {
			return 0
		}
		depth += strings.Count(text[at:at+end], open) - 1
		at += end + len(closer)
		if depth == 0 {
			return at
		}
	}
}

// link writes a link, and returns how many letters after it belong to it, as in [[bayonet]]s.
func (s *site) link(out *strings.Builder, inside, after string) (trail int) {
	to, words, piped := strings.Cut(inside, "|")
	if !piped || words == "" {
		words = to
	}
	target := s.target(html.UnescapeString(to))
	if target == "" || strings.ContainsAny(words, "[{<") {
		return 0
	}
	trail = len(after) - len(strings.TrimLeftFunc(after, continuesWord))
	out.WriteString(Open + target + Bar)
	writePlain(out, words+after[:trail])
	out.WriteString(Close)
	return trail
}

// unjoined has the scripts in which the letters after a link need not be its word's
// ending: those written without spaces, and Korean, whose particles stay outside.
var unjoined = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan,
}

// continuesWord reports a letter that may be in a link's trail. Each wiki lists the
// small letters of its own alphabet for that, but a dump does not say which.
func continuesWord(r rune) bool {
	if unicode.IsLower(r) {
		return true
	}
	return unicode.In(r, unicode.Lo, unicode.M) && !unicode.In(r, unjoined...)
}

// Parts yields a Page's text in order: words, and their target if they are a link.
func Parts(text string) iter.Seq2[string, string] {
	return func(yield func(words, target string) bool) {
		for text != "" {
			plain, rest, _ := strings.Cut(text, Open)
			link, rest, _ := strings.Cut(rest, Close)
			target, words, _ := strings.Cut(link, Bar)
			text = rest
			if !yield(plain, "") || target != "" && !yield(words, target) {
				return
			}
		}
	}
}
