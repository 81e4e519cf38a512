package webui

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/index"
	"github.com/espalier/espalier/internal/names"
	"github.com/espalier/espalier/internal/parallel"
)

// SiteOptions tunes WriteSite. The zero value publishes everything, as thumbnails.
type SiteOptions struct {
	// Query picks the branch and the pictures to publish.
	Query index.Query
	// PreviewSize, if set, is the longer side of a large copy of each picture.
	PreviewSize int
	Progress    func(done, total int)
}

// A site is the app with the API's answers as files: one for each node and picture,
// and one for the words that start with each two letters.
type site struct {
	SiteOptions
	x     *index.Index
	dir   string
	top   string
	depth int // of top
	words map[string]map[string][]string
}

// WriteSite writes a static site into dir, which must be new or empty, and returns
// the number of pictures. It holds no local path and no GPS position.
func WriteSite(ctx context.Context, x *index.Index, dir string, opts SiteOptions) (count int, err error) {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return 0, fmt.Errorf("%s is not empty: name a new folder", dir)
	}
	opts.Query.Deep, opts.Query.Offset, opts.Query.Limit = true, 0, 0
	top, err := x.Node(ctx, opts.Query.In, opts.Query)
	if err != nil {
		return 0, err
	}
	info, err := x.Info()
	if err != nil {
		return 0, err
	}
	s := &site{SiteOptions: opts, x: x, dir: dir, top: top.ID, depth: len(top.Path) - 1, words: map[string]map[string][]string{}}
	if err := s.writeApp(); err != nil {
		return 0, err
	}
	if err := s.writeNode(ctx, top.ID, nil, []index.Crumb{}); err != nil {
		return 0, err
	}
	err = parallel.Ordered(ctx, 0, 64,
		func(ctx context.Context, emit func(index.Detail) error) error {
			return x.Each(ctx, index.Selection{Query: opts.Query}, emit)
		},
		s.writePicture,
		func(d index.Detail) error {
			count++
			if opts.Progress != nil {
				opts.Progress(count, top.Hits)
			}
			s.addWords(d, info.PathText)
			return nil
		})
	for start, words := range s.words {
		err = errors.Join(err, s.writeJSON("words/"+start, words))
	}
	public := map[string]any{
		"name": info.Name, "items": count, "generation": 1, "suggestions": []string{}, "words": slices.Sorted(maps.Keys(s.words)),
	}
	return count, errors.Join(err, s.writeJSON("info", public))
}

func (s *site) write(name string, data []byte) error {
	name = filepath.Join(s.dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o666)
}

func (s *site) writeJSON(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.write("data/"+name+".json", data)
}

func (s *site) writeApp() error {
	if err := os.CopyFS(s.dir, app); err != nil {
		return err
	}
	page, err := fs.ReadFile(app, "index.html")
	policy := strings.TrimSuffix(contentPolicy, "; frame-ancestors 'none'") // which only a header can say
	marked := `<meta http-equiv="Content-Security-Policy" content="` + policy + `"><meta name="static" content="` +
		map[bool]string{true: "previews", false: "thumbs"}[s.PreviewSize > 0] + `"><title>`
	return errors.Join(err, s.write("index.html", bytes.Replace(page, []byte("<title>"), []byte(marked), 1)))
}

// publicID makes the published branch the root.
func (s *site) publicID(id string) string {
	if id == s.top {
		return "root"
	}
	return id
}

// published drops the cards that the query empties, and counts only its hits.
func published(cards []index.Card) []index.Card {
	cards = slices.DeleteFunc(cards, func(c index.Card) bool { return c.Hits == 0 })
	for i := range cards {
		cards[i].Count, cards[i].Children = cards[i].Hits, published(cards[i].Children)
	}
	return cards
}

