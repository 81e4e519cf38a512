package source

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/internal/blockfile"
)

// A claim is a row that is about a file. It is only read if the file is to be
// extracted, which in an update hardly any is.
type claim struct {
	table  *table
	row    int32
	before int32 // the file's claim before this one, counting from 1
	member string
}

// stamp changes when the row does.
func (r record) stamp(seed uint64) uint64 {
	for _, cell := range r.cells {
		seed = xxh3.HashStringSeed(cell, seed)
	}
	if r.vector != nil {
		seed = xxh3.HashSeed(blockfile.AsBytes(r.vector.Vector), seed+uint64(r.vector.VectorRow))
	}
	return seed
}

func (j *joiner) claim(to target, t *table, row int, stamp uint64) {
	f := &j.Files[to.file]
	j.claims = append(j.claims, claim{t, int32(row), f.claim, to.member})
	f.claim = int32(len(j.claims))
	f.TextStamp = Mix(f.TextStamp, stamp)
}

// WithRows returns a copy of a listed file that has what the tables say of it.
func (l *Listing) WithRows(f File) *File {
	var apply func(number int32)
	apply = func(number int32) {
		if number > 0 {
			c := l.claims[number-1]
			apply(c.before)
			f.give(c.member, c.table.row(c.table.rows[c.row]))
		}
	}
	apply(f.claim)
	return &f
}

// give merges a row into what is said of a picture. A later row has the last
// word, but tags and captions add up.
func (f *File) give(member string, row *Row) {
	old := f.extra().Row
	if member != "" {
		if f.Members == nil {
			f.Members = map[string]*Row{}
		}
		old, f.Members[member] = f.Members[member], row
	} else {
		f.Row = row
	}
	if old == nil {
		return
	}
	if row.Vector == nil && row.VectorFile == "" {
		row.Vector, row.VectorFile, row.VectorRow = old.Vector, old.VectorFile, old.VectorRow
	}
	if row.Meta.Caption != "" && !strings.Contains(old.Meta.Caption, row.Meta.Caption) {
		row.Meta.Caption = clip(old.Meta.Caption + "\n" + row.Meta.Caption)
	} else {
		row.Meta.Caption = old.Meta.Caption
	}
	row.Meta.Tags = splitTags(strings.Join(slices.Concat(old.Meta.Tags, row.Meta.Tags), several) + several)
	row.Meta = row.Meta.Over(old.Meta)
}
