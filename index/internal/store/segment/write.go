package segment

import (
	"cmp"
	"encoding/json"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/features/descriptor"
	"github.com/espalier/espalier/internal/blockfile"
)

// A Writer streams thumbnails, which are most of a segment, and holds the rest until Close.
type Writer struct {
	out          *blockfile.Writer
	recipe       Recipe
	keys         []Key
	fingerprints []descriptor.Fingerprint
	thumbEnds    []uint64
	lists        map[string]*list
	pages        map[uint64]int32
	size         int
	err          error
}

// A list is blobs in the making.
type list struct {
	data []byte
	ends []uint64
}

var listNames = []string{"looks", "records", "names", "gists", "pages"}

// NewWriter starts a segment on out.
func NewWriter(out io.Writer, recipe Recipe) *Writer {
	w := &Writer{out: blockfile.NewWriter(out, magic, format), recipe: recipe, lists: map[string]*list{}, pages: map[uint64]int32{}}
	for _, name := range listNames {
		w.lists[name] = new(list)
	}
	w.out.Begin("thumbs")
	return w
}

func (w *Writer) put(name string, blob []byte) {
	l := w.lists[name]
	l.data = append(l.data, blob...)
	l.ends = append(l.ends, uint64(len(l.data)))
	w.size = w.size + len(blob)
}

// Add appends a row. A page is stored once, however many pictures it has.
func (w *Writer) Add(row *Row) {
	key := row.Key
	key.Page = -1
	if row.PageText != nil {
		sum := xxh3.Hash(row.PageText)
		if _, stored := w.pages[sum]; !stored {
			w.pages[sum] = int32(len(w.pages))
			w.put("pages", row.PageText)
		}
		key.Page = w.pages[sum]
	}
	record, err := json.Marshal(&row.Record)
	if err != nil {
		w.err = err
	}
	w.put("records", record)
	w.put("names", []byte(row.Record.Path+"\x00"+row.Record.Member))
	w.put("looks", row.Features)
	w.put("gists", row.Text)
	w.out.Append(row.Thumb)
	w.keys = append(w.keys, key)
	w.fingerprints = append(w.fingerprints, row.Fingerprint)
	w.thumbEnds = append(w.thumbEnds, uint64(w.out.Len()))
}

// Rows returns the number of rows so far.
func (w *Writer) Rows() int { return len(w.keys) }

// Bytes returns about the size so far.
func (w *Writer) Bytes() int64 { return w.out.Len() + int64(w.size) }

// Close finishes the segment, and returns the first error of all its writes.
func (w *Writer) Close() error {
	blockfile.PutColumn(w.out, "thumbs.ends", w.thumbEnds)
	blockfile.PutColumn(w.out, "keys", w.keys)
	blockfile.PutColumn(w.out, "fingerprints", w.fingerprints)
	for _, name := range listNames {
		blockfile.PutColumn(w.out, name, w.lists[name].data)
		blockfile.PutColumn(w.out, name+".ends", w.lists[name].ends)
	}
	w.out.Begin("recipe")
	return cmp.Or(w.err, json.NewEncoder(w.out).Encode(w.recipe), w.out.Close())
}
