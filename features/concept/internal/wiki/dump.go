// Package wiki reads MediaWiki's XML dumps, and reduces wikitext to prose and links.
package wiki

import (
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/espalier/espalier/internal/parallel"
)

// maxPageBytes is far above MediaWiki's own 2 MiB, even once escaped.
const maxPageBytes = 64 << 20

// A Page is an article or a redirect of the main namespace.
type Page struct {
	Title, Redirect string
	// Text is prose, in which a link is Open, its target, Bar, its words, Close.
	Text           string
	Disambiguation bool
}

type counter struct {
	io.Reader
	read func(n int)
}

func (c counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.read(n)
	return n, err
}

// Read gives each page of a dump, plain, bzip2 or gzip, to visit in order.
// Progress is told each number of the file's bytes that it reads.
func Read(ctx context.Context, path string, threads int, progress func(n int), visit func(Page)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	buffered := bufio.NewReaderSize(counter{file, progress}, lookAhead)
	var in io.Reader = buffered
	switch head, _ := buffered.Peek(3); {
	case string(head) == "BZh":
		unpacked, out := io.Pipe()
		defer unpacked.Close()
		go func() { out.CloseWithError(unpackStreams(ctx, out, buffered, threads)) }()
		in = unpacked
	case bytes.HasPrefix(head, []byte{0x1f, 0x8b}):
		in, err = gzip.NewReader(in)
	}
	if err == nil {
		err = ReadXML(ctx, in, threads, visit)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%s is cut off, damaged or not a MediaWiki dump (%w): download it again", path, err)
	}
	return err
}

var namespaceName = regexp.MustCompile(`<namespace [^>]*[^/]>([^<]+)<`)

// ReadXML is Read for a dump that is already unpacked.
func ReadXML(ctx context.Context, in io.Reader, threads int, visit func(Page)) error {
	site := newSite()
	return parallel.Ordered(ctx, threads, 256,
		func(_ context.Context, emit func([]byte) error) error {
			scanner := bufio.NewScanner(in)
			scanner.Buffer(make([]byte, 1<<20), maxPageBytes)
			scanner.Split(throughPage)
			ended := false
			for first := true; scanner.Scan(); first = false {
				before, page, found := bytes.Cut(scanner.Bytes(), []byte("<page>"))
				if first {
					if !bytes.Contains(before, []byte("<mediawiki")) {
						return errors.Join(errors.New("it does not start with <mediawiki>"), scanner.Err())
					}
					for _, name := range namespaceName.FindAllSubmatch(before, -1) {
						site.namespaces[strings.ToLower(string(name[1]))] = true
					}
				}
				ended = !found && bytes.Contains(before, []byte("</mediawiki>"))
				if bytes.HasSuffix(page, endOfPage) {
					if err := emit(append([]byte("<page>"), page...)); err != nil {
						return err
					}
				}
			}
			if scanner.Err() == nil && !ended {
				return errors.New("it ends before </mediawiki>")
			}
			return scanner.Err()
		},
		func(_ context.Context, data []byte) (Page, error) { return site.page(data) },
		func(p Page) error {
			if p.Title != "" {
				visit(p)
			}
			return nil
		})
}

var endOfPage = []byte("</page>")

func throughPage(data []byte, atEOF bool) (int, []byte, error) {
	if at := bytes.Index(data, endOfPage); at >= 0 {
		return at + len(endOfPage), data[:at+len(endOfPage)], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

var redirect = regexp.MustCompile(`(?i)^\s*#redirect\s*:?\s*\[\[([^\]|]+)`)

// page returns a Page with no title for one that is of no use.
func (s *site) page(data []byte) (Page, error) {
	var raw struct {
		Title     string `xml:"title"`
		Namespace int    `xml:"ns"`
		Redirect  struct {
			Title string `xml:"title,attr"`
		} `xml:"redirect"`
		Text string `xml:"revision>text"` // of the last revision
	}
	if err := xml.Unmarshal(data, &raw); err != nil || raw.Namespace != 0 {
		return Page{}, err
	}
	p, to := Page{Title: s.target(raw.Title)}, raw.Redirect.Title
	if m := redirect.FindStringSubmatch(raw.Text[:min(len(raw.Text), 400)]); m != nil && to == "" {
		to = m[1]
	}
	if to != "" {
		p.Redirect = s.target(to)
		p.Disambiguation = p.Redirect == "" // it leads out of the articles: no concept either
		return p, nil
	}
	p.Text, p.Disambiguation = s.prose(raw.Text)
	return p, nil
}
