package source

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httputil"
	"net/textproto"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zlib"
	"github.com/nlnwa/gowarc/v3"

	"github.com/espalier/espalier/features"
)

// maxCaptureBytes bounds one picture of a WARC file, once unpacked.
const maxCaptureBytes = 256 << 20

// maxHeaderBytes bounds the headers of a response, which are read into memory.
const maxHeaderBytes = 1 << 20

// A capture is what a WARC file says was at an address.
type capture struct {
	url, contentType string
	offset           int64
	status           int
	// redirect is the address that it leads to, or "".
	redirect string
	// A revisit has no body, and stands for that of an earlier capture.
	isRevisit bool
	// aliases are the record's id and its payload's digest. Those of a revisit are the earlier capture's.
	aliases []string
	// problem says why the body is not the file that was asked for.
	problem string
	body    *bufio.Reader
}

// walkWARC visits the captures from an offset on.
func walkWARC(ctx context.Context, location string, offset int64, visit func(capture) error) (err error) {
	defer guard(&err)
	return walkRecords(ctx, location, offset, func(record warcRecord) error {
		if c, ok := captureOf(record); ok {
			return visit(c)
		}
		return nil
	})
}

func captureOf(record warcRecord) (c capture, ok bool) {
	field := record.field
	kind := field(gowarc.WarcType)
	if !slices.Contains([]string{"response", "resource", "revisit", "conversion"}, kind) {
		return c, false
	}
	c = capture{
		url: field(gowarc.WarcTargetURI), contentType: field(gowarc.ContentType), offset: record.offset,
		status: http.StatusOK, isRevisit: kind == "revisit",
	}
	c.aliases = []string{field(gowarc.WarcRecordID), field(gowarc.WarcPayloadDigest)}
	if c.isRevisit {
		earlier := addressKey(cmp.Or(field(gowarc.WarcRefersToTargetURI), c.url))
		c.aliases = []string{field(gowarc.WarcRefersTo), field(gowarc.WarcPayloadDigest), earlier}
	}
	c.aliases = slices.DeleteFunc(c.aliases, func(alias string) bool { return alias == "" })
	block, err := record.Block().RawBytes()
	if err != nil || c.url == "" {
		return c, false
	}
	c.setBody(block)
	if head, _ := c.body.Peek(len("HTTP/")); string(head) == "HTTP/" { // a response may also be FTP's
		c.readResponse()
	}
	if field(gowarc.WarcSegmentNumber) != "" {
		c.problem = "it is split over several records: unpack the WARC file"
	}
	return c, true
}

func (c *capture) setBody(body io.Reader) { c.body = bufio.NewReaderSize(body, features.SniffBytes) }

var (
	chunkSize    = regexp.MustCompile(`^[0-9a-fA-F]+[ ;]?.*\r\n`)
	contentRange = regexp.MustCompile(`^bytes 0-(\d+)/(\d+)$`)
)

// readResponse takes HTTP's headers off the body. net/http would refuse such
// ones as "Content-Length: -1".
func (c *capture) readResponse() {
	limited := &io.LimitedReader{R: c.body, N: maxHeaderBytes}
	c.setBody(limited)
	lines := textproto.NewReader(c.body)
	var headers textproto.MIMEHeader
	for isInterim := true; isInterim; {
		line, _ := lines.ReadLine()
		headers = readHeaders(lines)
		c.status = 0
		if fields := strings.Fields(line); len(fields) > 1 {
			c.status, _ = strconv.Atoi(fields[1])
		}
		isInterim = c.status/100 == 1
	}
	if limited.N == 0 {
		c.problem = fmt.Sprintf("its headers are over %d MiB, which is the limit", maxHeaderBytes>>20)
		return
	}
	limited.N = math.MaxInt64
	c.contentType = strings.ToLower(headers.Get("Content-Type"))
	if head, _ := c.body.Peek(16); headers.Get("Transfer-Encoding") != "" && chunkSize.Match(head) {
		c.setBody(httputil.NewChunkedReader(c.body))
	}
	c.decode(headers.Values("Content-Encoding"))
	switch {
	case c.status == http.StatusOK || c.status == http.StatusNonAuthoritativeInfo:
	case c.status == http.StatusPartialContent && isWholeRange(headers.Get("Content-Range")): // as browsers ask for films
	case c.status == http.StatusPartialContent:
		c.problem = "only a range of its bytes was captured"
	case c.status/100 == 3 && headers.Get("Location") != "":
		c.redirect = resolveAddress(c.url, headers.Get("Location"))
	case c.status == http.StatusNotModified:
		c.isRevisit = true
		c.aliases = append(c.aliases, addressKey(c.url))
	default:
		c.problem = fmt.Sprintf("the server answered with status %d", c.status)
	}
}

