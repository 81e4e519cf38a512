package source

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httputil"
	"net/textproto"
	"net/url"
	"regexp"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/nlnwa/gowarc/v3"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/features/page"
)

// maxCaptureBytes bounds one picture of a WARC file, once unpacked.
const maxCaptureBytes = 256 << 20

// A capture is one successful response in a WARC file.
type capture struct {
	url, contentType string
	offset           int64
	body             *bufio.Reader
}

// walkWARC visits the captures from an offset on.
func walkWARC(ctx context.Context, location string, offset int64, visit func(capture) error) (err error) {
	defer guard(&err)
	file, err := gowarc.NewWarcFileReader(location, offset, gowarc.WithNoValidation(),
		gowarc.WithSpecViolationPolicy(gowarc.ErrWarn)) // with no policy at all it discards the body
	if err != nil {
		return err
	}
	defer file.Close()
	for ctx.Err() == nil {
		record, err := file.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if c, ok := captureOf(record); ok {
			err = visit(c)
		}
		_ = record.Close()
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func captureOf(record gowarc.Record) (c capture, ok bool) {
	header := record.WarcRecord.WarcHeader()
	kind := header.Get(gowarc.WarcType)
	c = capture{
		url: strings.Trim(header.Get(gowarc.WarcTargetURI), "<>"), contentType: header.Get(gowarc.ContentType), offset: record.Offset,
	}
	body, err := record.WarcRecord.Block().RawBytes()
	if err != nil || kind != "response" && kind != "resource" {
		return c, false
	}
	if kind == "response" {
		// Crawlers often store the body decoded under the headers that came with
		// it, so the headers only say what to look for.
		// net/http would refuse such headers as "Content-Length: -1".
		raw := bufio.NewReader(body)
		lines := textproto.NewReader(raw)
		status, _ := lines.ReadLine()
		headers, _ := lines.ReadMIMEHeader()
		if fields := strings.Fields(status); len(fields) < 2 || fields[1] != "200" {
			return c, false
		}
		c.contentType, body = headers.Get("Content-Type"), raw
		if head, _ := raw.Peek(16); headers.Get("Transfer-Encoding") != "" && chunkSize.Match(head) {
			body = httputil.NewChunkedReader(raw)
		}
		packed := bufio.NewReader(body)
		if head, _ := packed.Peek(2); bytes.Equal(head, []byte{0x1f, 0x8b}) {
			if body, err = gzip.NewReader(packed); err != nil {
				return c, false
			}
		} else if body = packed; headers.Get("Content-Encoding") == "br" {
			body = brotli.NewReader(packed)
		}
	}
	c.body = bufio.NewReaderSize(body, features.SniffBytes)
	return c, true
}

var chunkSize = regexp.MustCompile(`^[0-9a-fA-F]+[ ;]?.*\r\n`)

// addressKey makes the spellings of one address the same.
func addressKey(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	return strings.ToLower(u.Host) + u.Path + "?" + u.RawQuery
}

func (c capture) isPicture() bool {
	head, _ := c.body.Peek(features.SniffBytes)
	format, _ := features.Sniff(head)
	return format != ""
}

// read returns the body. A capture that the crawler cut short gives the part that is there.
func (c capture) read() ([]byte, error) {
	data, _ := io.ReadAll(io.LimitReader(c.body, maxCaptureBytes+1))
	if len(data) > maxCaptureBytes {
		return nil, fmt.Errorf("it is over %d MiB, the limit in a WARC file: unpack it", maxCaptureBytes>>20)
	}
	return data, nil
}

// expandWARC reads a file three times, so that records may come in any order:
// for the addresses of its pictures, for the pages that show them, and for the pictures.
func (r *Reader) expandWARC(ctx context.Context, local string, f *File, emit func(Item) error) error {
	held, pages := map[string]bool{}, map[string]bool{}
	_ = walkWARC(ctx, local, 0, func(c capture) error { // the last reading meets the same error
		if c.isPicture() {
			held[addressKey(c.url)] = true
		}
		return nil
	})
	var g gallery
	refused := map[string]error{} // pages that are past a limit
	_ = walkWARC(ctx, local, 0, func(c capture) error {
		if len(held) == 0 {
			return errStop
		}
		if !strings.Contains(c.contentType, "html") || pages[c.url] {
			return nil
		}
		if p, err := page.Parse(c.body, c.contentType, c.url); err == nil {
			pages[c.url] = true
			g.note(sightings(p), PageRef{Offset: c.offset, URL: c.url}, 0, func(address string) (string, bool) {
				return addressKey(address), held[addressKey(address)]
			})
		} else {
			refused[c.url] = err
		}
		return nil
	})
	return walkWARC(ctx, local, 0, func(c capture) error {
		if err := refused[c.url]; err != nil && !pages[c.url] {
			delete(refused, c.url)
			return emit(Item{File: f, Member: c.url, Offset: c.offset, Skip: err.Error()})
		}
		key := addressKey(c.url)
		if !held[key] || !c.isPicture() {
			return nil
		}
		delete(held, key)
		data, err := c.read()
		if err != nil {
			return emit(Item{File: f, Member: c.url, Offset: c.offset, Skip: err.Error()})
		}
		if g.leavesOut(key, int64(len(data))) {
			return nil
		}
		it := Item{File: f, Member: c.url, Offset: c.offset, Size: int64(len(data)), Data: data}
		if shown := g.shown[key]; shown != nil {
			it.Picture, it.PageURL = shown.Picture, shown.URL
			it.Page, _ = r.pages.get(local, shown.Offset, func() (p *page.Page, err error) {
				_ = walkWARC(ctx, local, shown.Offset, func(c capture) error {
					p, err = page.Parse(c.body, c.contentType, c.url)
					return errStop
				})
				return p, err
			})
		}
		return emit(it)
	})
}