func (s *site) writeNode(ctx context.Context, id string, above, siblings []index.Crumb) error {
	n, err := s.x.Node(ctx, id, s.Query)
	if err != nil {
		return err
	}
	n.ID = s.publicID(id)
	n.Count = n.Hits
	n.Children = published(n.Children)
	n.Siblings = siblings
	n.Path = append(slices.Clip(above), n.Crumb)
	for i := range n.Items {
		s.redact(&n.Items[i])
	}
	var family []index.Crumb
	for _, c := range n.Children {
		family = append(family, c.Crumb)
	}
	for _, c := range family {
		if err := s.writeNode(ctx, c.ID, n.Path, family); err != nil {
			return err
		}
	}
	return s.writeJSON("nodes/"+n.ID, n)
}

func (s *site) redact(it *index.Item) {
	it.Source = it.Name
	it.Node = s.publicID(it.Node)
	it.Branch = it.Branch[s.depth:]
	it.Stack = 0
	it.Marks = nil
	for _, text := range []*string{&it.Title, &it.Caption} {
		if localPath.MatchString(*text) {
			*text = ""
		}
	}
}

var (
	positionField = regexp.MustCompile(`(?i)gps|geo|coord|latitude|longitude|exif|(^|[^a-z])(lat|lon|lng|long)([^a-z]|$)`)
	localPath     = regexp.MustCompile(`^(/[^/\s]+/|[A-Za-z]:[\\/]|\\\\|~/|file:|s3://)`)
	position      = regexp.MustCompile(`\d\.\d{3,}°? ?[NS]?[,; ]+[-+]?\d+\.\d{3,}`)
)

func (s *site) writePicture(ctx context.Context, d index.Detail) (index.Detail, error) {
	thumb, err := s.x.Thumb(ctx, d.ID, 0)
	if err != nil {
		return d, err
	}
	small, err := s.x.Thumb(ctx, d.ID, coverSide)
	if err = errors.Join(err, s.write("data/thumbs/"+d.ID+".jpg", thumb),
		s.write("data/covers/"+d.ID+".jpg", small)); err == nil && s.PreviewSize > 0 {
		var large []byte
		if large, err = s.x.Preview(ctx, d.ID, s.PreviewSize); errors.Is(err, index.ErrUnreachable) {
			large, err = thumb, nil
		}
		err = errors.Join(err, s.write("data/previews/"+d.ID+".jpg", large))
	}
	s.redact(&d.Item)
	d.GPS, d.Companions, d.Warning, d.Trail = nil, nil, "", d.Trail[s.depth:]
	d.Trail[0].ID = "root"
	if !strings.HasPrefix(d.Page, "http") {
		d.Page = ""
	}
	d.Fields = slices.DeleteFunc(d.Fields, func(f features.Field) bool {
		return positionField.MatchString(f.Name) || localPath.MatchString(f.Value) || position.MatchString(f.Value)
	})
	public := d
	public.Path = d.Name
	return d, errors.Join(err, s.writeJSON("items/"+d.ID, public))
}

// coverSide is the size of a mosaic's small pictures, as in app/js/api.js.
const coverSide = 112

// addWords files a picture under its words, folded as app/js/static.js folds a query.
func (s *site) addWords(d index.Detail, pathText bool) {
	texts := slices.Concat([]string{d.Title, d.Caption, d.Alt, d.PageTitle, d.Context}, d.Tags, d.MachineTags, d.Concepts)
	for _, f := range d.Fields {
		texts = append(texts, f.Value)
	}
	if pathText { // its own folder and name: those above may be the user's home
		texts = append(texts, path.Base(path.Dir(d.Path)), d.Name)
	}
	for run := range names.Runs(strings.Join(texts, " ")) {
		for _, piece := range slices.AppendSeq([]string{run}, names.Pieces(run)) {
			for _, word := range siteWords.FindAllString(strings.Map(func(r rune) rune {
				if unicode.IsMark(r) {
					return -1
				}
				return unicode.ToLower(r)
			}, norm.NFKD.String(piece)), -1) {
				start := fmt.Sprintf("%x", word[:min(len(word), 2)])
				if s.words[start] == nil {
					s.words[start] = map[string][]string{}
				}
				if ids := s.words[start][word]; len(ids) == 0 || ids[len(ids)-1] != d.ID {
					s.words[start][word] = append(ids, d.ID)
				}
			}
		}
	}
}

var siteWords = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[^\p{Han}\p{Hiragana}\p{Katakana}]+`)