func isWholeRange(header string) bool {
	found := contentRange.FindStringSubmatch(header)
	if found == nil {
		return false
	}
	last, _ := strconv.Atoi(found[1])
	return strconv.Itoa(last+1) == found[2]
}

func resolveAddress(base, reference string) string {
	from, err := url.Parse(base)
	if err != nil {
		return reference
	}
	to, err := from.Parse(reference)
	if err != nil {
		return reference
	}
	return to.String()
}

// maxCodings is how many times a body may have been packed.
const maxCodings = 3

// decode undoes a body's codings, last first. Crawlers often store a body decoded under
// the headers that came with it, so those only say what to look for.
func (c *capture) decode(headers []string) {
	codings := strings.FieldsFunc(strings.ToLower(strings.Join(headers, ",")), func(r rune) bool { return r == ',' || r == ' ' })
	codings = slices.DeleteFunc(codings, func(coding string) bool { return coding == "identity" })
	for i := range maxCodings {
		head, _ := c.body.Peek(magicBytes)
		head = slices.Clone(head) // the next Peek may move the buffer
		unpack := unpackerFor(head)
		if unpack == nil && i < len(codings) && !c.isPicture() && !c.isText() {
			coding := codings[len(codings)-1-i]
			if unpack = unpackerOfCoding(coding, head); unpack == nil {
				c.problem = fmt.Sprintf("its Content-Encoding, %s, could not be undone", coding)
			}
		}
		if unpack == nil {
			return
		}
		body, err := unpack(c.body)
		if err != nil {
			c.problem = "it could not be unpacked: " + err.Error()
			return
		}
		c.setBody(body)
	}
}

// unpackerOfCoding is for the codings that no first bytes give away.
func unpackerOfCoding(coding string, head []byte) unpacker {
	// Servers send "deflate" both with zlib's header and without. The header is a multiple of 31.
	const zlibMethod = 8
	hasZlibHeader := len(head) > 1 && head[0]&0x0f == zlibMethod && (int(head[0])<<8|int(head[1]))%31 == 0
	switch {
	case coding == "br":
		return func(packed io.Reader) (io.Reader, error) { return brotli.NewReader(packed), nil }
	case coding == "deflate" && hasZlibHeader:
		return func(packed io.Reader) (io.Reader, error) { return zlib.NewReader(packed) }
	case coding == "deflate":
		return func(packed io.Reader) (io.Reader, error) { return flate.NewReader(packed), nil }
	}
	return nil
}

// isText reports a body that starts with no control characters, as packed bytes hardly can.
func (c capture) isText() bool {
	head, _ := c.body.Peek(sniffedBytes)
	return strings.HasPrefix(http.DetectContentType(head), "text/")
}

func (c capture) isPicture() bool {
	head, _ := c.body.Peek(features.SniffBytes)
	format, _ := features.Sniff(head)
	return format != ""
}

// isFile reports a capture whose body is what was at its address.
func (c capture) isFile() bool { return c.problem == "" && c.redirect == "" && !c.isRevisit }

// read returns the body. A capture that the crawler cut short gives the part that is there.
func (c capture) read() ([]byte, error) {
	data, _ := io.ReadAll(io.LimitReader(c.body, maxCaptureBytes+1))
	if len(data) > maxCaptureBytes {
		return nil, fmt.Errorf("it is over %d MiB, the limit in a WARC file: unpack it", maxCaptureBytes>>20)
	}
	return data, nil
}

// addressKey makes the spellings of one address the same.
func addressKey(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Opaque != "" {
		return address
	}
	return strings.ToLower(u.Host) + u.Path + "?" + u.RawQuery
}
