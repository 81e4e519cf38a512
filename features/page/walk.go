package page

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A box is an element that breaks the line, with the blocks under it.
type box struct {
	Span
	parent  *box
	figure  *box // the nearest figure that is or holds this box
	margin  *box // likewise for navigation, sidebars and footers
	caption Span // of a figure
}

// A walker turns a document tree into a Page in one pass.
type walker struct {
	page     Page
	base     *url.URL
	box      *box
	line     line
	mute     bool   // inside an element whose text is not shown
	blockBox []*box // by block
	imageBox []*box // by picture
}

func (w *walker) children(n *html.Node) {
	for child := range n.ChildNodes() {
		switch {
		case child.Type == html.TextNode && !w.mute:
			w.line.add(child.Data)
		case child.Type == html.ElementNode && child.Namespace == "":
			w.element(child)
		}
	}
}

func (w *walker) element(n *html.Node) {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Template, atom.Iframe, atom.Select, atom.Textarea,
		atom.Noframes, atom.Noembed, atom.Datalist, atom.Video, atom.Audio, atom.Rp, atom.Rt:
	case atom.Title:
		if w.page.Title == "" && n.FirstChild != nil {
			w.page.Title = tidy(n.FirstChild.Data)
		}
	case atom.Img:
		w.line.space = true
		w.image(n)
	case atom.Br:
		w.line.space = true
	case atom.Noscript:
		w.picturesOnly(n)
	default:
		switch {
		case isHidden(n):
			// Slide shows hide all but one picture, so only the text is lost.
			w.picturesOnly(n)
		case breaksLine[n.DataAtom]:
			w.enter(n)
		default:
			w.children(n)
		}
	}
}

func (w *walker) picturesOnly(n *html.Node) {
	was := w.mute
	w.mute = true
	w.children(n)
	w.mute = was
}

func (w *walker) enter(n *html.Node) {
	w.endBlock()
	b := &box{parent: w.box, figure: w.box.figure, margin: w.box.margin}
	b.From = len(w.page.Blocks)
	switch {
	case n.DataAtom == atom.Figure || hasClass(n, figureClasses):
		b.figure = b
	case b.margin == nil && isMargin(n):
		b.margin = b
	}
	w.box = b
	w.children(n)
	w.endBlock()
	w.box = b.parent
	b.To = len(w.page.Blocks)

	isCaption := n.DataAtom == atom.Figcaption || hasClass(n, captionClasses)
	if f := b.parent.figure; isCaption && f != nil && (f.caption.From == f.caption.To || b.From <= f.caption.From) {
		f.caption = b.Span
	}
}

func (w *walker) endBlock() {
	if w.line.Len() > 0 {
		w.page.Blocks = append(w.page.Blocks, w.line.String())
		w.blockBox = append(w.blockBox, w.box)
	}
	w.line = line{}
}

// What MediaWiki, WordPress, DocBook and Sphinx write for figure and figcaption.
var (
	figureClasses  = []string{"figure", "thumbinner", "gallerybox", "wp-caption"}
	captionClasses = []string{"caption", "thumbcaption", "gallerytext", "wp-caption-text", "title"}
)

func hasClass(n *html.Node, names []string) bool {
	for class := range strings.FieldsSeq(attr(n, "class")) {
		if slices.Contains(names, class) {
			return true
		}
	}
	return false
}

func isMargin(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Nav, atom.Aside, atom.Footer, atom.Button, atom.Dialog:
		return true
	}
	switch attr(n, "role") {
	case "navigation", "banner", "contentinfo", "complementary", "search":
		return true
	}
	return hasClass(n, []string{"navheader", "navfooter", "navbox"})
}

func isHidden(n *html.Node) bool {
	if n.DataAtom == atom.Html || n.DataAtom == atom.Body {
		return false // hidden only until a script has run
	}
	return style(n, "display") == "none" ||
		slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "hidden" })
}

func attr(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// style returns the value of one property in an element's style attribute.
func style(n *html.Node, property string) string {
	for rule := range strings.SplitSeq(attr(n, "style"), ";") {
		if name, value, _ := strings.Cut(rule, ":"); strings.EqualFold(strings.TrimSpace(name), property) {
			value, _, _ = strings.Cut(value, "!")
			return strings.ToLower(strings.TrimSpace(value))
		}
	}
	return ""
}

var breaksLine = func() map[atom.Atom]bool {
	set := map[atom.Atom]bool{}
	for name := range strings.FieldsSeq(`address article aside blockquote body button caption center dd details
		dialog div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li
		main menu nav ol p pre section summary table td th tr ul`) {
		set[atom.Lookup([]byte(name))] = true
	}
	return set
}()
